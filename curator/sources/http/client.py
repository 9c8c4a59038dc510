"""The one HTTP client. It keeps each host's pace, across threads and retries."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar
from urllib.parse import parse_qs, urljoin, urlsplit

import requests
import urllib3

from curator.model.errors import InputError
from curator.model.report import Progress
from curator.sources.http.errors import (
    ArchiveError,
    ChallengedError,
    ForbiddenError,
    MissingError,
    PassingError,
    RefusedError,
    UnchangedError,
)
from curator.sources.http.hosts import BIOSTUDIES, EUTILS, GEO_WEB, PROGRAM, Host, locate, scrubbed
from curator.sources.http.replies import is_page
from curator.sources.http.transfer import Transfer

T = TypeVar("T")
Reply = requests.Response

BACK_OFF = (0.25, 0.5, 2.0, 5.0, 10.0)  # seconds before each retry
FEW_RETRIES = 3  # for what seldom mends: a host that never answered, or an unreadable file
LONGEST_PAUSE = 300
GIVE_UP_AFTER = 12  # requests in a row that ran out of retries
TIMEOUT = (15, 120)
MOST_REDIRECTS = 5
_BROKEN = (requests.RequestException, urllib3.exceptions.HTTPError)
_HUMAN_CHECK = ("google.com/recaptcha/challengepage", "Checking your browser")
_PMC_WEBSITE = re.compile(r"https?://(pmc\.ncbi\.nlm\.nih\.gov|www\.ncbi\.nlm\.nih\.gov/pmc)/")
_PROXY = "check the address and login in HTTPS_PROXY and HTTP_PROXY, or list the host in NO_PROXY"
_log = logging.getLogger(__name__)


class Client:
    """One run's requests. Closing it ends the waits of every thread that uses it."""

    def __init__(self) -> None:
        self._session = requests.Session()
        self._session.headers["User-Agent"] = PROGRAM
        self._closed = threading.Event()
        self._answered: set[Host] = set()
        self._failures: Counter[Host] = Counter()
        self._refusals: dict[tuple[Host, str], str] = {}  # by host and kind of address

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._session.close()

    def ask(
        self,
        url: str,
        read: Callable[[Reply], T],
        *,
        form: Mapping[str, str] | None = None,
        headers: Callable[[], Mapping[str, str]] = dict,
        most_retries: int = len(BACK_OFF),
    ) -> T:
        """GET `url`, or POST `form` to it, and return what `read` makes of the streamed reply.

        `read` runs inside the retries, so a body that is cut or of the wrong shape is asked for
        again. The connection is dropped as soon as it returns.
        """
        host, _ = locate(url)
        retries = 0
        while True:
            try:
                result = self._follow(url, read, form, headers())
            except (PassingError, InputError) as fault:
                mends = host in self._answered and isinstance(fault, PassingError)
                _log.info("%s", scrubbed(f"{url} failed: {fault}"))
                if retries >= min(most_retries, len(BACK_OFF) if mends else FEW_RETRIES):
                    self._count_failure(host, fault)
                    raise
                if isinstance(fault, ForbiddenError):  # it may be throttling, so all threads wait
                    host.pause(BACK_OFF[retries])
                self._wait(BACK_OFF[retries])
                retries += 1
            except (MissingError, UnchangedError):  # sound answers, which end a run of failures
                self._failures[host] = 0
                raise
            else:
                self._failures[host] = 0
                return result

    def download(self, url: str, path: Path, progress: Progress) -> None:
        """Save `url` at `path`, going on from where an earlier attempt stopped.

        The file appears only once it has its full length, and its gzip or zip packing is whole.
        """
        transfer = Transfer(url, path, progress)
        with transfer.alone():
            self.ask(url, transfer.receive, headers=transfer.headers)

    def _follow(
        self,
        url: str,
        read: Callable[[Reply], T],
        form: Mapping[str, str] | None,
        headers: Mapping[str, str],
    ) -> T:
        """Make one attempt, following redirects so that each step keeps its own host's pace."""
        for _ in range(MOST_REDIRECTS):
            host, address = locate(url)
            try:
                with host.slots, self._send(host, address, form, headers) as reply:
                    self._answered.add(host)
                    _check(host, reply)
                    if not reply.is_redirect:
                        return read(reply)
                    url = urljoin(address, reply.headers["Location"])
            except RefusedError as refusal:
                kind = _kind(host, address) if isinstance(refusal, ChallengedError) else ""
                self._refusals.setdefault((host, kind), str(refusal))
                raise
            except _BROKEN as fault:
                error = _explained(host, fault)
                if isinstance(error, RefusedError):
                    self._refusals[host, ""] = str(error)
                raise error from None
        raise ArchiveError(f"{host.name} redirects without end")

    def _send(
        self, host: Host, address: str, form: Mapping[str, str] | None, headers: Mapping[str, str]
    ) -> Reply:
        while True:  # another thread may be turned away while this one waits for its turn
            if refusal := self._refusals.get((host, "")):
                raise RefusedError(refusal)
            if challenge := self._refusals.get((host, _kind(host, address))):
                raise ChallengedError(challenge)
            self._wait(delay := host.take_turn())
            if not delay:
                break
        try:
            reply = self._session.request(
                "POST" if form else "GET",
                address,
                data=form,
                headers=headers,
                stream=True,
                allow_redirects=False,
                timeout=TIMEOUT,
            )
        except _BROKEN:
            raise
        except OSError as fault:  # how requests reports a certificate file that is not there
            raise RefusedError(f"{fault}; check REQUESTS_CA_BUNDLE and CURL_CA_BUNDLE") from None
        reply.raw.enforce_content_length = True  # a body shorter than stated must raise
        return reply

    def _wait(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise ArchiveError("stopped")

    def _count_failure(self, host: Host, fault: Exception) -> None:
        self._failures[host] += isinstance(fault, PassingError)
        if self._failures[host] >= GIVE_UP_AFTER:
            self._refusals[host, ""] = f"not tried, as request after request failed ({fault})"


def obey_retry_after(host: Host, reply: Reply) -> None:
    """Keep every thread from the host for as long as it asks."""
    with suppress(urllib3.exceptions.InvalidHeader):
        seconds = urllib3.Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
        if seconds > LONGEST_PAUSE:
            raise RefusedError(f"{host.name} asks us to come back in {seconds / 60:.0f} minutes")
        host.pause(seconds)


def _kind(host: Host, address: str) -> str:
    """The kind of an address on GEO's website, whose human check exempts some kinds."""
    parts = urlsplit(address)
    asked = parse_qs(parts.query)
    return f"{parts.path} {asked.get('targ')} {'acc' in asked}" if host is GEO_WEB else ""


def _check(host: Host, reply: Reply) -> None:
    """Raise the error that a reply stands for, by its status or by the web page in it."""
    status = reply.status_code
    text = reply.text if status >= 300 or is_page(reply) else ""
    if "misuse.ncbi.nlm.nih.gov" in reply.headers.get("Location", ""):
        raise RefusedError("NCBI has blocked this address; write to eutilities@ncbi.nlm.nih.gov")
    if any(sign in text for sign in _HUMAN_CHECK):
        raise ChallengedError(f"{host.name} asked for a human check, which curator does not answer")
    if host is EUTILS and "API key invalid" in text:
        raise RefusedError("NCBI does not accept the key in NCBI_API_KEY; correct or unset it")
    if host is EUTILS and reply.is_redirect:  # not followed, as the key would go with it
        raise ArchiveError(f"{host.name} redirected the request (HTTP {status})")
    if reply.is_redirect and _PMC_WEBSITE.match(reply.headers["Location"]):
        raise ArchiveError(f"{host.name} points to PMC's website, which does not serve programs")
    if status < 300 or reply.is_redirect:
        return
    if status == 304:
        raise UnchangedError("unchanged")
    if status == 403 and "Study not accessible" in text:
        raise ArchiveError("private, or no longer public")
    if status == 403 and host is BIOSTUDIES and "user-agent" in text.lower():
        raise RefusedError(f"{host.name} turns this program away by its name (HTTP 403)")
    if status == 403 and host is GEO_WEB:  # each further request would prolong the block
        raise RefusedError(f"{host.name} turns this computer away (HTTP 403); try in an hour")
    if status == 407:
        raise RefusedError(f"the proxy wants a login before it reaches {host.name}; {_PROXY}")
    answered = f"{host.name} answered HTTP {status} for {Path(urlsplit(reply.url).path).name}"
    if status in (404, 410):
        raise MissingError(answered)
    if status in (403, 408, 416, 429) or status >= 500:
        obey_retry_after(host, reply)
        raise ForbiddenError(answered) if status == 403 else PassingError(answered)
    raise ArchiveError(answered)


def _explained(host: Host, fault: Exception) -> ArchiveError:
    if isinstance(fault, requests.exceptions.ProxyError | requests.exceptions.InvalidProxyURL):
        # The fault's own text is left out, as it may hold the proxy's password.
        status = re.search(r"Tunnel connection failed: (\d+)", str(fault))
        cause = f"refused to connect (HTTP {status[1]}) to" if status else "did not connect to"
        is_refusal = status and status[1] < "500"
        return (RefusedError if is_refusal else PassingError)(
            f"the proxy {cause} {host.name}; {_PROXY}"
        )
    if cause_found := re.search(r"certificate verify failed:? ([^(]*)", str(fault)):
        return RefusedError(
            f"the certificate of {host.name} is not trusted ({cause_found[1].strip()}). If your"
            " network inspects traffic, set REQUESTS_CA_BUNDLE to the file of its certificate"
        )
    if isinstance(fault, ValueError):  # how both libraries mark an address that they cannot use
        return ArchiveError(scrubbed(f"{host.base} is no web address; check {host.variable}"))
    if isinstance(fault, requests.Timeout | urllib3.exceptions.TimeoutError):
        return PassingError(f"{host.name} did not answer in time")
    if isinstance(fault, requests.exceptions.SSLError):
        return PassingError(f"no secure connection to {host.name} could be made")
    if isinstance(fault, requests.ConnectionError):
        return PassingError(f"{host.name} could not be reached, or dropped the connection")
    return PassingError(f"the reply from {host.name} was cut off")
