"""Turning a parsed query into the condition that a study must meet."""

import re
from collections.abc import Sequence
from sqlite3 import Connection

from msgspec import Struct

from curator.model.search import (
    EVERYTHING,
    NOTHING,
    POSSIBLE_PATIENTS,
    Accession,
    All,
    Between,
    Condition,
    Either,
    Having,
    Label,
    Not,
    QueryError,
    Sample,
    Text,
    all_of,
    conjuncts,
)
from curator.search.filters import Filters, choose, count_range
from curator.search.synonyms import Term, joined
from curator.search.syntax import FILTERS, Filter, Group, Node, Phrase, Words, parse
from curator.store.search import saved as search_saved

_ACCESSION = re.compile(r"(?:GS[EM]\d{1,9}|E-[A-Z]{4}-\d+)[,*]?", re.IGNORECASE | re.ASCII)
_MOST_SAVED = 20  # in one query, which also ends a search that names itself


class Query(Struct, frozen=True):
    """What a query asks: the condition that a match meets, and what ranking needs besides."""

    condition: Condition
    firm: Condition = NOTHING  # the condition without its plain words, which a near miss may lack
    terms: tuple[Term, ...] = ()  # what those plain words ask for
    confirmed: Condition | None = None  # holds if the filters are met on confirmed values
    sought: frozenset[str] = frozenset()  # phrases and concepts to highlight


def text_and_rest(condition: Condition) -> tuple[str, Condition]:
    """The FTS5 expression that every hit matches, which may be empty, and what else it meets."""
    parts = conjuncts(condition)
    text = joined("AND", (part.expression for part in parts if isinstance(part, Text)))
    return text, all_of(*(part for part in parts if not isinstance(part, Text)))


