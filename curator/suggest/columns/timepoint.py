"""When each sample was taken: before, during or after a treatment of the person."""

import re
from collections.abc import Iterator
from itertools import chain, compress, pairwise

from msgspec import structs

from curator.model.mapping import Switch
from curator.suggest.building import by_keywords, passed_over, quoted, tabled
from curator.suggest.candidate import Candidate, Doubt, Finding, Reader
from curator.suggest.columns.some_samples import only_for
from curator.suggest.view.facts import Fact
from curator.suggest.view.prose import Sentence
from curator.suggest.view.study import StudyView
from curator.suggest.view.values import code
from curator.suggest.view.values import only as one_of
from curator.vocabulary.lexicon import Hit, Words, words

COLUMN = "timepoint"
_ELAPSED = re.compile(
    r"(?<![a-z])c([2-9])[ _]?d\d|(?<![a-z\d])t(0)\b"
    r"|(?<![a-z])(?:day|week|wk|month|year|cycle|d|w|m)[ _+-]?(\d{1,4})(?![\d.])"
    r"|(?<![\d.-])(?![1-9]\d*[ _](?:day|week|wk|month)[ _]\d)"  # as in "patient 3 week 0"
    r"(\d{1,4})[ _-]?(?:(?:day|week|wk|month|mo|year|yr|hour|hr)s?|[dhmw])(?![a-z\d])",
    re.IGNORECASE,
)
_NEGATIVE = re.compile(r"(?i)(?:day|week|wk|month|d|w)[ _]-\d+")
_DAY = re.compile(r"(?i)d(?:ay)?[ _]?(-?)(\d{1,4})")
_DOSE = r"(?:cycle|course|dose|infusion|injection)"
_BEFORE_A_LATER_DOSE = re.compile(
    rf"\b(?:pre|before|prior to) (?:the )?(?:(?:{_DOSE}|c) (?:[2-9]|\d\d)\b(?! ?(?:h|min|day|week))"
    rf"|(?:second|third|fourth|last|\d+ (?:nd|rd|th)) (?:\w+ )?{_DOSE})"
    r"|^(?=.*\bpre(?: ?dose| infusion|$))(?=.*\b(?:(?:cycle|c|week|wk|w) (?!1\b)|month )[1-9])"
    r"|^(?=.*\bpre ?dose)(?=.*\b(?:day|d) (?!1\b)[1-9])"
)
_IN_NAME = re.compile(
    r"(?:(?<![a-z])|(?<=[a-z])(?=pre|post))(pre|post|on|before|after)(?:$|[_,.)]|\s*\d|-\d)",
    re.IGNORECASE,
)
_ALSO_LATER = re.compile(
    r"\b(?:and|or|then) (?:(?!stored|frozen|kept)\S+ ){0,3}(?:after|during|at|post|on)\b"
    r"|\bbaseline(?: \(\w+\))?(?: and surgery|(?:,| and) (?:\d|day|week|month))"
    r"|\b(?:post|mid)-[A-Z]"
)
_THEN = re.compile(
    r"(?i)\b(?:before|prior to|pre|baseline)\b(?:\S* ){1,4}(?:and|or) (?:\S+ ){0,3}?"
    r"(during|on(?=[ -]t)|after(?! \S+ (?:day|week|month)s? of)|post)\b"
)
_UNTREATED = re.compile(r"(?i)(?:untreated|none|no|na[iï]ve|surgery (?:alone|only)|upfront)\b")
_NEVER = frozenset(("no", "not", "none", "without", "never", "neither", "nor", "excluded"))
_STEM = re.compile(r"\D*\d+")
_VISIT = re.compile(r"(?i)(?:(?![cdh])[a-z]|tp|visit|time ?(?:point)?)?[ _]?(\d+)")
_LAST = re.compile(r"(?i)follow.?up|fu|t?end|eos|final|treated")
_AT_SURGERY = re.compile(r"(?i)(?:at )?(?:surgery|resection|surgical (?:specimen|resection))")
_SECOND_CLOCK = {
    "pre": re.compile(
        r"(?i)(?:pre|before|prior to)[-_ ]?(?:surg|op(?:erat|\b))|\bw(?:eek|k)? ?1\b"
    ),
    "on": re.compile(r"(?i)^(?:follow.?up|fu)[-_ ]?w"),
}
_START = re.compile(r" (?:d|day|w|wk|week) 0 | 0 (?:w|wk|weeks?|months?) ")
_UNLIKE = (
    *("unlike", "age", "date", "os", "rfs", "dfs", "pfs", "efs", "dmfs", "survival", "followup"),
    *("relapse", "death", "response", "measure", "stage", "comment", "predicted", "event"),
)
_OF_SAMPLES = ("therapy", "sample", "tissue", "group", "status")
_FEW_TIMES, _MOST_TIMES, _LONGEST_VALUE, _WORDS_OF_A_LABEL, _ENOUGH = 8, 15, 200, 4, 0.2
_HOURS = frozenset(("h", "hr", "hrs", "hour", "hours"))
_RELATIVE = {"before": "pre", "prior": "pre", "pre": "pre", "after": "post", "post": "post"}
_OTHER_EVENT = "other event"
_OUTCOMES = frozenset(("survival", "relapse", "recurrence", "outcome", "predict", "response"))
_WORDS_TO_TREATMENT = 4  # as in "before any neoadjuvant systemic therapy"


