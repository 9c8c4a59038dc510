"""How well search, similar and the learning queue rank: python -m benchmarks.score_search.

There are three kinds of topic. The judged ones have people's labels. Those of search_labels.tsv are
model-labelled: a model read excerpts of the first hits of several rankings, pooled in order of
accession, and said whether the samples are of the condition. The proxy topics are a rough check on
other kinds of query: titles are withheld, and a series is relevant if its title matches a pattern
that a model wrote. The ranking's weights were chosen on all but the rows marked `test`.
"""

import csv
import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from statistics import mean

import curator
from benchmarks.grown_store import rows_of
from curator.model.study import About, Part
from curator.project import Project
from curator.project.storage import store_parts

PROXIES = {
    "rheumatoid arthritis": r"rheumatoid|\bRA\b",
    "osteoarthritis": r"osteoarthr|\bOA\b",
    "lupus": r"lupus|\bSLE\b",
    "Alzheimer's disease": r"alzheimer|\bAD\b",
    "schizophrenia": r"schizophren|\bSC?Z\b",
    "prostate cancer": "prostate|CRPC",
    "tamoxifen resistance": "tamoxifen.resist|resistan.* tamoxifen",
    "ductal carcinoma in situ": "DCIS|carcinoma in situ",
    "amyotrophic lateral sclerosis": r"amyotrophic|\bALS\b",
    "acute myeloid leukemia": r"\bAML\b|acute myel",
    "major depression": "depress|MDD",
    "ovarian cancer": "ovarian",
    "melanoma": "melanoma",
    "bone metastasis": "bone metast",
    "hypoxia": "hypox",
    "aging": r"\bage?ing",
    "Sjogren's syndrome": r"sj.{1,2}gren|\bp?SS\b",
    "multiple myeloma": r"myeloma|\bMM\b",
    "psoriasis": "psoria",
    "ankylosing spondylitis": "ankylos|spondyl",
    "systemic sclerosis": r"systemic sclerosis|scleroderma|\bSSc\b",
    "glioblastoma": r"glioblastoma|\bGBM\b",
    "colorectal cancer": r"colorectal|colon (?:cancer|carcinoma|tumo)|\bCRC\b",
    "obesity": "obes",
    "diabetes": r"diabet|\bT[12]DM?\b",
    "autism": r"autis|\bASD\b",
    "dementia": r"dementia|alzheimer|\b(?:AD|FTD|DLB)\b",
    "inflammatory breast cancer": r"inflammatory breast|\bIBC\b",
    "trastuzumab": "trastuzumab|herceptin",
    "TNF inhibitor": r"anti.?TNF|TNF.{0,8}(?:inhib|block)|infliximab|etanercept|adalimumab",
}
MODEL_LABELS = Path(__file__).with_name("search_labels.tsv")
Labels = dict[str, bool]
Texts = dict[str, tuple[str, str, str]]


def average_precision(ranking: list[str], labels: Labels) -> float:
    judged = [labels[accession] for accession in ranking if accession in labels]
    ranks = [rank for rank, relevant in enumerate(judged, 1) if relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / sum(labels.values())


def stored(path: Path, texts: Texts) -> Project:
    project = curator.open(path)
    store_parts(
        project, (Part(a, "series", "series", "", About(*text)) for a, text in texts.items())
    )
    project.refresh()
    return project


def searched(project: Project, texts: Texts, topics: dict[str, Labels]) -> None:
    scores = []
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE VIRTUAL TABLE plain USING fts5 (accession UNINDEXED, a, b, c)")
        db.executemany("INSERT INTO plain VALUES (?, ?, ?, ?)", [(a, *t) for a, t in texts.items()])
        for topic, labels in topics.items():
            any_word = " OR ".join(f'"{word}"' for word in re.findall(r"[^\W_]+", topic))
            plain = db.execute("SELECT accession FROM plain(?) ORDER BY rank", [any_word])
            rankings = [[row[0] for row in plain]]
            rankings += [[h.accession for h in project.search(topic, n)] for n in (None, 10_000)]
            scores.append([average_precision(ranking, labels) for ranking in rankings])
            print(
                "{}: plain FTS5 {:.3f}, search {:.3f}, with near misses {:.3f}".format(
                    topic, *scores[-1]
                )
            )
    print("Means:", *(f"{mean(column):.3f}" for column in zip(*scores, strict=True)))


def screened(project: Project, labels: Labels, first: str, rounds: int = 20) -> float:
    """The share of the relevant series met after one inclusion and so many rounds of ten."""
    project.include(first)
    for _ in range(rounds):
        project.learn()
        page = [line.accession for line in project.queue("state:new", 0, 10)]
        project.include([accession for accession in page if labels[accession]])
        project.exclude([accession for accession in page if not labels[accession]], "off topic")
    return project.count("included:yes") / sum(labels.values())


def by_title(pattern: str, texts: Texts) -> Labels:
    """Labels for the whole records, but none for those that dwell on a topic not in their title."""
    find = re.compile(pattern, re.IGNORECASE).findall
    return {
        accession: bool(find(title))
        for accession, (title, summary, design) in texts.items()
        if design and (find(title) or len(find(summary + design)) < 3)
    }


def topics_of(rows: Iterable[dict[str, str]]) -> dict[str, Labels]:
    topics: dict[str, Labels] = defaultdict(dict)
    for row in rows:
        topics[row["query"]][row["accession"]] = row["relevant"] == "1"
    return topics


def main() -> None:
    series = rows_of("series.tsv.gz")
    texts = {row["accession"]: (row["title"], row["summary"], row["design"]) for row in series}
    topics = topics_of(rows_of("relevance.tsv"))
    pooled = list(csv.DictReader(MODEL_LABELS.read_text("utf-8").splitlines(), delimiter="\t"))
    with tempfile.TemporaryDirectory() as folder:
        with stored(Path(folder, "whole.db"), texts) as project:
            searched(project, texts, topics)
            for use in ("tuning", "test"):
                searched(project, texts, topics_of(row for row in pooled if row["use"] == use))
            for n, (topic, labels) in enumerate(topics.items()):
                seeds = [row["accession"] for row in rows_of("seeds.tsv") if row["query"] == topic]
                alike = [hit.accession for hit in project.similar(seeds, 10_000)]
                unseen = {a: label for a, label in labels.items() if a not in seeds}
                with stored(Path(folder, f"{n}.db"), {a: texts[a] for a in labels}) as judged:
                    met = screened(judged, labels, seeds[0])
                print(f"{topic}: similar {average_precision(alike, unseen):.3f}, queue {met:.0%}")
        untitled = {accession: ("", *text[1:]) for accession, text in texts.items()}
        with stored(Path(folder, "untitled.db"), untitled) as project:
            searched(project, untitled, {t: by_title(p, texts) for t, p in PROXIES.items()})


if __name__ == "__main__":
    main()
