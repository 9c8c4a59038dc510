"""Finding a study's clinical tables among a paper's supplements, by what the files hold."""

import os
import re
import shlex
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from itertools import compress
from pathlib import Path

from curator.files import user_path
from curator.formats.tables.agreement import are_corroborating, are_several_people, checks
from curator.formats.tables.attach import (
    Attached,
    Plan,
    as_part,
    clinical_tables,
    grouped,
    is_namesake,
    plan,
    readings,
)
from curator.formats.tables.identifiers import names_things, words_of
from curator.formats.tables.join import Join, NoMatchError, find_join
from curator.formats.tables.read import Table
from curator.formats.tables.shared_columns import differences
from curator.formats.text import (
    BAD_ZIP,
    LARGEST_DOCUMENT,
    MB,
    MOST_FIELDS,
    files_in,
    is_office_file,
    name_of,
    opened,
    read_whole,
)
from curator.model.collected.attachment import PassedOver
from curator.model.columns import is_missing
from curator.model.errors import InputError
from curator.model.numbers import parse_number
from curator.model.study import Part, Study
from curator.model.text import listed

File = str | os.PathLike[str] | tuple[str, bytes]  # a path, or a name with its content
_Place = tuple[str, ...]  # a file's path, after those of the zip archives that it is in
_Content = tuple[str, bytes, _Place]  # with a file's name and bytes

LARGEST_TABLE = 32 * MB  # unpacked; a larger file is one of measurements
LARGEST_ZIP = 1024 * MB  # unpacked
MOST_FILES = 5_000
_DEEPEST_ZIP = 2
_UNREADABLE = {
    r"pdf": "tables in a PDF are not read; copy the one that you need into a spreadsheet",
    r"doc|rtf": "only Word's .docx is read; save it as that",
    r"tar|tgz|rar|7z|bz2|xz": "only zip archives are opened; unpack it first",
    r"jpe?g|png|gif|tiff?|eps|svg|bmp|mp4|mov|avi|pptx?|cel|idat|bam|rds|rdata|h5\w*": (
        "this kind of file holds no table"
    ),
}
_NOT_CLINICAL = "it has no clinical column, such as age, stage, treatment, response or survival"
_QUANTITIES = re.compile(
    r"\b(age|ageat\w+|os|[a-z]{1,3}fs|[dc]ss|ttp|ttr|bmi|psa)\b|surviv|follow ?up"
    r"|\b(time|days|months|date) (to|of) (death|relapse|recurr|progress|last|diagn)"
)
_CATEGORIES = re.compile(
    r"\b(sex|gender|race|arm|bor|rcb|figo|tnm|ajcc|ecog|dead|died|alive|p?[tn] ?(stage|category))\b"
    r"|\bevent\b|censor|vital|death|mortal|relaps|recurr|progressi|respon|recist|outcome|stag(e|ing)|grad(e|ing)"
    r"|histolog|gleason|diagnos|smok|metasta|severity|ethnic|regimen|chemo(?!kin)|adjuvant|benefit"
    r"|(?<!pre )(?<!on )(?<!post )\b(treatment|therapy|drug)|\b(er|pr|her2?|disease) ?status"
)
_CLINICAL_VALUES = [
    {"m", "f"},
    {"male", "female"},
    {"alive", "dead", "living", "deceased", "died", "dod", "ned", "awd"},
    {"cr", "pr", "sd", "pd", "ne"},
    {"pcr", "rd", "non-pcr"},
    {"wt", "wild type", "wild-type", "mut", "mutant", "mutated"},
    {"mss", "msi", "msi-h", "msi-l"},
    {"r", "nr", "responder", "non-responder", "nonresponder", "sensitive", "resistant"},
]
_OF_GENES = re.compile(
    r"\b(genes?|hugo|symbol|probe|chr|chrom\w*|variant|cdr3|peptide|cell barcode)\b"
)
_ROLES = {"discovery": "discovery|training", "validation": "validation|replication|test(ing)? set"}
_COHORT = re.compile(r"\b(cohort|(data ?)?set|study|series|trial|cent(re|er))\b")
_ACCESSION = re.compile(r"GSE\d+|E-[A-Z]{4}-\d+")
_ROWS_LOOKED_AT = 2_000


