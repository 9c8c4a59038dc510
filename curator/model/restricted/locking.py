"""Decisions that rest on a restricted table, locked so that only those who have it can read them.

The key is a digest of the table's own cells, so there is no secret to pass around. The cipher,
AES-SIV, gives the same text each time, which keeps a decisions file still in git.
"""

from base64 import b32decode, b32encode
from collections import Counter

from msgspec import DecodeError, json, structs

from curator.model.curation.decision import Decision, Lock, fault_in
from curator.model.restricted.gate import Gate
from curator.model.study import Study
from curator.model.text import digest

_BLOCK = 256  # bytes; the length of the text must not tell "male" from "female"
_UNGUESSABLE = 20  # cells that differ from their field's commonest


def locked(decision: Decision, gate: Gate) -> Decision:
    """The decision as it may leave the project: itself, or a stand-in with the original inside."""
    cover, study = gate.covered(decision), gate.review.study
    if cover is decision:
        return decision
    if not all(map(study.is_restricted, fields := gate.behind(decision))):
        return structs.replace(cover, lock=Lock(fields, ""))
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

    fields = _unguessable(fields, gate)
    text = json.encode(_bare(decision))
    cipher = AESSIV(_key(fields, study)).encrypt(text + b" " * (-len(text) % _BLOCK), None)
    return structs.replace(cover, lock=Lock(fields, b32encode(cipher).decode().lower()))


def unlocked(decision: Decision, study: Study) -> Decision | None:
    """The original of a locked decision, or None if the study lacks the cells that open it."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV

    if not (lock := decision.lock) or not study.fields.keys() >= set(lock.fields):
        return None
    try:
        cipher = b32decode(lock.text, casefold=True)
        text = AESSIV(_key(lock.fields, study)).decrypt(cipher, None)
        inside = json.decode(text, type=Decision)
    except (InvalidTag, ValueError, DecodeError):
        return None
    # An undo copies a locked text to a new decision, so only the content is taken from inside.
    opened = structs.replace(
        decision, action=inside.action, reason=inside.reason, evidence=inside.evidence, lock=None
    )
    return None if fault_in(opened) else opened


def are_one(first: Decision, second: Decision) -> bool:
    """Whether two records are of one decision, though either may be locked."""
    if first.lock or second.lock:
        first, second = (
            structs.replace(d, action=None, reason="", evidence=[]) for d in (first, second)
        )
    return _bare(first) == _bare(second)


def secret_of(fields: list[str], gate: Gate) -> str:
    """A text that only those can work out who have the table of these restricted fields."""
    held = sorted(set(fields) & set(gate.fields))
    return digest(["secret", _key(_unguessable(held, gate), gate.review.study).hex()])


def _unguessable(fields: list[str], gate: Gate) -> list[str]:
    """These fields or, if their cells are so alike that they could be guessed, all the table's."""
    variety = sum(_variety(gate.review.study.fields[key].codes) for key in fields)
    return fields if variety >= _UNGUESSABLE else sorted(gate.fields)


def _bare(decision: Decision) -> Decision:
    return structs.replace(decision, restricted=[], quoting=[], lock=None)


def _key(fields: list[str], study: Study) -> bytes:
    columns = (zip(study.samples, study.fields[key].cells(), strict=True) for key in fields)
    return bytes.fromhex(digest(["key", [sorted(p for p in pairs if p[1]) for pairs in columns]]))


def _variety(codes: list[int]) -> int:
    return len(codes) - max(Counter(codes).values(), default=0)
