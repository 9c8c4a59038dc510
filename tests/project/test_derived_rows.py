"""Whatever was done in whatever order, a project says what a fresh one with its facts says."""

import csv
import json
import random
from contextlib import suppress

import pytest

import curator
from curator.model.errors import CuratorError
from curator.model.mapping import EachSample, FromField
from curator.project.outside import suggest_lines
from curator.project.storage import store_parts, writing
from curator.qualify import protocols
from curator.qualify.funnel import queue_entry_of
from curator.store import studies
from curator.store.curation import decisions, outside
from curator.store.derived import pending
from tests.curated import use
from tests.drugs.made_up_releases import CISPLATIN, experiment, spread, write
from tests.made_up import part

NAMES = [f"GSE{n}" for n in range(1, 6)]
PROTOCOLS = [
    "[patients]\nmin = 8\n[treatment]\n[outcome]",
    "[patients]\nmin = 5\n[drugs]\n[outcome]\nendpoints = ['os', 'response']",
    "[patients]\nmin = 10\n[outcome]\n[response]\nresponder = ['SD']",
    "[patients]\nmin = 6\n[outcome]\n[variables.ebv]\nnames = ['EBV']\nvalues.up = ['pos']\n"
    "[[criteria]]\nname = 'taxane'\ncolumn = 'drugs'\ncontains = ['class:taxane']",
    "[patients]\nmin = 7\n[outcome]\nendpoints = ['rfs', 'os']\n[response]\nresponder = ['SD']",
    "[patients]\nmin = 4\n[treatment]\n[drugs]",
]
OWN_MAPPINGS = [
    ("debulking", FromField("debulking", values={"optimal": "optimal", "subotimal": "suboptimal"})),
    ("debulking", FromField("debulking", values={"subotimal": "optimal"})),
    ("os_days", FromField("os time", unit="months")),
    ("os_days", FromField("os time", unit="years")),
    ("os_event", FromField("os status", values={"0": "1", "1": "0"})),
    ("drugs", FromField("group", values={"A": "docetaxel", "B": "cisplatin"})),
    ("drugs", "paclitaxel"),
    ("cohort_group", FromField("group")),
    ("patient", FromField("patient id")),
    ("response", FromField("group", values={"A": "1", "B": "0"})),
    ("sex", FromField("group", values={"A": "female", "B": "male"})),
    ("sample_type", FromField("group", values={"A": "tumour", "B": "normal"})),
]
VIEWS = ["study_list", "study_labels", "study_verdicts", "decision_log", "sample_values"]
RELEASE_TABLES = ["releases", "gi50"]
QUERIES = ["", "ovarian", "drug:taxane", "outcome:os", "debulking:suboptimal", "state:qualified"]


def made_up(chance, accession):
    """Some samples of one population, in which each sample is a patient of its own."""
    first, size = chance.choice([1, 1, 7, 13, 19, 101]), chance.choice([8, 12, 18])
    people = range(first, first + size)
    fields = {
        "patient id": [f"OV-{i:03}" for i in people],
        "treatment": [["paclitaxel", "cisplatin"][i % 5 == 0] for i in people],
        "response": [["CR", "PD", "SD"][i % 3] for i in people],
        "os time": [str(7 + i * 13 % 50) for i in people],
        "os status": [str(i % 2) for i in people],
        "debulking": [["optimal", "subotimal"][i % 2] for i in people],
        "group": ["AB"[i % 2] for i in people],
        "EBV": [["pos", ""][i % 2] for i in people],
    }
    kept = {key: cells for key, cells in fields.items() if chance.random() < 0.8}
    kept["tissue"] = "ovarian tumor"
    return part(accession, kept, first=first, size=size, title="Ovarian cancer", summary="Tumours.")


def look_alike(accession, first):
    """Patients with no identifiers or times, whom only their ages and stages could give away."""
    people = [random.Random(i) for i in range(first, first + 60)]
    ranges = {"age": (30, 60), "t stage": (1, 4), "n stage": (0, 3), "grade": (1, 3)}
    fields = {key: [one.randint(*ends) for one in people] for key, ends in ranges.items()}
    fields["response"] = [one.choice(["CR", "PD", "SD"]) for one in people]
    fields |= {"tissue": "ovarian tumor", "treatment": "paclitaxel"}
    return part(accession, fields, first=1000 * int(accession[3:]), title="Ovarian cancer")