@dataclass(frozen=True)
class _Candidate:
    file: int  # its place among the files, since two may have one name
    table: Table
    join: Join
    attached: Attached


def find_tables(
    files: Iterable[File], held: Sequence[Part], *, restricted: bool
) -> tuple[list[Plan], list[PassedOver]]:
    """Plan to attach each clinical table that joins the study, and say why the others are not."""
    passed: list[PassedOver] = []
    clinical, keys, names, places = _sorted_tables(files, passed)
    join = partial(_joined, places=places, restricted=restricted)
    own = [part for part in held if not any(is_namesake(part, name) for name in names)]
    found, misses = join(clinical, Study.of(own))
    found = _without_rivals(found, own, passed)
    # A table may name patients whom only another table ties to the samples.
    for key in [*found, *(join(keys, Study.of(own))[0] if misses else ())]:
        if misses and any(names_things(field.name) for field in key.attached[0].fields):
            keyed = Study.of([*own, key.attached[0]])
            linked, left = join([miss[:2] for miss in misses], keyed, keys=[key])
            # A table that stays in doubt needs the key too, for the command that attaches it.
            before, after = (
                {why for *_, why in side if why.is_doubtful} for side in (misses, left)
            )
            if (linked := _without_rivals(linked, own, passed)) or before != after:
                found += [key] * (key not in found) + linked
                misses = left
    passed += [why for *_, why in misses]
    used = {(one.file, one.table.sheet) for one in found}
    passed += [
        PassedOver(t.source, t.sheet, _NOT_CLINICAL) for n, t in keys if (n, t.sheet) not in used
    ]

    plans, parts, study = [], list(held), Study.of(own)
    # The fullest table goes first, so that its columns get the plain keys.
    for file in dict.fromkeys(one.file for one in sorted(found, key=_size, reverse=True)):
        sheets = {one.table.sheet: one.attached for one in found if one.file == file}
        try:
            made = plan(grouped(sheets, study), parts, restricted=restricted, is_search=True)
        except InputError as error:
            passed.append(PassedOver(error.source, "", error.cause))
            continue
        parts = [p for p in parts if p.name not in made.replaced] + [p for p, _ in made.attached]
        plans.append(made)
    return plans, sorted(passed, key=lambda one: one.file)


def _size(candidate: _Candidate) -> int:
    return len(candidate.attached[0].samples) * len(_clinical_headings(candidate.table))


def _sorted_tables(
    files: Iterable[File], passed: list[PassedOver]
) -> tuple[list[tuple[int, Table]], list[tuple[int, Table]], list[str], list[_Place]]:
    """The clinical tables, those that only tie identifiers, and the files' names and paths."""
    clinical, keys, names, places = [], [], [], []
    for number, (name, data, place) in enumerate(_contents(files, passed)):
        names.append(name)
        places.append(place)
        try:
            tables = clinical_tables(data, name)
        except InputError as error:
            passed.append(_passed_over(name, error))
            continue
        passed += [PassedOver(name, sheet, "the sheet is hidden") for sheet in tables[0].hidden]
        for table in tables:
            ways = [way for way in readings(table) if way.rows and len(way.header) <= MOST_FIELDS]
            if telling := [way for way in ways if _clinical_headings(way)]:
                clinical += [(number, way) for way in telling]
            elif ways and sum(map(names_things, ways[0].header)) > 1:
                keys.append((number, ways[0]))
            else:
                passed.append(PassedOver(name, table.sheet, _NOT_CLINICAL))
    return clinical, keys, names, places


def _passed_over(name: str, error: InputError, sheet: str = "") -> PassedOver:
    return PassedOver(name, sheet, f"line {error.line}: " * bool(error.line) + error.cause)


