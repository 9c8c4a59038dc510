"""The demo's studies. All are made up, and none has a real study's accession."""

from dataclasses import dataclass, field, replace
from typing import Any

from curator.demo.people import BASICS, PCR, RELAPSE, RESPONSE, SURVIVAL, Person, Writer, people


@dataclass(frozen=True)
class Sketch:
    title: str
    summary: str
    patients: list[Person]
    fields: dict[str, Writer] = field(default_factory=dict)
    tissue: str = "tumor biopsy"
    platform: str = "GPL570"
    visits: tuple[dict[str, str], ...] = (
        {},
    )  # each patient has a sample for each, with its fields
    basics: dict[str, Writer] = field(default_factory=lambda: BASICS)
    same_samples_as: str = ""  # studies that name one group here share their samples
    arrayexpress: bool = False
    confirmed: bool = False
    waiver: str = ""  # the reason for waiving the count of patients


def _trial(
    group: str, count: int, cancer: str, treatment: str, fields: dict[str, Writer], **more: Any
) -> Sketch:
    """A plain study: one cancer and one treatment, named in the text."""
    sex = "female" if cancer in ("breast cancer", "ovarian cancer") else ""
    summary = (
        f"Tumor biopsies were taken from {count} patients with {cancer} before therapy. "
        f"All patients were treated with {treatment}."
    )
    title = more.pop("title", f"{cancer} treated with {treatment}")
    return Sketch(title, summary, people(group, count, sex), fields, **more)


def _survey(group: str, count: int, cancer: str, title: str, fields: dict[str, Writer]) -> Sketch:
    """A study whose text names no treatment."""
    summary = f"Primary tumors of {count} patients with {cancer} were profiled."
    return Sketch(title, summary, people(group, count), fields)


_OVARIAN = _trial("OVA", 140, "ovarian cancer", "cisplatin", SURVIVAL | RELAPSE)
_WHOLE = _trial("BLD", 170, "bladder cancer", "methotrexate, vinblastine and cisplatin", RESPONSE)
_PARTS = [
    replace(
        _WHOLE,
        title=f"bladder cancer, {name} part of a series",
        patients=part,
        same_samples_as="BLD",
        summary=_WHOLE.summary.replace("170", str(len(part))),
    )
    for name, part in (("first", _WHOLE.patients[:110]), ("second", _WHOLE.patients[110:]))
]