def candidates(view: StudyView, only: Fact | None) -> Iterator[Finding | None]:
    if only:
        yield _from_field(view, only, is_when=True)
    elif view.is_clinical:
        facts = [fact for fact in view.facts if fact.doubt <= 2 and not _is_unlike(fact)]
        facts.sort(key=lambda fact: (not _is_about_when(fact), fact.is_text))
        is_read = False
        for fact in facts:
            is_when = _is_about_when(fact) or _counts_from_zero(view, fact)
            found = _from_field(view, fact, is_when) or _from_treatment(view, fact)
            if found and (
                _is_treated(view)
                or (" post " in fact.wording and not _names_an_event(view))
                or _names_treatment(view, fact.wording)
            ):
                is_read = True
                yield _only_for_treated(view, found, ("cell_line",))
            elif found or fact.has("visit"):
                why = "The record names no treatment that its times are before or after."
                unread = "Its values do not say whether the treatment had begun."
                yield passed_over(COLUMN, "timepoint.field", fact, why if found else unread)
        if not is_read:
            yield _from_prose(view) or _from_surgery(view)


def _is_unlike(fact: Fact) -> bool:
    """A name such as "collection before/after RAI" is about when, whatever else it has."""
    return fact.has(*_UNLIKE) and not (fact.has("visit") and fact.has("sample"))


def _is_about_when(fact: Fact) -> bool:
    is_time = fact.has("time", "days", "weeks") or "month" in fact.name.lower()  # M is a stage
    is_time &= not fact.unknown and len(fact.counts) <= _FEW_TIMES
    is_time &= not fact.has("therapy", "progression", "metastasis", "origin", "disease")
    return fact.has("visit") or is_time


def _counts_from_zero(view: StudyView, fact: Fact) -> bool:
    """Whether some samples are of day or week 0, as in "weeks on treatment: 0" or "P1 day 0"."""
    if fact.is_text:
        is_trial = view.drugs_in_prose and view.is_of_patients
        return bool(_START.search(fact.wording) and (is_trial or _later(view)))
    if not 1 < len(fact.counts) <= _MOST_TIMES or fact.has("prior"):
        return False
    if fact.has("time", "days", "weeks", "months"):
        is_zero = "0" in fact.counts or "pre" in map(_elapsed, fact.counts)
        return is_zero and len(fact.counts) <= _FEW_TIMES and _names_treatment(view, fact.name)
    return fact.has(*_OF_SAMPLES) and bool(_START.search(fact.wording))


def _is_treated(view: StudyView) -> bool:
    """Whether the study has a treatment. If not, "baseline" only starts an observation."""
    if "tumour" in view.sample_types or view.tagged("therapy", "response"):
        return True
    if "event" in _topics(view, view.study.about.title):  # such as a challenge or an infection
        return any(each.is_direct for each in chain(_about(view, "treatment"), view.mentions))
    is_given = any(each.is_direct or not each.is_general() for each in _about(view, "treatment"))
    return not view.sentences or is_given or bool(view.drugs_in_prose)


def _names_an_event(view: StudyView) -> bool:
    """Whether the samples' names speak of something that is no treatment, such as an exposure."""
    names = (fact.glimpse for fact in view.facts if fact.field.role == "title")
    return "event" in _topics(view, " ; ".join(chain(*names)))


def _about(view: StudyView, topic: str) -> Iterator[Sentence]:
    return (sentence for sentence in view.sentences if topic in _topics(view, sentence.text))


def _topics(view: StudyView, text: str) -> list[str]:
    return " ".join(view.vocabulary["sampling"].meanings(text)).split()


def _names_treatment(view: StudyView, text: str) -> bool:
    return "treatment" in _topics(view, text) or bool(view.vocabulary.drugs.mentions(text))


