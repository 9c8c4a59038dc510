"""From samples to patients: one sample stands for each, and the others lend what it lacks."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from curator.model.cohort import LeftOut, Members, drugs_in_words
from curator.model.columns import ARCHIVE_COLUMNS, NO_DRUG, columns_in, variable
from curator.model.reasons import Reason
from curator.model.review import Review
from curator.qualify.endpoints import holds_endpoint
from curator.qualify.rules import Rules

SAMPLE_COLUMNS = (*ARCHIVE_COLUMNS, *columns_in("identity"))
_NOT_PRIMARY = re.compile(r"metasta|recurr|relapse|(?<![a-z])mets?(?![a-z])", re.IGNORECASE)
_REPEAT = re.compile(
    r"repeat|duplicate|re-?(?:hyb|run|scan)|dye.?swap|rep(?:licate)?[ _.#-]*0?[2-9]|\dR\d$",
    re.IGNORECASE,
)
Gate = tuple[str, Callable[[str], Reason | None]]  # a column, and why a value of it is not eligible


@dataclass
class Roster:
    """Every patient of a study, either as a member or as left out."""

    members: Members
    left_out: list[LeftOut]
    disputed: dict[str, list[str]]  # patient -> columns

    def without(self, reasons: Sequence[Reason | None]) -> "Roster":
        """Leave out each member who has a reason. `reasons` has one entry for each member."""
        if not any(reasons):
            return self
        rows = zip(self.members.patients, self.members.samples, reasons, strict=True)
        gone = [LeftOut(patient, samples, reason) for patient, samples, reason in rows if reason]
        kept = self.members.only([not reason for reason in reasons])
        return Roster(kept, self.left_out + gone, self.disputed)


def roster(review: Review, rules: Rules, where: dict[str, list[str]]) -> Roster:
    """The patients who have an eligible sample with one of the values of `where` in each column."""
    return _roster(review, rules, _gates(review, rules, where))


def roster_of(review: Review, rules: Rules, samples: list[str], usual: Roster) -> Roster:
    """The patients for whom these samples stand. The others keep their usual reason, if any."""
    chosen, reasons = set(samples), {left.samples[0]: left.why for left in usual.left_out}
    out = Reason("counted_out")
    found = _roster(review, rules, [("sample", lambda sample: None if sample in chosen else out)])
    found.left_out = [
        LeftOut(left.patient, left.samples, reasons.get(left.samples[0], left.why))
        for left in found.left_out
    ]
    return found


def _roster(review: Review, rules: Rules, gates: list[Gate]) -> Roster:
    samples, labels = review.study.samples, review.cells("patient")
    if not review.mapped_patients:
        labels = [label or sample for label, sample in zip(labels, samples, strict=True)]
    groups: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        groups.setdefault(label, []).append(row)
    unplaced = Reason("not_stated", ("patient",))
    left_out = [LeftOut("", [samples[row]], unplaced) for row in groups.pop("", ())]
    names = {patient: [*map(samples.__getitem__, rows)] for patient, rows in groups.items()}
    eligible = groups
    if obstacles := _obstacles(review, gates):
        eligible = {}
        for patient, rows in groups.items():
            if free := [*filterfalse(obstacles.__contains__, rows)]:
                eligible[patient] = free
            else:
                left_out.append(LeftOut(patient, names.pop(patient), _nearest(obstacles, rows)))
    standing = [_best_sample(review, rows) if rows[1:] else rows[0] for rows in eligible.values()]
    cells = {name: review.cells(name) for name in (*ARCHIVE_COLUMNS, *review.columns)}
    if len(standing) == len(samples):
        return Roster(Members([*names], [*names.values()], cells), left_out, {})
    columns = {name: [*map(own.__getitem__, standing)] for name, own in cells.items()}
    found = Roster(Members([*names], [*names.values()], columns, {}), left_out, {})
    _pool(found, [groups[patient] for patient in eligible], cells, rules)
    return found


def _nearest(obstacles: dict[int, tuple[int, Reason]], rows: list[int]) -> Reason:
    """Why a patient is left out: what stopped the sample that came nearest to being eligible."""
    if len(rows) == 1:
        return obstacles[rows[0]][1]
    return max({obstacles[row] for row in rows}, key=lambda met: (met[0], str(met[1])))[1]


def timepoint_matters(review: Review, rules: Rules) -> bool:
    column = review.columns.get("timepoint")
    if not (column and rules.patients.pre_treatment):
        return False
    return column.state in ("question", "conflict", "stale") or not {"on", "post"}.isdisjoint(
        column.cells
    )


def _gates(review: Review, rules: Rules, where: dict[str, list[str]]) -> list[Gate]:
    gates = []
    # With no eligible platform at all, the other criteria are still judged, for a waiver's sake.
    if "platform" not in where and not rules.platforms.isdisjoint(review.cells("platform")):
        gates.append(only("platform", rules.platforms))
    if rules.patients.sample_types and any(review.cells("sample_type")):
        gates.append(only("sample_type", rules.patients.sample_types))
    if timepoint_matters(review, rules) and any(review.cells("timepoint")):
        gates.append(only("timepoint", ["pre"]))
    return gates + [only(c, values) for c, values in where.items()]


def only(column: str, allowed: Collection[str]) -> Gate:
    def reason_for(value: str) -> Reason | None:
        if value in allowed:
            return None
        said = drugs_in_words(value) if column == "drugs" and value != NO_DRUG else value
        return Reason("other_value" if value else "not_stated", (column,), said)

    return column, reason_for


def _obstacles(review: Review, gates: list[Gate]) -> dict[int, tuple[int, Reason]]:
    """For each ineligible sample, the first gate that stops it and why."""
    found: dict[int, tuple[int, Reason]] = {}
    for position, (column, reason_for) in reversed([*enumerate(gates)]):
        cells = review.cells(column)
        if stopped := {v: (position, reason) for v in set(cells) if (reason := reason_for(v))}:
            found |= {row: stopped[value] for row, value in enumerate(cells) if value in stopped}
    return found


def _best_sample(review: Review, rows: list[int]) -> int:
    """Pick a patient's sample: the primary before a later lesion, an original before a repeat."""
    fields = review.study.with_role("title", "material", "description", "characteristic")
    telling = [f for f in fields if len({f.codes[i] for i in rows}) > 1]

    def rank(row: int) -> tuple[bool, bool, int, str]:
        texts, name = [f.values[f.codes[row]] for f in telling], review.study.samples[row]
        return (
            any(map(_NOT_PRIMARY.search, texts)),
            any(map(_REPEAT.search, texts)),
            len(name),
            name,
        )

    return min(rows, key=rank)


