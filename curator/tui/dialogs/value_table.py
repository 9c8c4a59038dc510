"""Saying what each of a field's values means."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import structs
from rich.text import Text
from textual.widget import Widget

from curator.model.columns import is_missing
from curator.model.curation.edits import each_part, value_table
from curator.model.errors import CuratorError
from curator.model.mapping import FromField, Mapping, part_of, walk
from curator.model.text import printable
from curator.project.deciding.columns import checked_mapping, typed_value
from curator.tui.dialogs.basic import Dialog
from curator.tui.screens import ListScreen, key
from curator.tui.study.values import Values, meaning
from curator.tui.widgets.basic import Box
from curator.tui.widgets.style import QUIET, cell, line, one_line, squeezed


@dataclass
class _Row:
    leaf: FromField
    text: str
    samples: int
    value: str  # before its unit is converted


class ValueTable(Dialog, ListScreen):
    """A column of choices has them turned with space. For any other, meanings are typed."""

    DEFAULT_CLASSES = "tall"
    BINDINGS = [key("space", "change"), key("0,delete,backspace", "clear"), key("enter", "save")]

    def __init__(self, values: Values, mapping: Mapping) -> None:
        super().__init__()
        self.values, self.mapping = values, mapping
        self.review, self.column = values.review, values.column
        self.table = list(self._rows())
        if not self.table:
            raise CuratorError(f"{self.column} is not read from a field. Press f to pick one.")
        is_typed = not values.variable.choices
        self.box = Box(self.reload, hint="type what it means") if is_typed else None
        self.keys_read = list(dict.fromkeys(row.leaf.key for row in self.table))
        self.longest = max(len(self._label(row)) for row in self.table)
        self.heading = (
            f"What does each value of “{'”, “'.join(self.keys_read)}” mean for {self.column}?"
        )

    def _label(self, row: _Row) -> str:
        return f"{row.text} ({row.leaf.key})" if len(self.keys_read) > 1 else row.text

    def _rows(self) -> Iterator[_Row]:
        study = self.review.study
        for leaf in walk(self.mapping):
            if isinstance(leaf, FromField) and leaf.key in study.fields:
                table = value_table(structs.replace(leaf, unit=None), study, self.column)
                tally = Counter(part_of(t, leaf.pattern) for t in study.fields[leaf.key].cells())
                yield from (_Row(leaf, t, n, table[t]) for t, n in tally.most_common() if t)

    def _edited(self) -> Mapping:
        def edit(leaf: Mapping) -> Mapping:
            if not isinstance(leaf, FromField):
                return leaf
            table = {row.text: row.value for row in self.table if row.leaf is leaf}
            return structs.replace(leaf, values=table, missing=[])

        return checked_mapping(
            self.project, self.review.study, self.column, each_part(self.mapping, edit)
        )

    def body(self) -> Iterator[Widget]:
        if self.box:
            yield self.box
        yield self.rows

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_typing = self.box and action in ("change", "clear")
        return not is_typing and super().check_action(action, parameters)

    def on_mount(self) -> None:
        self.set_focus(self.box)
        self.rows.reset(len(self.table), 0)
        self._go_to_unread(0)

    def _go_to_unread(self, start: int) -> None:
        """Move to the first text from `start` on that says something and has no meaning yet."""
        rows = [*enumerate(self.table)][start:]
        self.rows.go(next((i for i, r in rows if not (r.value or is_missing(r.text))), start))

    def reload(self) -> None:
        self.rows.refresh()
        ways = [("↑↓", "move")] if self.box else [("space", "change"), ("0", "empty")]
        is_new = self.typed is not None
        self.show_keys(*ways, ("enter", "take it" if is_new else "save"), ("escape", "cancel"))
        self.try_out(
            lambda: one_line(self._standard()) if is_new else self.values.preview(self._edited())
        )

    def moved(self) -> None:
        if self.box:
            self.box.value = printable(self.table[self.rows.cursor].value)
            self.box.select_all()

    @property
    def typed(self) -> str | None:
        """The meaning that was typed for the line at the cursor, until it is taken."""
        present = printable(self.table[self.rows.cursor].value)
        return self.box.value.strip() if self.box and self.box.value != present else None

    def _standard(self) -> str:
        return typed_value(self.project, self.column, self.typed or "", self.review.study)

    def _take_typed(self) -> bool:
        if self.typed is None:
            return False
        self.table[self.rows.cursor].value = self._standard()
        self.moved()
        self.reload()
        return True

    def action_move(self, by: int) -> None:
        self._take_typed()
        super().action_move(by)

    def row(self, index: int, width: int) -> Text:
        row = self.table[index]
        left = min(self.longest + 2, width // 2 - 6)
        said = squeezed(meaning(self.column, row.value), width - left - 10)
        value = one_line(said, "bold" if row.value else QUIET)
        return line(
            (f"{row.samples:>5,}× ", QUIET), cell(self._label(row), left), ("→  ", QUIET), value
        )

    def action_change(self) -> None:
        row, cycle = self.table[self.rows.cursor], ["", *self.values.variable.choices]
        # A value that was set before its column was built in is not among them.
        at = cycle.index(row.value) if row.value in cycle else 0
        row.value = cycle[(at + 1) % len(cycle)]
        self.reload()

    def action_clear(self) -> None:
        self.table[self.rows.cursor].value = ""
        self.reload()

    async def action_save(self) -> None:
        if self._take_typed():
            self._go_to_unread(self.rows.cursor)
            return
        if not any(row.value for row in self.table):
            how = "Type one" if self.box else "Press space to give it one"
            raise CuratorError(f"No value has a meaning yet. {how}.")
        await self.action_close(self.project.set(self.review, self.column, self._edited()))