def _from_field(view: StudyView, fact: Fact, is_when: bool) -> Candidate | None:
    lexicon = view.vocabulary["timepoint"]
    if len(fact.counts) > _MOST_TIMES and not (fact.is_text or fact.has("id")):
        return None
    glimpse = " ; ".join(fact.said(value)[:_LONGEST_VALUE] for value in fact.glimpse)
    if not (is_when or lexicon.meanings(glimpse) or "post" in glimpse.lower()):
        return None
    firm: dict[str, str] = {}
    loose: dict[str, str] = {}
    keywords: dict[str, list[str]] = {"pre": [], "on": [], "post": []}
    for value in fact.counts:
        said = words(text := _explained(view, fact.said(value)) if is_when else fact.said(value))
        hits = _times(view, said) if len(text) < _LONGEST_VALUE else []
        if any(hit.meaning == _OTHER_EVENT for hit in hits):
            if is_when or _elapsed(text):
                return None  # so its "baseline" is not that of a treatment either
            hits = [hit for hit in hits if hit.meaning != _OTHER_EVENT]
        for meaning, start, end in hits:
            keywords[meaning.split()[0]].append(" ".join(said[start:end]))
        meanings = [hit.meaning for hit in hits]
        is_visit = is_when and hits and not (fact.is_text or _NEGATIVE.search(text))
        if is_visit and _BEFORE_A_LATER_DOSE.search(" ".join(said)):
            loose[value] = "on"
        elif sure := [meaning for meaning in meanings if meaning in keywords]:
            firm |= {value: when} if (when := one_of(sure)) else {}
        elif when := _loosely(fact, text, meanings, is_when):
            loose[value] = when
    if {*firm.values(), *loose.values()} == {"pre"}:  # "2 weeks" beside "baseline"
        loose = {value: when for value in fact.counts if (when := _elapsed(value))} | loose
    if is_when and "pre" in (loose | firm).values() and "tumour" in view.sample_types:
        loose |= dict.fromkeys(filter(_AT_SURGERY.fullmatch, fact.counts), "post")
    if later := _later(view) if firm or loose or fact.has("visit") else "":
        loose = _in_order(fact, loose | firm, later) | loose
    if "on" in loose.values():
        loose |= {"0": "pre"} if "0" in fact.counts else {}
        loose |= _around_day_zero(fact) if is_when else {}
        if _is_over_at_once(view, later):
            loose = {value: "post" if when == "on" else when for value, when in loose.items()}
    table = _on_one_clock(loose | firm)
    # "Pre" and "after" alone count where the field is about time, or has the two sides.
    has_sides = "pre" in table.values() and len({*table.values()}) > 1
    if not (is_when or has_sides or (firm and not fact.is_text)):
        table = firm
    is_paragraph = fact.is_text and len(fact.counts) == 1 and "pre" not in table.values()
    # Hours with no baseline, such as "24 h" and "48 h", are the times of a dish.
    is_dish = {*table.values()} == {"on"} and not _HOURS.isdisjoint(fact.wording.split())
    is_flare = not (has_sides or view.has_cancer) and "remission" in fact.value_words
    if fact.share(table) < _ENOUGH or is_paragraph or is_dish or is_flare:
        return None
    found = tabled(COLUMN, "timepoint.field", fact, table, "says when each sample was taken")
    if fact.is_text:  # names that give no time are no wordings to be taught
        found = structs.replace(found, unread=[], doubts=found.doubts[:1])
    if table.keys() != firm.keys():
        found = found.doubted(Doubt("Its times are taken to count from the start of treatment."))
    is_constant = len({table.get(value) for value in {*fact.cells}}) == 1
    mapping = by_keywords(fact, table, keywords.values())
    return structs.replace(found, mapping=mapping, rank=int(is_constant))


def _around_day_zero(fact: Fact) -> dict[str, str]:
    """Day 1 follows a day 0, and the dash of "D-5" is a minus sign if other days have none."""
    days = {value: found for value in fact.counts if (found := _DAY.fullmatch(value))}
    plain = {int(found[2]) for found in days.values() if not found[1]}
    table = {value: "on" for value, found in days.items() if int(found[2]) == 1 and 0 in plain}
    return table | {value: "pre" for value, found in days.items() if found[1] and plain}


def _on_one_clock(table: dict[str, str]) -> dict[str, str]:
    """Leave out "pre-surgery" beside "baseline", and "follow-up week 4" beside "week 4"."""
    for side, marker in _SECOND_CLOCK.items():
        alike = {value for value, when in table.items() if when == side}
        marked = {*filter(marker.search, alike)}
        table = {v: when for v, when in table.items() if v not in marked or marked == alike}
    return table


