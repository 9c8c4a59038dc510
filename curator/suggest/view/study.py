"""All that the rules read about one study, each thing worked out once."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from curator.model.columns import BUILT_IN, Variable
from curator.model.curation.suggestion import Evidence, Suggestion
from curator.model.drugs import Mention
from curator.model.mapping import Mapping, apply
from curator.model.study import Study
from curator.suggest.columns.sample_type.materials import Materials
from curator.suggest.view.facts import Fact, field_fact, read_facts
from curator.suggest.view.prose import (
    Sentence,
    abbreviations,
    explanations,
    sentences,
    stated_counts,
    tumour_counts,
)
from curator.suggest.view.values import only
from curator.vocabulary.loading import Vocabulary


class StudyView:
    def __init__(
        self, study: Study, vocabulary: Vocabulary, columns: dict[str, Variable] = BUILT_IN
    ) -> None:
        self.study, self.vocabulary, self.columns = study, vocabulary, columns
        self.size = len(study.samples)
        self.sentences = sentences(study)
        self.decided: dict[str, Suggestion] = {}  # so far; a reader's `needs` are there in time
        self._cells: dict[str, list[str]] = {}
        self._topics: dict[Sentence, list[str]] = {}

    @cached_property
    def facts(self) -> list[Fact]:
        return read_facts(self.study, self.vocabulary["names"], explanations(self.study))

    def whole_field(self, key: str) -> Fact:
        """The fact of a field, even of one that no reader would look at by itself."""
        found = next((f for f in self.facts if f.field.key == key and not f.pattern), None)
        field = self.study.fields[key]
        return found or field_fact(field, self.vocabulary["names"], explanations(self.study))

    def column(self, name: str) -> list[str]:
        """The suggested cells of a column that has been decided; blanks if there are none."""
        if (suggestion := self.decided.get(name)) and name not in self._cells:
            self._cells[name] = self.filled(suggestion)
        return self._cells[name] if suggestion else [""] * self.size

    @cached_property
    def materials(self) -> Materials:
        return Materials(self)

    @cached_property
    def sample_types(self) -> set[str]:
        """The study's sample types. Readers that ask for them must need `sample_type`."""
        return {*self.column("sample_type")}

    @cached_property
    def is_of_people(self) -> bool:
        """Whether any sample may have come straight from a person."""
        if not (self.size and self.is_human) or self.sample_types == {"cell_line"}:
            return False
        is_grown = self.materials.culture or self.materials.is_all_grown
        return "tumour" in self.sample_types or not is_grown

    @cached_property
    def is_clinical(self) -> bool:
        """Whether treatments and outcomes are worth looking for."""
        return self.is_of_people and bool(
            "tumour" in self.sample_types
            or self.materials.has_clinical_data
            or self.tagged("patient", "age", "sex", "stage", "er", "response")
            or self.materials.saying("disease", "donor")
            or any(self.about("patients"))
        )

    @cached_property
    def has_conditions(self) -> bool:
        """Whether the samples differ in a treatment or a time, as those of an experiment do."""
        return any(len(fact.counts) > 1 for fact in self.tagged("therapy", "time"))

    @cached_property
    def has_cancer(self) -> bool:
        # With no text at all, nothing says that it is some other disease.
        is_open = "" in self.sample_types and not self.study.about.summary
        return "tumour" in self.sample_types or "cancer" in self.decided or is_open

    @cached_property
    def is_human(self) -> bool:
        """Whether the samples are human, or at least not known to be of another organism."""
        stated = {value for field in self.study.with_role("organism") for value in field.values}
        organisms = " ".join((stated - {""}) or self.study.about.organisms).lower()
        return not organisms or "homo sapiens" in organisms or "human" in organisms

    @cached_property
    def stated_counts(self) -> list[tuple[int, Evidence]]:
        return stated_counts(self.study)

    @cached_property
    def all_counts(self) -> list[tuple[int, Evidence]]:
        """The stated numbers of patients, followed by those of tumours and controls."""
        return self.stated_counts + tumour_counts(self.study)

    @cached_property
    def cancers(self) -> list[tuple[str, Sentence]]:
        """Each mention of a cancer in the prose, unless cancers come up only in passing."""
        find = self.vocabulary.cancers.find
        found = [(name, sentence) for sentence in self.sentences for name in find(sentence.text)]
        is_aside = all(not s.is_direct and "aside" in self.topics(s) for _, s in found)
        if found and not any(sentence.is_direct for _, sentence in found):
            subjects = self.vocabulary.diseases.find(self.study.about.title)
            is_aside |= bool(subjects) and not any(
                map(self.vocabulary.diseases.is_neoplasm, subjects)
            )
        return [] if is_aside else found

    @cached_property
    def diseases(self) -> list[tuple[str, Sentence]]:
        """Each mention of any disease in the prose."""
        find = self.vocabulary.diseases.find
        return [(name, sentence) for sentence in self.sentences for name in find(sentence.text)]

    @cached_property
    def microbe(self) -> str:
        """The infection that the study is of, if its title names one and no other disease."""
        title, meanings = self.study.about.title, self.vocabulary["microbe"].meanings
        found = meanings(title)
        is_alone = found and all(map(meanings, self.vocabulary.diseases.find(title)))
        return only(found) if is_alone else ""

    @cached_property
    def disease_codes(self) -> dict[str, str]:
        """The disease of each abbreviation that the prose defines as one."""
        find, defined = self.vocabulary.diseases.find, abbreviations(self.study.about.summary)
        return {short: found[-1] for short, spelt in defined.items() if (found := find(spelt))}

    @cached_property
    def cancer_names(self) -> set[str]:
        """The cancers in the prose, and in the first values of fields that might name one."""
        facts = [fact for fact in self.facts if fact.is_text or fact.has("tissue", "disease")]
        text = " ; ".join(value[:200] for fact in facts for value in islice(fact.counts, 5))
        return {*self.vocabulary.cancers.find(text), *(name for name, _ in self.cancers)}

    @cached_property
    def mentions(self) -> dict[Sentence, list[Mention]]:
        """The sentences that name drugs."""
        find = self.vocabulary.drugs.mentions
        return {sentence: found for sentence in self.sentences if (found := find(sentence.text))}

    @cached_property
    def drugs_in_prose(self) -> set[str]:
        return {drug for found in self.mentions.values() for m in found for drug in m.drugs}

    @cached_property
    def laboratory(self) -> Sentence | None:
        """The words that show the samples to be cultures or animals, and not from the clinic."""
        design = [s for s in self.sentences if s.passage not in ("title", "summary")]
        for scope in (design, self.sentences):
            dishes = [s for s in scope if "dish" in self.topics(s)]
            clinics = [s for s in scope if "patients" in self.topics(s) and s not in dishes]
            clinics = [s for s in clinics if s.is_direct or not s.is_general()]
            if any(self.counts_people(sentence) for sentence in dishes):
                return None  # a few lines beside a cohort
            if dishes or clinics:
                return dishes[0] if len(dishes) > len(clinics) else None
        return None

    def counts_people(self, sentence: Sentence) -> bool:
        counts = self.all_counts
        return any(2 * count >= self.size and said.quote in sentence.text for count, said in counts)

    @cached_property
    def is_of_patients(self) -> bool:
        """Whether the design or the fields speak of patients, and not only the summary."""
        said = any(sentence.is_direct for sentence in self.about("patients"))
        clinical = self.tagged(
            "patient", "response", "age", "stage", "survival", "os", "pfs", "rfs"
        )
        said = said or bool(clinical) or any(" responder" in fact.wording for fact in self.facts)
        return said and not self.laboratory

    @cached_property
    def has_other_donors(self) -> bool:
        """Whether fields about a donor are about someone other than the patient."""
        own = self.tagged("age", "sex", without=["donor"])
        return bool(own or any(self.about("transplant")))

    def tagged(self, *tags: str, without: Iterable[str] = ()) -> list[Fact]:
        """The facts whose names have any of `tags`. A prediction is never an observation."""
        unwanted = ("predicted", *without)
        having = (fact for fact in self.facts if not fact.tag_set.isdisjoint(tags))
        return [fact for fact in having if fact.tag_set.isdisjoint(unwanted)]

    def topics(self, sentence: Sentence) -> list[str]:
        if sentence not in self._topics:
            found = " ".join(self.vocabulary["prose"].meanings(sentence.text)).split()
            names_line = "cell_line" in self.vocabulary["material"].meanings(sentence.text)
            self._topics[sentence] = found + ["dish"] * names_line
        return self._topics[sentence]

    def about(self, topic: str) -> Iterator[Sentence]:
        return (sentence for sentence in self.sentences if topic in self.topics(sentence))

    def filled(self, suggestion: Suggestion | None) -> list[str]:
        """The cells that accepting it would give."""
        if suggestion and suggestion.mapping:
            return self.cells(suggestion.mapping, suggestion.column)
        return [""] * self.size

    def cells(self, mapping: Mapping, column: str) -> list[str]:
        return apply(mapping, self.study, column)