def _joined(
    tables: list[tuple[int, Table]],
    study: Study,
    places: list[_Place],
    restricted: bool,
    keys: Sequence[_Candidate] = (),
) -> tuple[list[_Candidate], list[tuple[int, Table, PassedOver]]]:
    """The tables that join the study, and the others with the cause. Each is taken one way up."""
    found: dict[tuple[int, str], _Candidate] = {}
    misses: dict[tuple[int, str], tuple[int, Table, PassedOver]] = {}
    for file, table in tables:
        if (place := (file, table.sheet)) in found:
            continue
        try:
            own, join = _clinical_join(table, study)
            found[place] = _Candidate(
                file, own, join, as_part(own, join, study, "keep what agrees")
            )
        except InputError as error:
            why = _passed_over(table.source, error, table.sheet)
            misses.setdefault(place, (file, table, why))
    kept = dict(found)
    for place, one in found.items():
        if not one.join.is_proven and (doubt := _doubt(one, found.values(), keys, study)):
            *archives, path = places[one.file]
            command = _command(one, study, path, restricted)
            first = f"unpack {' and then '.join(archives)} here, and " * bool(archives)
            way_out = f"if it is not, {first}attach it by itself: `{command}`"
            if all(one.table is not table for _, table in tables):  # it is one cohort of several
                way_out = "if it is not, save the study's own rows by themselves, and attach those"
            cause = f"{doubt}, so it may be another cohort's; {way_out}"
            why = PassedOver(one.table.source, one.table.sheet, cause, is_doubtful=True)
            misses[place] = one.file, one.table, why
            del kept[place]
    return list(kept.values()), [miss for place, miss in misses.items() if place not in kept]


def _command(one: _Candidate, study: Study, path: str, restricted: bool) -> str:
    """The command that attaches a table by the curator's own choice."""
    table, join = one.table, one.join
    words = ["curator", "attach", study.accession, path, *["--public"] * (not restricted)]
    words += ["--sheet", table.sheet] * bool(table.sheet)
    return shlex.join([*words, "--on", table.heading(join.column), "--to", join.field])


def _clinical_join(table: Table, study: Study) -> tuple[Table, Join]:
    """The table, or the one cohort in it that is the study's, with its join."""
    try:
        join = find_join(table, study)
        named = _studies_of_rows(table, join)
        is_mixed = not join.is_proven and len(named) > 1 and not named <= _own_accessions(study)
        if is_mixed or are_several_people(table, join.rows.values()):
            cause = "it has the same numbers for different people; attach only the study's own rows"
            raise NoMatchError(table.source, cause)
    except NoMatchError:
        if len(own := list(_own_cohorts(table, study))) != 1:
            raise
        table, join = own[0]
    is_long = len(join.samples) > 2 * join.matches
    if is_long and any(_OF_GENES.search(_words(heading)) for heading in table.header):
        raise NoMatchError(table.source, "its rows are about genes or variants, not patients")
    return table, join


def _own_cohorts(table: Table, study: Study) -> Iterator[tuple[Table, Join]]:
    """The study's own cohorts in a table whose cohorts each start their numbering anew."""
    columns = map(table.column, _cohort_columns(table))
    cells = next((cells for cells in columns if 1 < len(set(cells)) < 20), [])
    for name in dict.fromkeys(cells):
        is_own = [cell == name for cell in cells]
        rows, lines = list(compress(table.rows, is_own)), list(compress(table.lines, is_own))
        with suppress(InputError):
            join = find_join(cohort := replace(table, rows=rows, lines=lines), study)
            if join.is_confirmed or study.accession in _ACCESSION.findall(name):
                yield cohort, join


def _cohort_columns(table: Table) -> list[int]:
    return [at for at, heading in enumerate(table.header) if _COHORT.search(_words(heading))]


def _own_accessions(study: Study) -> set[str]:
    return {study.accession, *(relation.accession for relation in study.about.relations)}


def _studies_of_rows(table: Table, join: Join) -> set[str]:
    """The accessions that the joined rows give as their cohort."""
    cells = {table.rows[row][at] for at in _cohort_columns(table) for row in join.samples}
    return set(_ACCESSION.findall(" ".join(cells)))