def _pool(
    roster: Roster, groups: list[list[int]], cells: dict[str, list[str]], rules: Rules
) -> None:
    """Fill members' gaps from their other samples, and empty the values on which those disagree.

    `groups` has the rows of each member's samples in `cells`.
    """
    members = roster.members
    several = [(place, rows) for place, rows in enumerate(groups) if len(rows) > 1]
    kinds = [(cells[c], members.cells(c)) for c in ("sample_type", "timepoint") if c in cells]
    for column in filterfalse(SAMPLE_COLUMNS.__contains__, cells):
        values, own = cells[column], members.columns[column]
        is_personal = variable(column, rules.protocol.columns).level == "person"
        # Only a sample with another value than the member's can lend or dispute anything.
        differing = {p for p, rows in several for i in rows if values[i] and values[i] != own[p]}
        for place in sorted(differing):
            patient, lenders = members.patients[place], groups[place]
            if not is_personal:
                lenders = [i for i in lenders if all(a[i] == b[place] for a, b in kinds)]
            stated = {values[i]: cells["sample"][i] for i in reversed(lenders) if values[i]}
            if len(stated) > 1 and (column == "drugs" or holds_endpoint(column)):
                own[place] = ""
                roster.disputed.setdefault(patient, []).append(column)
            elif len(stated) == 1 and not own[place]:
                own[place], members.lent.setdefault(patient, {})[column] = stated.popitem()
