import gzip
import random
import shutil
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from requests.adapters import HTTPAdapter

from curator.model.errors import CuratorError, InputError
from curator.sources.http import client, hosts
from curator.sources.http.client import Client
from curator.sources.http.errors import (
    ArchiveError,
    MissingError,
    PassingError,
    RefusedError,
    UnchangedError,
)
from tests.sources.loopback import MODIFIED, Archive, Reply, page

WEBSITE_SPACING = hosts.GEO_WEB.spacing
URL = "https://wiki.nci.nih.gov/data.gz"
BODY = gzip.compress(random.Random(0).randbytes(300_000))
CUT = Reply(BODY, headers={"Last-Modified": MODIFIED}, cut_at=200_000)


def download(url, path, progress=lambda *_: None):
    with Client() as opened:
        opened.download(url, path, progress)


@pytest.fixture
def served(archive):
    archive.files["/dtp/data.gz"] = BODY
    return archive


def get(url=URL, using=None):
    return (using or Client()).ask(url, lambda reply: reply.content)


@pytest.mark.parametrize(
    "fault", [*(page("", s) for s in (403, 429, 500, 502, 503)), Reply(cut_at=-1), CUT]
)
def test_a_passing_fault_is_retried(served, fault):
    served.fail("data", fault, fault)
    assert get() == BODY


def test_retries_end_and_name_the_cause(served):
    served.fail("data", *[page("", 503)] * 9)
    with pytest.raises(PassingError, match="HTTP 503"):
        get()
    assert len(served.requests) == len(client.BACK_OFF) + 1


def test_a_missing_file_is_not_retried(archive):
    with pytest.raises(MissingError):
        get()
    assert len(archive.requests) == 1


def test_retry_after_holds_back_the_next_request(served):
    served.fail("data", page("", 429, **{"Retry-After": "1"}))
    get()
    assert served.requests[1].time - served.requests[0].time >= 1


def test_a_host_that_wants_an_hour_is_left_alone(served):
    served.fail("data", page("", 429, **{"Retry-After": "3600"}))
    run = Client()
    for _ in range(2):
        with pytest.raises(RefusedError, match="60 minutes"):
            get(using=run)
    assert len(served.requests) == 1


def test_a_host_that_always_fails_is_given_up(served):
    served.fail("data", *[page("", 500)] * 200)
    run = Client()
    for _ in range(client.GIVE_UP_AFTER):
        with pytest.raises(PassingError):
            get(using=run)
    with pytest.raises(RefusedError, match="HTTP 500"):
        get(using=run)


def test_threads_and_retries_share_one_clock(served, monkeypatch):
    monkeypatch.setattr(hosts.DTP, "spacing", 0.05)
    served.fail("data", page("", 500), page("", 500))
    start = hosts.time.monotonic()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(get, [URL] * 4))
    assert len(served.requests) == 6
    assert served.requests[-1].time - start >= 5 * 0.05


def test_links_in_records_are_rebased(archive):
    host, address = hosts.locate("ftp://ftp.ncbi.nlm.nih.gov/geo/series/x")
    assert (host, address) == (hosts.GEO_FILES, f"{archive.origin}/geo_files/series/x")


def test_an_unusable_address_names_its_variable():
    with pytest.raises(ArchiveError, match="CURATOR_DTP_URL"):
        get()


def test_a_redirect_loop_ends(served):
    served.fail("data", *[Reply(status=302, headers={"Location": "data.gz"})] * 9)
    with pytest.raises(ArchiveError, match="redirects"):
        get()


def test_a_cut_download_goes_on_where_it_stopped(served, tmp_path):
    served.fail("data", CUT)
    download(URL, tmp_path / "out" / "data.gz")
    assert (tmp_path / "out" / "data.gz").read_bytes() == BODY
    assert int(served.requests[1].headers["Range"][6:-1]) > 100_000
    assert [path.name for path in (tmp_path / "out").glob("data*")] == ["data.gz"]


def stop_halfway(path):
    def progress(doing, done, total):
        assert total == len(BODY) // 1024
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        download(URL, path, progress)
    assert not path.exists()


def test_an_interrupted_download_resumes_in_a_later_run(served, tmp_path):
    stop_halfway(tmp_path / "data.gz")
    download(URL, tmp_path / "data.gz")
    assert (tmp_path / "data.gz").read_bytes() == BODY
    assert "Range" in served.requests[-1].headers


def test_halves_of_two_versions_are_never_joined(served, tmp_path):
    stop_halfway(tmp_path / "data.gz")
    newer = served.files["/dtp/data.gz"] = b"x" * len(BODY)
    served.modified = "Sat, 02 Jan 2010 12:00:00 GMT"
    download(URL, tmp_path / "data.gz")
    assert (tmp_path / "data.gz").read_bytes() == newer


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(BODY[:5000]), "cut off"),
        (Reply(b"PK\x03\x04 and no more"), "cut off"),
        (Reply(b""), "empty"),
        (page("Index of /data"), "web page"),
    ],
)
def test_a_bad_download_leaves_nothing(served, tmp_path, reply, cause):
    served.fail("data", *[reply] * 9)
    with pytest.raises(InputError, match=cause):
        download(URL, tmp_path / "data.gz")
    assert not list(tmp_path.glob("data*"))


