import json
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from curator.drugs.check import DrugCheck
from curator.model.drugs import overall_result
from curator.model.errors import NotFoundError
from curator.model.protocol import DrugRule
from tests.drugs.made_up_releases import CISPLATIN, experiment, matrix, spread, write


@pytest.mark.parametrize(
    ("name", "result"),
    [
        *((name, "pass") for name in ("epirubicin", "ABVD", "methotrexate", "docetaxel")),
        *((name, "fail") for name in ("tamoxifen", "cyclophosphamide", "R-CHOP")),
        *((name, "unknown") for name in ("trastuzumab", "THP", "taxane", "none", "zzz", "")),
        ("docetaxel+trastuzumab", "unknown"),
    ],
)
def test_with_nothing_loaded(name, result):
    assert overall_result(DrugCheck().check(name)) == result


def test_shipped_verdicts_say_what_they_rest_on():
    dacarbazine, bortezomib, cyclophosphamide, antibody, irinotecan = DrugCheck().check(
        "DTIC", "Velcade", "Cytoxan", "Herceptin", "CPT-11", "dacarbazine"
    )
    assert "by only 0.05" in dacarbazine.reason and dacarbazine.release == "Scherf 2000"
    assert dacarbazine.releases_disagree and "newer release" in dacarbazine.notes[-1]
    assert bortezomib.result == "unknown" and "minority dose range" in bortezomib.reason
    assert (cyclophosphamide.release, cyclophosphamide.range) == ("Wang et al. 2013", None)
    assert "antibody" in antibody.reason
    assert [other.figures.nsc for other in irinotecan.other_nscs] == [728073, 759878]
    assert [other.drug for other in irinotecan.metabolites] == ["sn-38"]


def test_the_papers_verdict_does_not_hold_under_a_looser_rule():
    (verdict,) = DrugCheck(rule=DrugRule(range_above=0.5)).check("cyclophosphamide")
    assert verdict.result == "unknown"


def test_a_loaded_release_never_falls_back(project, tmp_path):
    project.load_drugs(write(tmp_path, experiment(spread(2))))
    for verdict in project.check_drugs("epirubicin", "cyclophosphamide"):
        assert (verdict.result, verdict.range) == ("unknown", None)
        assert verdict.release == "GI50.csv to 2008-07"


def test_the_first_nsc_with_data_is_judged(project, tmp_path):
    rows = experiment(spread(0.5), nsc=83142), experiment(spread(2, 20), nsc=756717)
    project.load_drugs(write(tmp_path, *rows))
    by_name, by_number = project.check_drugs("daunorubicin", "NSC 756717")
    assert (by_name.nsc, by_name.result, by_name.other_nscs[0].result) == (83142, "fail", "pass")
    assert (by_number.nsc, by_number.result) == (756717, "pass")


def test_a_releases_labels_count_only_for_drugs_without_nsc_numbers(project, tmp_path):
    (tmp_path / "a.csv").write_text("NSC,name,A,B\n90636,Vinblastine,5,7\n5,Madeupinib,5,8\n")
    project.load_drugs(tmp_path / "a.csv")
    assert [v.range for v in project.check_drugs("vinblastine", "madeupinib")] == [None, 3]


def test_several_releases(project, tmp_path):
    first = project.load_drugs(matrix(tmp_path, {"cisplatin": spread(2)}))
    reason = project.check_drugs("cisplatin")[0].reason
    second = project.load_drugs(matrix(tmp_path, {"cisplatin": spread(0.5)}))
    assert project.load_drugs(tmp_path / "matrix.tsv") == second
    assert first.name != second.name
    (verdict,) = project.check_drugs("cisplatin")
    assert (verdict.result, verdict.release, verdict.releases_disagree) == (
        "fail",
        second.name,
        True,
    )
    assert project.check_drugs("cisplatin", release="shipped")[0].release == "Scherf 2000"
    with pytest.raises(NotFoundError, match="in use"):
        project.remove_release(second.id)
    with pytest.raises(NotFoundError, match="fits several"):
        project.use_release("matrix")
    project.use_release(first.name)
    assert project.check_drugs("cisplatin")[0].reason == reason
    project.remove_release(second.id)
    assert project.releases() == [first]


def test_check_makes_no_store_and_imports_nothing_heavy(tmp_path):
    code = (
        "import sys; from curator.cli import main; "
        "main(['drugs', 'check', 'ABVD', '--json'], standalone_mode=False); "
        "assert not {'pandas', 'numpy', 'rapidfuzz', 'rich'} & sys.modules.keys()"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    rows = json.loads(done.stdout)
    assert [row["result"] for row in rows] == ["pass"] * 4
    assert {"drug", "nsc", "range", "distinct", "result", "release"} <= rows[0].keys()
    assert not (tmp_path / "curator.db").exists()


def test_check_explains(cli):
    text = cli("drugs", "check", "ABVD", "TC", "cisplatn").stdout
    for words in ("ABVD: pass", "by only 0.05", "fails in DTP 2014", "ambiguous", "mean cisplatin"):
        assert words in text


def test_load_show_and_export(cli, tmp_path):
    assert "need a release" in cli("drugs", "show", "cisplatin").stdout
    cli("drugs", "values", "cisplatin", status=1)
    path = write(tmp_path, experiment([-5, -7], nsc=CISPLATIN))
    cli("drugs", "load", path, "--as-of", "December", status=2)
    assert "1 compound" in cli("drugs", "load", path).stdout
    shown = cli("drugs", "show", "cisplatin").stdout.splitlines()
    bars = {line.split()[0]: line.count("█") for line in shown if "│" in line}
    assert "Colon" in shown and bars["LINE-1"] > bars["LINE-0"] == 0
    row = cli("drugs", "values", "cisplatin", "--format", "csv").stdout.splitlines()[2]
    assert row == "cisplatin,119875,LINE-1,Colon,-7.0,M,-4.0,GI50.csv to 2008-07"
    cli("drugs", "use", "shipped")
    cli("drugs", "remove", "2008")
    assert "GI50.csv" not in cli("drugs", "releases").stdout


def test_update_downloads_and_loads(cli, project, tmp_path, monkeypatch):
    folder = tmp_path / "site/download/attachments/147193864"
    folder.mkdir(parents=True)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("CURATOR_DTP_URL", f"http://127.0.0.1:{server.server_port}")
        assert "404" in cli("drugs", "update", status=1).stderr
        with zipfile.ZipFile(folder / "GI50.zip", "w") as archive:
            archive.write(write(tmp_path, experiment(spread(2))), "GI50.csv")
        cli("drugs", "update")
        server.shutdown()
    assert project.check_drugs("methotrexate")[0].release == "GI50.zip to 2008-07"