def _explained(view: StudyView, value: str) -> str:
    """A code with the words that the text gives it, as in "before treatment (T0)"."""
    if len(words(value)) > 2 or value.isdigit():
        return value
    name = re.escape(value)
    gloss = rf"(?i)(?:\b(?!and )[\w-]+ ){{1,4}}\({name}\)|\b{name} ?[(=][^(),;.]+"
    return next((found[0] for s in view.sentences if (found := re.search(gloss, s.text))), value)


def _times(view: StudyView, said: Words) -> list[Hit]:
    """The phrases that say when. "Post" is sure before a treatment, and void before "infection"."""
    hits = []
    for hit in view.vocabulary["timepoint"].scan(said):
        word, follows = said[hit.start], said[hit.end : hit.end + _WORDS_TO_TREATMENT]
        if " " not in hit.meaning or word not in _RELATIVE:
            hits.append(hit)
        elif "event" in _topics(view, " ".join(follows[:2])):
            hits.append(hit._replace(meaning=_OTHER_EVENT))
        else:
            is_prefix = word in ("pre", "post") and "anti" not in follows[:1]
            # "Prior chemotherapy" and "pre-treated" tell a patient's history.
            is_past = (word == "prior" and "to" not in follows[:1]) or "treated" in follows[:1]
            treatment = " ".join(follows[:1] if is_prefix else follows)
            is_sure = not is_past and _names_treatment(view, treatment)
            hits.append(hit._replace(meaning=_RELATIVE[word]) if is_sure else hit)
    return hits


def _later(view: StudyView) -> str:
    """When the later samples were taken, if the text says "before and after" or the like."""
    found = (each[1].lower() for s in view.sentences if (each := _THEN.search(s.text)))
    return one_of([_RELATIVE.get(word, "on") for word in found])


def _is_over_at_once(view: StudyView, later: str) -> bool:
    """Whether the treatment is a vaccination or an operation, which no later sample is during."""
    is_titled = "once" in _topics(view, view.study.about.title) and not view.has_cancer
    is_once = is_titled or (later == "post" and any(_about(view, "once")))
    return is_once and not view.drugs_in_prose


def _in_order(fact: Fact, known: dict[str, str], later: str) -> dict[str, str]:
    """Times that only their order gives: "V2" follows "V1", and "P1 DP2" follows "P1 baseline"."""
    first = [value for value, when in known.items() if when == "pre"]
    if fact.is_text:
        stems = {value: stem[0] for value in fact.counts if (stem := _STEM.match(value))}
        begun = {stems[value] for value in first if value in stems}
        shapes = (alike for alike in fact.shapes if not begun.isdisjoint(map(stems.get, alike)))
        return dict.fromkeys(chain(*shapes), later)
    visits = {value: int(found[1]) for value in fact.counts if (found := _VISIT.fullmatch(value))}
    if not known and len(visits) == len(fact.counts) > 1 and min(visits.values()) <= 1:
        first = [min(visits, key=visits.__getitem__)]
    following = [*visits, *filter(_LAST.fullmatch, fact.counts)] if first else []
    return dict.fromkeys(following, later) | dict.fromkeys(first, "pre")


def _loosely(fact: Fact, text: str, meanings: list[str], is_when: bool) -> str:
    said = words(text)
    is_label = fact.has(*_OF_SAMPLES) and len(said) <= _WORDS_OF_A_LABEL
    # As "Patient 3 PRE" and "12_BL".
    is_label |= fact.is_text and len(said) > 1 and said[-2].isdigit() and said[-1].isalpha()
    # As "pre RNA" beside "post RNA".
    is_label |= fact.is_text and any(
        word in ("pre", "post") and all(f" {w} {after} " in fact.wording for w in ("pre", "post"))
        for word, after in pairwise(said)
    )
    side = one_of([meaning.split()[0] for meaning in meanings])
    if side and (is_when or (is_label and "untreated" not in said)):
        return side
    if is_when:
        is_count = code(text).isdigit() and fact.has("days", "weeks", "months")
        return _elapsed(
            f"week {code(text)}" if is_count and "0" in map(code, fact.counts) else text
        )
    if (fact.is_text or fact.has("id")) and (marked := _IN_NAME.search(text)):
        return _RELATIVE.get(marked[1].lower(), "on")
    return ""


def _elapsed(text: str) -> str:
    """Day 1 and cycle 1 may be before the first dose or after it."""
    if _NEGATIVE.fullmatch(text):
        return "pre"
    for found in _ELAPSED.finditer(text):
        count = int(found[found.lastindex or 0])
        if count != 1 or re.search("(?i)[whmr]", found[0]):
            return "on" if count else "pre"
    return ""


