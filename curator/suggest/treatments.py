"""Each patient's drugs, from the fields and the prose together."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import structs

from curator.model.columns import NO_DRUG, UNSPECIFIED, is_named_drug, join_drugs
from curator.model.mapping import Constant, DrugUnion, FirstFilled, Listed, Mapping
from curator.model.suggestion import Option, Suggestion
from curator.model.text import counted
from curator.suggest.choosing import lowest, question, quoted, tabled
from curator.suggest.dossier import Dossier
from curator.suggest.facts import Fact
from curator.suggest.statements import Statement, statements
from curator.suggest.treatment_fields import Treatment, drugs_in_name, read_treatment

COLUMN = "drugs"
_UNLIKE = (
    *("predicted", "prior", "later", "response", "date", "time", "days", "months", "years"),
    *("measure", "visit", "surgical", "age", "stage", "os", "pfs", "er", "after", "event"),
)


class Treatments:
    def __init__(
        self, dossier: Dossier, *, until_surgery: bool = False, baseline: Sequence[bool] = ()
    ) -> None:
        """With `until_surgery` the endpoint is the response at surgery, so adjuvant drugs are out."""
        self.dossier = dossier
        self.statements = statements(dossier)
        facts = [fact for fact in dossier.facts if not fact.has(*_UNLIKE)]
        facts = [f for f in facts if not (f.is_text and len(f.counts) == 1)]
        facts = [f for f in facts if not f.has("radiation") or f.has("chemo")]
        read = [found for fact in facts if (found := read_treatment(dossier, fact))]
        read = [_without_baseline(treatment, baseline) for treatment in read]
        is_late = {t.fact for t in read if t.fact.has("adjuvant") and not t.fact.has("neoadjuvant")}
        self.late = [t for t in read if until_surgery and t.fact in is_late]
        read = [treatment for treatment in read if treatment not in self.late]
        named = [treatment for treatment in read if not treatment.fact.is_text]
        self.fields = sorted(named if any(t.named_share for t in named) else read, key=_rank)

    def suggest(self) -> Suggestion | None:
        stated = self._from_prose()
        if not self.fields:
            return self._from_response_field(stated) or stated
        main, *others = self.fields
        if (
            main.fact.is_text
            and stated
            and stated.mapping
            and main.drugs - {NO_DRUG} <= _drugs(stated)
        ):
            if NO_DRUG not in main.drugs or any(self.dossier.about("serial")):
                return stated
        parts = [main]
        for other in others:
            if not any(self._restates(other, part) for part in parts):
                parts.append(other)
            elif clash := self._clash(main, other):
                return clash
        found = self._union(parts)
        # "Chemotherapy: no" settles the samples whose regimen is blank.
        flags = [t for t in others if t not in parts and t.drugs <= {NO_DRUG, UNSPECIFIED}]
        if (
            len(parts) == 1
            and flags
            and any(b and not a for a, b in zip(main.cells, flags[0].cells, strict=True))
        ):
            found = structs.replace(
                found, mapping=FirstFilled([t.mapping for t in (main, flags[0])])
            )
        return self._open_codes(main) or self._with_prose(found, parts, stated)

    def read(self, fact: Fact) -> Suggestion | None:
        found = read_treatment(self.dossier, fact, picked=True)
        return found and (self._open_codes(found) or self._union([found]))

    def _union(self, parts: list[Treatment]) -> Suggestion:
        main = parts[0]
        is_sure = main.named_share > 0.5 and main.fact.has("therapy")
        first = tabled(
            COLUMN, main.fact, main.table, "gives the treatment", "high" if is_sure else "medium"
        )
        if len(parts) == 1:
            return first
        options: list[Mapping] = []
        for part in parts:
            mapping: Mapping = part.mapping
            # A field filled only for those who had its drug, such as "second agent".
            if NO_DRUG not in part.drugs and part.fact.filled < main.fact.filled:
                mapping = FirstFilled([mapping, Constant(NO_DRUG)])
            options.append(mapping)
        is_apart = not any(all(row) for row in zip(*(part.cells for part in parts), strict=True))
        mapping = FirstFilled([p.mapping for p in parts]) if is_apart else DrugUnion(options)
        reason = f"The drugs of {' and '.join(part.fact.shown for part in parts)} together."
        evidence = [each for part in parts for each in part.fact.evidence(part.table)[:2]]
        return Suggestion(COLUMN, mapping, "medium", reason, evidence)

    def _covers(self, drugs: Iterable[str], drug: str) -> bool:
        classes_of = self.dossier.vocabulary.drugs.classes_of
        return any(drug == each or drug in classes_of(each) for each in drugs)

    def _restates(self, other: Treatment, main: Treatment) -> bool:
        """Whether `other` describes the same treatment again, and adds none."""
        rows = [(a, b) for a, b in zip(main.cells, other.cells, strict=True) if a and b]
        treated = [(a, b) for a, b in rows if b != {NO_DRUG}]
        if other.drugs <= {UNSPECIFIED, NO_DRUG}:
            # "Chemotherapy: yes" adds nothing if the named drugs tell who had it.
            pairs = Counter((frozenset(a), frozenset(b)) for a, b in rows)
            usual = {a: count for (a, _), count in reversed(pairs.most_common())}
            is_named = sum(a != {NO_DRUG} for a, _ in treated) >= 0.9 * len(treated)
            return is_named and sum(usual.values()) >= 0.9 * len(rows)
        shared = sum(any(self._covers(a, drug) for drug in b) for a, b in treated)
        return bool(rows) and shared >= 0.7 * len(treated)

    def _clash(self, main: Treatment, other: Treatment) -> Suggestion | None:
        """Each source names a drug that the other lacks. An assigned arm outranks what was given."""
        rows = [
            ({*filter(is_named_drug, a)}, {*filter(is_named_drug, b)})
            for a, b in zip(main.cells, other.cells, strict=True)
        ]
        clashing = [row for row, (a, b) in enumerate(rows) if a - b and b - a]
        if main.fact.has("arm") or len(clashing) < max(2, 0.02 * len(rows)):
            return None
        samples = self.dossier.study.samples
        agreed = {samples[row]: join_drugs(drugs) for row, drugs in enumerate(main.cells) if drugs}
        for row in clashing:
            del agreed[samples[row]]
        options = [Option(f"follow {t.fact.shown}", t.mapping) for t in (main, other)]
        options.append(Option("leave those samples out", Listed(agreed, "where both fields agree")))
        asked = (
            f"{main.fact.shown} and {other.fact.shown} name different drugs for "
            f"{counted(len(clashing), 'sample')}; which is right?"
        )
        evidence = [t.fact.evidence([t.fact.cells[clashing[0]]])[0] for t in (main, other)]
        return question(COLUMN, asked, evidence, options)

    def _open_codes(self, field: Treatment) -> Suggestion | None:
        if field.fact.share(field.unsure) < 0.2:
            return None
        code = field.unsure[max(field.unsure, key=field.fact.counts.__getitem__)]
        values = [value for value in field.unsure if value.strip() == code.text]
        options = [
            Option(
                f"{code.text} is {drugs}",
                field.fact.mapping(field.table | dict.fromkeys(values, drugs)),
            )
            for drugs in map(join_drugs, code.alternatives)
        ]
        asked = f"Which drugs does {code.text} stand for in {field.fact.shown}?"
        return question(COLUMN, asked, field.fact.evidence(field.unsure), options)

    def _with_prose(
        self, found: Suggestion, parts: list[Treatment], stated: Suggestion | None
    ) -> Suggestion:
        """Treatment is the arm plus what all patients got."""
        assert found.mapping
        in_fields = set.union(*(part.drugs for part in parts))
        everyone = [s for s in self.statements if s.is_firm and s.is_of_everyone]
        if everyone:
            stated = quoted(COLUMN, join_drugs(everyone[0].drugs), everyone[0].sentence)
        if not stated or not isinstance(stated.mapping, Constant) or NO_DRUG in _drugs(stated):
            return found
        shared = {
            drug for drug in _drugs(stated) - {UNSPECIFIED} if not self._covers(in_fields, drug)
        }
        shared = {d for d in shared if not any(self._covers([d], each) for each in in_fields)}
        evidence = found.evidence + stated.evidence
        mapping: Mapping
        if in_fields <= {UNSPECIFIED, NO_DRUG} and len(parts) == 1:
            table = {
                v: stated.mapping.value if d == UNSPECIFIED else d
                for v, d in parts[0].table.items()
            }
            mapping, how = (
                parts[0].fact.mapping(table),
                "says who was treated, and the text with what",
            )
        elif not shared:
            if in_fields != _drugs(stated) or all(self.dossier.cells(found.mapping, COLUMN)):
                return found
            mapping, how = (
                stated.mapping,
                "names the drugs, and the text gives them to every patient",
            )
        else:
            common = structs.replace(stated.mapping, value=join_drugs(shared))
            mapping, how = (
                DrugUnion([found.mapping, common]),
                "gives the arm, and the text what all got",
            )
            is_part = shared < _drugs(stated) - {UNSPECIFIED} and NO_DRUG not in in_fields
            if not everyone and not is_part:
                options = [Option("the field", found.mapping), Option("the text", stated.mapping)]
                asked = (
                    f"{parts[0].fact.shown} and the text name different drugs; which were given?"
                )
                return question(COLUMN, asked, evidence, [*options, Option("both", mapping)])
        confidence = lowest(found.confidence, "medium")
        options = [Option("the fields alone", found.mapping)]
        return Suggestion(
            COLUMN, mapping, confidence, f"{parts[0].fact.shown} {how}.", evidence, options
        )

    def _from_response_field(self, stated: Suggestion | None) -> Suggestion | None:
        """A field such as "FOLFOX: responder" is named after what its patients got."""
        if stated and stated.mapping:
            return None
        facts = [
            f for f in self.dossier.facts if not f.has("predicted", "prior", "later", "measure")
        ]
        named = [(fact, join_drugs(drugs_in_name(self.dossier, fact))) for fact in facts]
        lexicon = self.dossier.vocabulary["response"]
        named = [
            (f, d)
            for f, d in named
            if d and (f.has("response") or all(map(lexicon.meanings, f.counts)))
        ]
        if len(named) != 1 or named[0][0].has("sensitive", "resistant"):
            return None
        fact, drugs = named[0]
        reason = f"{fact.shown} is the response to these drugs."
        mapping = fact.mapping(dict.fromkeys(fact.counts, drugs))
        return Suggestion(COLUMN, mapping, "medium", reason, fact.evidence())

    def _from_prose(self) -> Suggestion | None:
        firm = [statement for statement in self.statements if statement.is_firm]
        direct = [statement for statement in firm if statement.sentence.is_direct]
        if not (trusted := direct or firm):
            return None
        best = max(trusted, key=lambda s: (sum(map(is_named_drug, s.drugs)), len(s.drugs)))
        drugs = self._refined(best.drugs, firm)
        agreeing = [
            s for s in trusted if all(self._covers(drugs, d) for d in s.drugs - {UNSPECIFIED})
        ]
        fuller = [s for s in firm if not s.has_arms and self._refined(s.drugs, firm) > drugs]
        arms = [
            s for s in firm if s.has_arms and (s in trusted or s.drugs & drugs or NO_DRUG in drugs)
        ]
        if len(agreeing) < len(trusted) or arms:
            return self._ask(arms + trusted)
        if fuller:
            best, drugs = fuller[0], self._refined(fuller[0].drugs, firm)
        named = next((s for s in firm if {*filter(is_named_drug, drugs)} <= s.drugs), best)
        found = quoted(
            COLUMN, join_drugs(drugs), best.sentence if drugs <= best.drugs else named.sentence
        )
        evidence = list(dict.fromkeys([*found.evidence, *(s.sentence.evidence for s in agreeing)]))
        return structs.replace(found, evidence=evidence[:3])

    def _refined(self, drugs: frozenset[str], others: list[Statement]) -> set[str]:
        """With a class replaced by its member, if the text gives just one."""
        named = {drug for statement in others for drug in statement.drugs if is_named_drug(drug)}
        refined = set()
        for drug in drugs:
            members = {each for each in named if self._covers([each], drug)}
            refined |= members & drugs or (members if len(members) == 1 else {drug})
        return refined

    def _ask(self, said: list[Statement]) -> Suggestion:
        first = {join_drugs(self._refined(s.drugs, [s])): s.sentence for s in reversed(said)}
        options = [Option(f"all had {d}", Constant(d, s.text)) for d, s in reversed(first.items())]
        options = [*options[:4], Option("not known for each patient", Constant(UNSPECIFIED))]
        evidence = list(dict.fromkeys(statement.sentence.evidence for statement in said))[:3]
        asked = "The text speaks of several treatments, and no field says who had which; what was given?"
        return question(COLUMN, asked, evidence, options)


def _without_baseline(treatment: Treatment, baseline: Sequence[bool]) -> Treatment:
    """ "Untreated", on just the samples from before treatment, is about the sample."""
    untreated = [drugs == {NO_DRUG} for drugs in treatment.cells]
    if not any(untreated) or untreated != list(baseline):
        return treatment
    return treatment._replace(table={v: d for v, d in treatment.table.items() if d != NO_DRUG})


def _rank(treatment: Treatment) -> tuple[bool, ...]:
    fact = treatment.fact
    return (
        treatment.named_share < 0.5 and not treatment.unsure,
        fact.is_text,
        not fact.has("arm"),
        fact.has("comment") or len(fact.counts) > 40,
        fact.filled * 2 < len(fact.cells),
        fact.has("hormone"),
        bool(fact.doubt),
    )


def _drugs(stated: Suggestion) -> set[str]:
    return {*stated.mapping.value.split("+")} if isinstance(stated.mapping, Constant) else set()
