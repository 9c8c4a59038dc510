"""The record of how a clinical table was joined to a study's samples."""

from collections import Counter

from msgspec import Struct

from curator.model.text import counted, listed


class Unmatched(Struct, frozen=True):
    """A row of the table that was joined to no sample."""

    line: int
    identifier: str
    reason: str


class Agreement(Struct, frozen=True):
    """A value that both the table and the study have, such as age, compared over joined rows."""

    column: str
    field: str
    agreed: int
    compared: int

    def __str__(self) -> str:
        return f"{self.column} agrees in {self.agreed:,} of {counted(self.compared, 'row')}"


class Attachment(Struct, frozen=True):
    """How one table, or several sheets with the same columns, were joined."""

    name: str  # of the part that holds the table's fields
    column: str  # the table's column of identifiers
    field: str  # the study's field that has the same identifiers
    rows: int  # that matched
    samples: int  # that they annotate
    fields: list[str]
    unmatched_rows: list[Unmatched]
    unmatched_samples: list[str]
    ambiguous: list[str]  # columns with numbers left unread, since 1,200 could be 1200 or 1.2
    restricted: bool = False
    sheets_left_out: list[str] = []  # each with the cause; told once for a workbook
    file: str = ""
    method: str = ""  # how the identifiers correspond, such as "the field contains them"
    agreement: list[Agreement] = []
    notes: list[str] = []  # sentences on what was read from legends, or could not be read
    replaces: list[str] = []  # files of the tables that this one took the place of

    @property
    def summary(self) -> list[str]:
        """The join and its checks in a few sentences, which name no row of the table."""
        joined = f"{counted(self.rows, 'row')} joined to {counted(self.samples, 'sample')}"
        lines = [f"{joined}, by the column '{self.column}' and the field '{self.field}'."]
        if self.method:
            lines.append(f"The identifiers are not written alike: {self.method}.")
        if self.agreement:
            lines.append(f"Checked against the study: {listed(map(str, self.agreement))}.")
        if self.replaces:
            lines.append(f"It replaces the table from {listed(self.replaces)}.")
        lines.append(f"{counted(len(self.fields), 'field')}: {listed(self.fields, 12)}")
        if left := self.unmatched_samples:
            lines.append(f"{counted(len(left), 'sample')} without a row: {listed(left)}")
        reasons = Counter(row.reason for row in self.unmatched_rows)
        return lines + [f"{counted(n, 'row')} not joined: {why}." for why, n in reasons.items()]

    @property
    def omissions(self) -> list[str]:
        """Sentences on what in the file was not read, or not read as it stands."""
        unread = f"Not read, as 1,200 or 1.200 may be 1200 or 1.2: {listed(self.ambiguous)}"
        sheets = [f"Left out the sheet {sheet}" for sheet in self.sheets_left_out]
        return [unread] * bool(self.ambiguous) + self.notes + sheets


class PassedOver(Struct, frozen=True):
    """A file, or one table in it, that was not attached."""

    file: str
    sheet: str
    reason: str
    is_doubtful: bool = False  # it fits the study, but may be another cohort's


class TableSearch(Struct, frozen=True):
    """What came of looking for a study's clinical tables among many files."""

    attached: list[Attachment]
    passed_over: list[PassedOver]