def act(project, chance):
    """Do one thing that a curator might."""
    name, table = chance.choice(project.accessions()), project.path.with_name("t.csv")

    def add():
        store_parts(project, [made_up(chance, chance.choice(NAMES))])
        project.refresh()

    def add_look_alike():
        store_parts(project, [look_alike(name, chance.choice([0, 10, 100]))])
        project.refresh()
        project.set(name, "patient", EachSample())
        finish()

    def judge_overlap():
        other = chance.choice([o.other(name) for o in project.review(name).overlaps] or NAMES)
        keep = chance.choice(["", name, other])
        project.judge_overlap(name, other, same=chance.random() < 0.6, keep=keep)

    def change_release():
        values = experiment(spread(chance.choice([0.5, 2])), CISPLATIN)
        project.load_drugs(write(project.path.parent, values))

    def attach():
        rows = [f"{s},{40 + i},{['CR', 'PD'][i % 2]}\n" for i, s in enumerate(samples)]
        table.write_text("sample,age,best response\n" + "".join(rows))
        project.attach(name, table, restricted=chance.random() < 0.5)

    def finish():
        columns = project.review(name).columns.values()
        project.accept(name, *(column.name for column in columns if not column.confirmed))
        project.accept(name, "cohort")

    def suggest():
        mapping = {"kind": "field", "key": "group", "values": {"A": "1", "B": "0"}}
        line = {"accession": name, "column": "response", "by": "a script"}
        suggest_lines(project, [json.dumps(line | {"mapping": chance.choice([mapping, None])})])

    def merge():
        copy = project.path.with_name(f"{chance.random()}.db")
        project.fork(copy)
        with curator.open(copy, author="colleague") as theirs:
            theirs.set(name, *chance.choice(OWN_MAPPINGS))
            theirs.share(copy.with_suffix(".jsonl"))
        chance.choice([project.merge, project.preview_merge])(copy.with_suffix(".jsonl"))

    def correct():
        project.set(name, *chance.choice(OWN_MAPPINGS))

    samples = project.study(name).samples
    acts = [
        *(add, add, attach, finish, finish, finish, suggest, merge, correct, correct, correct),
        *(add_look_alike, add_look_alike, judge_overlap, judge_overlap, change_release),
        *(project.undo, project.undo, project.redo),
        lambda: project.use_release("shipped"),
        lambda: project.use_protocol(chance.choice(sorted(protocols.BUILT_IN))),
        lambda: use(project, chance.choice(PROTOCOLS)),
        lambda: project.detach(name, table),
        lambda: project.exclude(name, chance.choice(["off_topic", "patients"])),
        lambda: project.override(name, "response", {samples[0]: chance.choice(["", "1"])}),
        lambda: project.waive(name, "patients", "small but good"),
        lambda: project.assign(name, "maria"),
        lambda: use(project, chance.choice(PROTOCOLS)),
    ]
    with suppress(CuratorError):
        chance.choice(acts)()
    assert not pending.count(project.db)


def rebuilt(project, path):
    """A project that gets all the facts at once, and has derived nothing before."""
    fresh = curator.open(path)
    with writing(fresh):
        for table in ("settings", *RELEASE_TABLES):
            for row in project.db.execute(f"SELECT * FROM {table}"):
                fresh.db.execute(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
        for name in reversed(project.accessions()):
            store_parts(fresh, studies.parts(project.db, name))
            for offer in outside.of_study(project.db, name):
                outside.put(fresh.db, name, offer)
        decisions.append(fresh.db, project.history())
    return fresh


def told(project):
    said = {"funnel": project.funnel().steps, "overlaps": project.overlaps()}
    for view in VIEWS:
        said[view] = set(project.db.execute(f"SELECT * FROM {view}"))
    for query in QUERIES:
        said[f"search {query}"] = set(project.matching(query))
    said |= {f"queue {entry.accession}": entry for entry in project.queue()}
    said |= {f"facet {kind}": counts for kind, counts in project.facets().items()}
    rows = project.coverage() + project.coverage("os", "cohort")
    return said | {f"coverage {row.accession} {row.column}": row for row in rows}


def check(project, folder):
    folder.mkdir()
    with rebuilt(project, folder / "fresh.db") as fresh:
        theirs = told(fresh)
    for what, said in told(project).items():
        assert said == theirs.pop(what), what
    assert not theirs
    for entry in project.queue():
        assert entry == queue_entry_of(project.review(entry.accession))
    steps = project.funnel().steps
    assert sum(s.failed + s.unknown for s in steps) + steps[-1].passed == len(project.accessions())
    if project.funnel().qualified:
        project.export(folder / "manifest", include_restricted=True)
        with (folder / "manifest/patients.csv").open() as file:
            samples = [row["sample"] for row in csv.DictReader(file)]
        assert len(samples) == len(set(samples))


@pytest.mark.parametrize("seed", [0, 1, 5, 22, 24])
def test_derived_rows_equal_those_of_a_fresh_project(project, tmp_path, seed):
    chance = random.Random(seed)
    use(project, PROTOCOLS[0])
    store_parts(project, [made_up(chance, name) for name in NAMES[:4]])
    project.refresh()
    for turn in range(3):
        for _ in range(8):
            act(project, chance)
        check(project, tmp_path / str(turn))