def _from_treatment(view: StudyView, fact: Fact) -> Candidate | None:
    """Where people were sampled before and after a treatment, the untreated samples came before."""
    if not fact.has("therapy") or len(fact.counts) < 2:
        return None
    untreated = [value for value in fact.counts if words(value) == ("untreated",)]
    if not (untreated and (later := _later(view))):
        return None
    sentence = next(each for each in view.sentences if _THEN.search(each.text))
    table = dict.fromkeys(fact.counts, later) | {untreated[0]: "pre"}
    found = tabled(COLUMN, "timepoint.untreated", fact, table, "says which samples were treated")
    doubt = Doubt("The untreated samples are taken to be those from before the treatment.")
    return structs.replace(found, evidence=[*found.evidence, sentence.evidence]).doubted(doubt)


def _from_prose(view: StudyView) -> Candidate | None:
    """All samples are from before treatment, if the text says so and gives them no other time."""
    sides = {sentence: _sides(view, sentence) for sentence in _about(view, "sample")}
    stating = [each for each, said in sides.items() if "pre" in said and " may " not in each.text]
    # A summary's "after treatment" is usually background.
    is_mixed = any(said - {"pre"} for s, said in sides.items() if s.is_direct or s in stating)
    if not stating or is_mixed or any(_ALSO_LATER.search(sentence.text) for sentence in stating):
        return None
    if any(view.about("serial")) or not _is_treated(view):
        return None
    if not any(each.is_direct for each in stating) and _are_repeated(view):
        return None
    found = quoted(COLUMN, "timepoint.text_pre", "pre", min(stating, key=lambda s: not s.is_direct))
    # Normal samples beside tumours may be the patients' own; in other diseases they are controls.
    untreated = ("cell_line",) if "tumour" in view.sample_types else ("cell_line", "normal")
    return _only_for_treated(view, found, untreated)


def _are_repeated(view: StudyView) -> bool:
    """Whether the design counts far fewer patients than there are samples."""
    counts = [count for count, said in view.stated_counts if said.passage == "design"]
    return bool(counts) and 2 * sum(counts) <= view.size


def _from_surgery(view: StudyView) -> Candidate | None:
    """Tumours that were resected after neoadjuvant treatment, if no other sample is spoken of."""
    resected = next((each for each in _about(view, "resected") if each.is_direct), None)
    given = [s for s in _about(view, "neoadjuvant") if _NEVER.isdisjoint(words(s.text))]
    if not (resected and given) or "predict" in resected.text:
        return None
    is_other = any(each.is_direct for each in [*_about(view, "unresected"), *view.about("serial")])
    if is_other or any(_sides(view, each) - {"post"} for each in view.sentences):
        return None
    found = quoted(COLUMN, "timepoint.text_post", "post", resected)
    found = structs.replace(found, evidence=[*found.evidence, given[0].evidence])
    for fact in view.tagged("therapy"):
        is_treated = [bool(cell) and not _UNTREATED.match(cell) for cell in fact.cells]
        if found.mapping and not all(is_treated):
            cases = dict.fromkeys(compress(fact.field.cells(), is_treated), found.mapping)
            found = structs.replace(found, mapping=Switch(fact.field.key, cases))
    return _only_for_treated(view, found, ("cell_line",))


def _only_for_treated(
    view: StudyView, found: Candidate, untreated: tuple[str, ...]
) -> Candidate | None:
    kept = [kind not in untreated for kind in view.column("sample_type")]
    if not (found.mapping and any(kept)) or all(kept):
        return found
    mapping = only_for(view, COLUMN, found.mapping, kept)
    return structs.replace(found, mapping=mapping) if any(view.cells(mapping, COLUMN)) else None


def _sides(view: StudyView, sentence: Sentence) -> set[str]:
    """The time points that a sentence gives its samples."""
    said, sides = words(sentence.text), set()
    for meaning, start, end in _times(view, said):
        # "After chemotherapy" may tell when the response was judged.
        is_of_outcome = meaning.startswith("post") and not _OUTCOMES.isdisjoint(said[:start])
        # "Baseline expression" is a level, and no time.
        is_dated = said[start - 1] == "at" or "sample" in _topics(view, " ".join(said[end:][:2]))
        is_figure = said[start] == "baseline" and not is_dated
        if " " not in meaning and not (is_of_outcome or is_figure):
            sides.add(meaning)
    return sides


READER = Reader((COLUMN,), candidates, needs=("sample_type",))
