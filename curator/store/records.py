"""How records and times are written in the store."""

import time

import msgspec


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