class QueryReader:
    """Reads one query. While `typing`, what is unfinished is passed over."""

    def __init__(self, db: Connection, filters: Filters, *, typing: bool) -> None:
        self._db, self._typing = db, typing
        self._filters, self._synonyms = filters, filters.synonyms
        self._names = (*FILTERS, *filters.columns)
        self._clinical = ("cancer", "drug", "regimen", "outcome", *filters.columns)
        self._saved = 0

    def read(self, text: str) -> Query:
        nodes = self._unfolded(parse(text, self._names, typing=self._typing))
        runs = [n for n in nodes if isinstance(n, Words) and not _are_accessions(n)]
        firm = self._beside([node for node in nodes if node not in runs])
        every = [Text(e) for run in runs if (e := self._words(run))]
        if text.strip() and not (every or self._typing) and firm == EVERYTHING:
            return Query(NOTHING)
        terms = (term for run in runs for term in self._synonyms.for_ranking(run.typed))
        curated = all_of(*(part for part in conjuncts(firm) if self._confirmed(part) != part))
        return Query(
            _fused(all_of(*every, firm)),
            _fused(firm),
            () if self._typing else tuple(terms),
            None if curated == EVERYTHING else self._confirmed(curated),
            frozenset(self._synonyms.sought),
        )

    def _unfolded(self, group: Group) -> list[Node]:
        """The parts side by side, with those of brackets and saved searches among them."""
        nodes: list[Node] = []
        for node in group.parts:
            if isinstance(node, Filter) and node.name == "saved" and node.value:
                node = self._saved_search(node.value)
            match node:
                case Group("beside"):
                    nodes += self._unfolded(node)
                case Group("AND", parts) if any(isinstance(part, Filter) for part in parts):
                    filters = tuple(part for part in parts if isinstance(part, Filter))
                    nodes += self._unfolded(Group("beside", filters))
                    nodes.append(Group("AND", tuple(p for p in parts if p not in filters)))
                case _:
                    nodes.append(node)
        return nodes

    def _saved_search(self, name: str) -> Group:
        saved = {known.lower(): text for known, text in search_saved.everything(self._db).items()}
        self._saved += 1
        if not saved:
            raise QueryError("saved: no search is saved yet.")
        if self._saved > _MOST_SAVED:
            raise QueryError(f"saved: “{name}” leads back to itself, or to too many others.")
        return parse(saved[choose("saved", name.lower(), list(saved))], self._names)

    def _beside(self, nodes: Sequence[Node]) -> Condition:
        """The condition of parts side by side, on which `having:` and `confirmed:` act."""
        acting = [n for n in nodes if isinstance(n, Filter) and n.name in ("having", "confirmed")]
        condition = all_of(*(self._condition(node) for node in nodes if node not in acting))
        clinical = all_of(*filter(self._is_clinical, conjuncts(condition)))
        for node in acting:
            if node.name == "having" and self._is_finished(node):
                low, high = count_range(node.name, node.value)
                enough = self._filters.patients(low)
                condition = all_of(condition, enough, Having(low, high, clinical))
        for node in acting:
            if node.name == "confirmed" and self._is_finished(node):
                wanted = choose(node.name, node.value.lower(), ("yes", "no"))
                condition = self._by_basis(condition, wanted)
        return condition

    def _condition(self, node: Node) -> Condition:
        match node:
            case Words(typed) if _are_accessions(node):
                return Either(tuple(map(_accession, typed)))
            case Words():
                return Text(found) if (found := self._words(node)) else EVERYTHING
            case Phrase(typed):
                return Text(found) if (found := self._synonyms.phrase(typed)) else EVERYTHING
            case Filter() if not self._is_finished(node):
                return EVERYTHING
            case Filter(name, value) if name not in ("saved", "having", "confirmed"):
                return self._filters.condition(name, value)
            case Group("NOT", (part,)):
                sought = set(self._synonyms.sought)
                negated = self._condition(part)
                self._synonyms.sought = sought
                return EVERYTHING if negated == EVERYTHING else Not(negated)
            case Group("OR", parts):
                stated = [c for c in map(self._condition, parts) if c != EVERYTHING]
                return Either(tuple(stated)) if stated else EVERYTHING
        parts = node.parts if isinstance(node, Group) else (node,)
        return self._beside(self._unfolded(Group("beside", parts)))

    def _is_finished(self, node: Filter) -> bool:
        if not node.value.strip("<>= ") and not self._typing:
            raise QueryError(f"{node.name}: needs a value, with no space before it.")
        return bool(node.value.strip("<>= "))

    def _words(self, node: Words) -> str:
        if self._typing and re.fullmatch(r"\w\*", " ".join(node.typed)):  # only just begun
            return ""
        return self._synonyms.every(node.typed)

    def _is_clinical(self, condition: Condition) -> bool:
        """Whether a condition can be tried on a single patient."""
        match condition:
            case All(parts) | Either(parts):
                return all(map(self._is_clinical, parts))
            case Not(part):
                return self._is_clinical(part)
        return isinstance(condition, Label) and condition.kind in self._clinical

    def _confirmed(self, condition: Condition) -> Condition:
        """The same condition, on confirmed values alone."""
        match condition:
            case All(parts) | Either(parts):
                return type(condition)(tuple(map(self._confirmed, parts)))
            case Label(kind, values) if kind in (*self._clinical, "verdict", POSSIBLE_PATIENTS):
                return Label(f"confirmed {kind}", values)
            case Between("patients"):
                return All((condition, Label("confirmed patients", ("yes",))))
        return condition

    def _by_basis(self, condition: Condition, confirmed: str) -> Condition:
        sure = self._confirmed(condition)
        if sure == condition:
            raise QueryError(
                "confirmed: goes with a filter on patients, cancer, drug, outcome, verdict or a "
                "column. For whole studies, use state:confirmed,qualified."
            )
        return all_of(condition, sure if confirmed == "yes" else Not(sure))


def _accession(word: str) -> Condition:
    name = word.upper().rstrip(",")
    return Sample(int(name[3:].rstrip("*"))) if name.startswith("GSM") else Accession(name)


def _are_accessions(node: Words) -> bool:
    return all(map(_ACCESSION.fullmatch, node.typed))


def _fused(condition: Condition) -> Condition:
    """The condition with its parts on text joined, so that FTS5 goes through them in one pass."""
    match condition:
        case Not(part):
            return Not(_fused(part))
        case Either(parts):
            fused = [_fused(part) for part in parts]
            texts = [part.expression for part in fused if isinstance(part, Text)]
            is_text = fused and len(texts) == len(fused)
            return Text(joined("OR", texts)) if is_text else Either(tuple(fused))
        case All(parts):
            text, rest = text_and_rest(all_of(*map(_fused, parts)))
            if not text:
                return rest
            others = []
            for part in conjuncts(rest):
                if isinstance(part, Not) and isinstance(part.part, Text):
                    text = f"({text} NOT {part.part.expression})"
                else:
                    others.append(part)
            return all_of(Text(text), *others)
    return condition