def _doubt(
    one: _Candidate, found: Collection[_Candidate], keys: Sequence[_Candidate], study: Study
) -> str:
    """Why a join by a plain numbering, which any cohort may have, is not taken; "" if it is."""
    table, join = one.table, one.join
    # A file's sheets may share out the study's patients between them.
    sheets = (other.attached for other in found if other.file == one.file)
    shares = [sample for part, how in sheets if not how.unmatched_rows for sample in part.samples]
    is_share = not one.attached[1].unmatched_rows and sorted(shares) == sorted(study.samples)
    if join.is_partial and not is_share:
        return "its numbering only partly matches the study's"
    if differing := [str(check.agreement) for check in join.checks if check.is_at_odds]:
        return listed(differing)
    own = _own_accessions(study)
    titles = [table.source, table.sheet, *table.notes[:1], *map(" ".join, table.above)]
    named = {*_ACCESSION.findall(" ".join(titles)), *_studies_of_rows(table, join)}
    if named and named.isdisjoint(own):
        return f"its title names {min(named)}"
    # A paper numbers a cohort once, so a proven table vouches for another of the same patients.
    vouched = (other.attached[0].samples for other in (*found, *keys) if other.join.is_proven)
    is_vouched = not one.attached[1].unmatched_rows and one.attached[0].samples in vouched
    if (named and named <= own) or are_corroborating(join.checks) or is_vouched:
        return ""
    return "only a plain numbering ties it to the study"


def _without_rivals(
    found: list[_Candidate], own: list[Part], passed: list[PassedOver]
) -> list[_Candidate]:
    """Leave out each table that no value confirms, if another has its names for other people."""
    kept = []
    for one in found:
        others = () if one.join.is_confirmed else (other for other in found if other is not one)
        if rival := next((other.table for other in others if _gives_way(one, other, own)), None):
            where = f"{rival.source} {rival.sheet}".strip()
            cause = (
                f"{where} has the same numbers for other patients; attach the right one by itself"
            )
            passed.append(PassedOver(one.table.source, one.table.sheet, cause))
        else:
            kept.append(one)
    return kept


def _gives_way(one: _Candidate, other: _Candidate, own: list[Part]) -> bool:
    """Whether two tables are of different people, and `one` does not fit the study better."""
    (ours, how), (theirs, their_how) = one.attached, other.attached
    misfit, their_misfit = (
        len(h.unmatched_rows) + len(h.unmatched_samples) for h in (how, their_how)
    )
    shared = len(set(ours.samples) & set(theirs.samples))
    if not shared or (not other.join.is_confirmed and misfit == 0 < their_misfit):
        return False
    roles = {_role(one.table), _role(other.table)}
    compared = checks(one.table, Study.of([*own, theirs]), one.join.samples, one.join.column)
    if roles == {"discovery", "validation"} or any(check.refutes for check in compared):
        return True
    # Under names of the study's own, outcomes that differ may only be a later follow-up.
    clinical = _clinical_headings(one.table) if one.join.is_plain else []
    differing = Counter(d.heading for d in differences(theirs, ours) if d.is_contradiction)
    return any(differing[heading] > max(1, shared / 4) for heading in clinical)


def _role(table: Table) -> str:
    """The one cohort of its paper that a table's sheet or title says it is of, if any."""
    titles = " ".join([table.sheet, *table.notes[:1]])
    roles = [role for role, words in _ROLES.items() if re.search(words, titles, re.I)]
    return roles[0] if len(roles) == 1 else ""


def _clinical_headings(table: Table) -> list[str]:
    """The headings of the columns that describe patients, by their names or their values."""
    rows = table.rows[:_ROWS_LOOKED_AT]
    return [
        heading
        for place, heading in enumerate(table.header)
        if not names_things(heading) and _is_clinical(heading, {row[place] for row in rows})
    ]