def test_a_place_that_cannot_be_written_is_named(served, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CuratorError, match="cannot write"):
        download(URL, tmp_path / "file" / "data.gz")


def test_two_downloads_of_one_file_take_turns(served, tmp_path):
    plain = served.files["/dtp/data.gz"] = bytes(range(256)) * 4000
    served.delay = 0.05
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(download, [URL] * 2, [tmp_path / "data.txt"] * 2, [slowly] * 2))
    assert (tmp_path / "data.txt").read_bytes() == plain


def slowly(*_):
    time.sleep(0.003)


def test_a_body_shorter_than_stated_fails_whatever_the_librarys_default(served, monkeypatch):
    build = HTTPAdapter.build_response

    def lenient(self, request, raw):
        raw.enforce_content_length = False  # as urllib3 1 has it
        return build(self, request, raw)

    monkeypatch.setattr(HTTPAdapter, "build_response", lenient)
    served.fail("data", CUT)
    assert get() == BODY


def test_a_range_that_ends_early_is_not_taken_for_the_whole_file(served, tmp_path):
    plain = served.files["/dtp/data.gz"] = b"x" * 1000
    some = {"Content-Range": "bytes 0-499/1000", "Last-Modified": MODIFIED}
    served.fail("data", Reply(plain[:500], headers={"Content-Length": 1000}, states_length=False))
    served.fail("data", Reply(plain[:500], 206, some))
    download(URL, tmp_path / "data.txt")
    assert (tmp_path / "data.txt").read_bytes() == plain


VIEWER = "https://www.ncbi.nlm.nih.gov/geo/query/acc.cgi?acc=GSE1&form=text&targ="


def test_requests_to_geos_website_are_spaced_with_a_key_too(archive, monkeypatch):
    monkeypatch.setattr(hosts.GEO_WEB, "spacing", WEBSITE_SPACING)
    monkeypatch.setenv("NCBI_API_KEY", "made-up-key")
    start = time.monotonic()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(get, [f"{VIEWER}self"] * 2))
    assert archive.requests[1].time - start >= 1 / 3


def test_a_403_from_geos_website_ends_the_requests_to_it(archive):
    archive.fail("acc.cgi", page("Forbidden", 403))
    run = Client()
    for target in ("self", "self", "gsm"):
        with pytest.raises(RefusedError, match="403"):
            get(VIEWER + target, run)
    assert len(archive.requests) == 1


def test_a_challenged_address_does_not_bar_the_exempt_ones(archive):
    archive.add_series()
    archive.fail("acc.cgi", page("Checking your browser - reCAPTCHA"))
    run = Client()
    for _ in range(2):
        with pytest.raises(RefusedError, match="human check"):
            get(f"{VIEWER}gsm", run)
    assert get(f"{VIEWER}self", run).startswith(b"^SERIES")
    assert [request.parameters["targ"] for request in archive.requests] == ["gsm", "self"]


def test_a_proxys_refusal_names_the_proxy_and_not_its_password(archive, monkeypatch):
    monkeypatch.setenv("CURATOR_DTP_URL", archive.origin.replace("http:", "https:"))
    monkeypatch.setenv("https_proxy", archive.origin.replace("//", "//me:secret@"))
    monkeypatch.setenv("no_proxy", "nothing.invalid")
    with pytest.raises(RefusedError, match=r"407.*HTTPS_PROXY") as caught:
        get()
    assert "secret" not in str(caught.value)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_an_untrusted_certificate_names_a_way_out_that_works(tmp_path, monkeypatch):
    pem = tmp_path / "own.pem"
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=own"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", tmp_path / "key", "-out", pem]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem, tmp_path / "key")
    with Archive() as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.files["/dtp/data.gz"] = BODY
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        monkeypatch.setenv("CURATOR_DTP_URL", f"{server.origin.replace('http:', 'https:')}/dtp")
        with pytest.raises(RefusedError, match=r"not trusted.*REQUESTS_CA_BUNDLE"):
            get()
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "absent.pem"))
        with pytest.raises(RefusedError, match=r"absent\.pem"):
            get()
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(pem))
        assert get() == BODY
        server.shutdown()


def test_failures_between_sound_answers_are_not_failures_in_a_row(served):
    run = Client()
    get(using=run)
    for _ in range(client.GIVE_UP_AFTER):
        served.fail("data", *[page("", 500)] * (len(client.BACK_OFF) + 1), Reply(status=304))
        for fault in (PassingError, UnchangedError):
            with pytest.raises(fault):
                get(using=run)
    assert get(using=run)
