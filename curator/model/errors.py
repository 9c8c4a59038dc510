"""The errors that users are meant to read."""


class CuratorError(Exception):
    """An expected failure. Its message names what went wrong and, if possible, the way out."""


class InputError(CuratorError):
    """A file or reply that cannot be read."""

    def __init__(self, source: str, cause: str, line: int | None = None) -> None:
        super().__init__(source, cause, line)
        self.source, self.cause, self.line = source, cause, line

    def __str__(self) -> str:
        place = f", line {self.line}" if self.line else ""
        return f"{self.source}{place}: {self.cause}"


class StoreError(CuratorError):
    """The project's database cannot be opened, read or written."""


class NotFoundError(CuratorError):
    """A study, column, field, cohort or the like that the project does not have."""