def _is_clinical(heading: str, cells: set[str]) -> bool:
    """A gene set's score may be called "response" too, but is negative or has many decimals."""
    values = {cell.lower() for cell in cells if not is_missing(cell)}
    if len(values) > 1 and any(values <= usual for usual in _CLINICAL_VALUES):
        return True
    words = _words(heading)
    if not values or not (
        _QUANTITIES.search(words) or _CATEGORIES.search(words) or "pCR" in heading
    ):
        return False
    numbers = [number for value in values if (number := parse_number(value)) is not None]
    if _QUANTITIES.search(words):
        return sum(number < 0 for number in numbers) <= 1 + len(numbers) // 20
    return 2 * sum(not number.is_integer() for number in numbers) <= len(values)


def _words(heading: str) -> str:
    return " ".join(words_of(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", heading)))


def is_collection(path: Path) -> bool:
    """Whether a path is a folder or a zip archive, rather than one table or workbook."""
    with suppress(OSError, *BAD_ZIP):
        if path.is_file() and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                return not is_office_file(archive) and not path.suffix.lower().startswith(".xls")
    return path.is_dir() or path.suffix.lower() == ".zip"


def _contents(files: Iterable[File], passed: list[PassedOver]) -> Iterator[_Content]:
    """Each file that may hold a table, also in folders and zip archives."""
    for file in files:
        if isinstance(file, tuple):
            yield from _unpacked(file[0], file[1], (file[0],), passed)
            continue
        path = user_path(file)
        paths = files_in(path) if path.is_dir() else [path]
        if len(paths) > MOST_FILES:
            raise InputError(str(file), f"it holds more than the limit of {MOST_FILES:,} files")
        for path in paths:
            name = name_of(path)
            yield from _unpacked(name, path, (str(path.with_name(name)),), passed)


def _unpacked(
    name: str, content: Path | bytes, place: _Place, passed: list[PassedOver]
) -> Iterator[_Content]:
    try:
        if not _is_worth_reading(name, passed):
            return
        with opened(content, name) as stream:
            is_zip = stream.head.startswith(b"PK")
            data = b"" if is_zip else read_whole(stream, name, LARGEST_TABLE)
        if not is_zip:
            yield name, data, place
            return
        with zipfile.ZipFile(content if isinstance(content, Path) else BytesIO(content)) as archive:
            if not is_office_file(archive):
                yield from _members(archive, name, place, passed)
                return
        with opened(content, name) as stream:
            data = read_whole(stream, name)
        yield name, data, place
    except InputError as error:
        passed.append(_passed_over(name, error))
    except (OSError, *BAD_ZIP) as error:
        passed.append(PassedOver(name, "", f"its zip data is damaged or cut off ({error})"))


def _members(
    archive: zipfile.ZipFile, source: str, place: _Place, passed: list[PassedOver]
) -> Iterator[_Content]:
    """The files in a zip archive. They are read in memory, so their paths do not matter."""
    hidden = re.compile(r"(^|/)(\.[^./]|__MACOSX|~\$)|/$")
    members = [member for member in archive.infolist() if not hidden.search(member.filename)]
    most = LARGEST_DOCUMENT if len(place) > 1 else LARGEST_ZIP
    if len(members) > MOST_FILES or sum(member.file_size for member in members) > most:
        cause = f"it holds more than the limit of {MOST_FILES:,} files or {most // MB:,} MB"
        raise InputError(source, f"{cause}; unpack it and attach the tables")
    if len(place) > _DEEPEST_ZIP:
        raise InputError(source, "it is packed inside two other archives; unpack those first")
    for member in members:
        name = re.split(r"[/\\]", member.filename)[-1]
        if not _is_worth_reading(name, passed):
            continue
        try:
            with archive.open(member) as file:
                data = read_whole(file, name)
        except InputError as error:
            passed.append(_passed_over(name, error))
        except (OSError, *BAD_ZIP) as error:
            passed.append(PassedOver(name, "", f"it cannot be unpacked from {source} ({error})"))
        else:
            yield from _unpacked(name, data, (*place, member.filename), passed)


def _is_worth_reading(name: str, passed: list[PassedOver]) -> bool:
    for endings, reason in _UNREADABLE.items():
        if re.search(rf"\.({endings})(\.gz)?$", name, re.I):
            passed.append(PassedOver(name, "", reason))
            return False
    return True