SKETCHES = [
    # These are confirmed already, so that there is something to export.
    _trial(
        "EPI",
        124,
        "breast cancer",
        "neoadjuvant epirubicin",
        {"pathologic response": lambda p: PCR["pathologic response"](p) if p.number % 25 else "NA"},
        confirmed=True,
    ),
    _trial("HOD", 130, "Hodgkin lymphoma", "ABVD", RESPONSE | SURVIVAL, confirmed=True),
    # These pass once they are confirmed.
    _OVARIAN,
    _survey(
        "LUN",
        180,
        "lung adenocarcinoma",
        "two arms in lung adenocarcinoma",
        {"chemotherapy": lambda p: "cisplatin + paclitaxel" if p.number % 3 else "etoposide"}
        | RESPONSE,
    ),
    _trial(
        "TIM",
        105,
        "breast cancer",
        "neoadjuvant paclitaxel",
        PCR,
        title="breast cancer before and after paclitaxel",
        visits=({"time point": "pre-treatment"}, {"time point": "post-treatment"}),
    ),
    _trial(
        "COL",
        112,
        "colorectal cancer",
        "fluorouracil",
        RELAPSE,
        title="colorectal cancer with matched normal tissue",
        visits=({"tissue": "tumor"}, {"tissue": "adjacent normal"}),
    ),
    _trial("GAS", 118, "gastric cancer", "cisplatin and fluorouracil", RESPONSE, arrayexpress=True),
    # These ask a question.
    _trial(
        "UNI",
        115,
        "osteosarcoma",
        "doxorubicin",
        {"os time": lambda p: round(p.months / 6, 1), "vital status": SURVIVAL["vital status"]},
        title="osteosarcoma, with survival in no stated unit",
    ),
    _trial(
        "CEN",
        126,
        "cervical cancer",
        "cisplatin",
        {
            "overall survival (months)": lambda p: 12 + p.number * 7 % 90,
            "os censored": lambda p: int(p.died),
        },
        title="cervical cancer, with a status that has no legend",
    ),
    # These pass, but the audit objects.
    _trial(
        "HOS",
        132,
        "multiple myeloma",
        "melphalan",
        RESPONSE
        | {"hospital": lambda p: "North" if p.responded == bool(p.number % 6) else "South"},
        title="multiple myeloma, with responses that follow the hospital",
    ),
    _trial(
        "INV",
        150,
        "head and neck cancer",
        "cisplatin",
        {
            "overall survival (months)": lambda p: p.months,
            "death (1=dead, 0=alive)": lambda p: int(not p.died),
        },
        title="head and neck cancer, with a legend that may be backwards",
    ),
    # These count once.
    replace(_WHOLE, title="bladder cancer, a series in two parts", same_samples_as="BLD"),
    *_PARTS,
    replace(
        _OVARIAN,
        title="ovarian cancer, with some patients from another study",
        summary=_OVARIAN.summary.replace("140", "120"),
        patients=_OVARIAN.patients[:45] + people("OVB", 75, "female"),
    ),
    # The drug rule.
    _trial("TAM", 160, "breast cancer", "adjuvant tamoxifen", RELAPSE, platform="GPL96"),
    _trial("FEC", 135, "breast cancer", "neoadjuvant FEC", PCR),
    _trial("TRA", 110, "breast cancer", "neoadjuvant trastuzumab", PCR),
    _trial(
        "TAX",
        145,
        "prostate cancer",
        "a taxane",
        RESPONSE,
        basics={"patient id": BASICS["patient id"]},
    ),
    # Treatment and outcome.
    _survey(
        "UNT",
        190,
        "colorectal cancer",
        "colorectal cancer with no drug treatment",
        {"chemotherapy": lambda p: "untreated"} | RELAPSE,
    ),
    _survey(
        "REN", 150, "renal cell carcinoma", "renal cell carcinoma, treatment not stated", SURVIVAL
    ),
    _trial(
        "NON",
        128,
        "neuroblastoma",
        "etoposide",
        {},
        title="neuroblastoma with no outcome",
        basics={"patient id": BASICS["patient id"]},
    ),
    _trial(
        "EVT",
        120,
        "melanoma",
        "dacarbazine",
        RELAPSE
        | {"relapse-free survival (months)": lambda p: p.relapse_months if p.relapsed else "NA"},
        title="melanoma, with times for relapses alone",
    ),
    # Too few patients, for one reason or another.
    _trial(
        "FEW",
        58,
        "pancreatic cancer",
        "fluorouracil",
        SURVIVAL,
        title="pancreatic cancer, a small trial",
    ),
    _trial(
        "REP",
        72,
        "glioblastoma",
        "carmustine",
        SURVIVAL,
        title="glioblastoma, 144 arrays of 72 patients",
        visits=({"replicate": "1"}, {"replicate": "2"}),
    ),
    _survey(
        "ARM",
        160,
        "acute myeloid leukemia",
        "acute myeloid leukemia in three small arms",
        {"treatment": lambda p: ("cytarabine", "daunorubicin", "etoposide")[p.number % 3]}
        | RESPONSE,
    ),
    Sketch(
        "three cancers treated with cisplatin",
        "Tumors of 150 patients were profiled. All patients were treated with cisplatin.",
        people("MIX", 150),
        {"cancer type": lambda p: ("bladder cancer", "gastric cancer", "melanoma")[p.number % 3]}
        | RESPONSE,
    ),
    # Not the right material.
    _trial(
        "ILL",
        140,
        "esophageal cancer",
        "cisplatin",
        RESPONSE,
        platform="GPL10558",
        title="esophageal cancer on another maker's array",
    ),
    Sketch(
        "breast cancer cell lines exposed to doxorubicin",
        "Breast cancer cell lines were grown in culture and exposed to doxorubicin in vitro.",
        people("CEL", 108),
        {
            "cell line": lambda p: f"LINE-{p.number // 6}",
            "agent": lambda p: ("DMSO", "doxorubicin")[p.number % 2],
        },
        tissue="cell line",
        basics={},
    ),
    Sketch(
        "blood of healthy donors",
        "Whole blood of 120 healthy volunteers was profiled to describe normal variation.",
        people("DON", 120),
        {"disease state": lambda p: "healthy"},
        tissue="whole blood",
        basics={name: BASICS[name] for name in ("age", "sex")},
    ),
    # This one qualifies by a waiver.
    _trial(
        "WAI",
        96,
        "small cell lung cancer",
        "etoposide",
        RESPONSE,
        title="small cell lung cancer, four patients short",
        confirmed=True,
        waiver="96 patients are close enough for a demonstration",
    ),
]
