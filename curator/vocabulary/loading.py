"""The words that suggestions rest on: the shipped data files, plus a project's own."""

from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

import msgspec

from curator.model.errors import CuratorError
from curator.vocabulary.cancers import Cancer, Cancers
from curator.vocabulary.diseases import Diseases
from curator.vocabulary.drugs.files import own_files
from curator.vocabulary.drugs.names import DrugNames, load_names
from curator.vocabulary.lexicon import Lexicon, words

_SHIPPED = Path(__file__).parent / "data"
_T = TypeVar("_T")
_Sections = dict[str, dict[str, str]]


class Vocabulary:
    """Each part is read when it is first needed."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._lexicons: dict[str, Lexicon] = {}

    @cached_property
    def cancers(self) -> Cancers:
        entries: dict[str, Cancer] = {}
        for file in self._read("cancers.toml", dict[str, Cancer]):
            for name, new in file.items():
                entries[name] = _extended(entries[name], new) if name in entries else new
        return Cancers(entries)

    @cached_property
    def diseases(self) -> Diseases:
        return Diseases(self.cancers, self["disease"])

    @cached_property
    def drugs(self) -> DrugNames:
        return load_names(self._folder)

    def __getitem__(self, section: str) -> Lexicon:
        """The lexicon of one section of the word files."""
        if section not in self._lexicons:
            often_misspelt = words(" ".join(listing for _, listing in self.entries("spelling")))
            self._lexicons[section] = Lexicon(self.entries(section), often_misspelt)
        return self._lexicons[section]

    def entries(self, section: str) -> list[tuple[str, str]]:
        """Each meaning in a section of the word files, with its phrases."""
        return [entry for file in self._words for entry in file.get(section, {}).items()]

    @cached_property
    def _words(self) -> list[_Sections]:
        shipped = [_decode(path, _Sections) for path in sorted(_SHIPPED.glob("words/*.toml"))]
        own = self._read("words.toml", _Sections)
        if mistake := next(filter(None, (_unknown_key(file, shipped) for file in own)), ""):
            path = Path(self._folder or "", "words.toml")
            raise CuratorError(f"Cannot read the vocabulary {path}: {mistake}")
        return shipped + own

    def _read(self, name: str, shape: type[_T]) -> list[_T]:
        paths = [folder / name for folder in (_SHIPPED, self._folder) if folder]
        return [_decode(path, shape) for path in paths if path.is_file()]


def _decode(path: Path, shape: type[_T]) -> _T:
    try:
        if path.is_relative_to(_SHIPPED):  # known to be UTF-8; guessing would slow every search
            return msgspec.toml.decode(path.read_bytes(), type=shape)
        from curator.formats.text import typed_text

        return msgspec.toml.decode(typed_text(path), type=shape)
    except (OSError, msgspec.DecodeError) as error:
        raise CuratorError(f"Cannot read the vocabulary {path}: {error}") from error


def _unknown_key(own: _Sections, shipped: list[_Sections]) -> str:
    """A misspelt section or meaning would add words that no rule ever asks for."""
    sections = sorted({section for file in shipped for section in file})
    for section, entries in own.items():
        if section not in sections:
            return f"[{section}] is not a section. Choose from {', '.join(sections)}."
        known = {tag for file in shipped for key in file.get(section, ()) for tag in key.split()}
        # A response category is named freely, and only its last word is a code.
        used = (m.split()[-1:] if section == "response" else m.split() for m in entries)
        if unknown := [tag for tags in used for tag in tags if tag not in known]:
            choice = ", ".join(sorted(known))
            return f"“{unknown[0]}” is not a meaning in [{section}]. Choose from {choice}."
    return ""


def _extended(old: Cancer, new: Cancer) -> Cancer:
    return Cancer(
        f"{old.names}, {new.names}",
        f"{old.abbreviations}, {new.abbreviations}",
        f"{old.sites}, {new.sites}",
        new.broader or old.broader,
        new.umbrella or old.umbrella,
        new.liquid or old.liquid,
        new.course or old.course,
        f"{old.forms}, {new.forms}",
    )


def load_vocabulary(folder: Path | None = None) -> Vocabulary:
    """The shipped words and a project's own. An edit to its files takes effect at the next call."""
    own = [*sorted(folder.glob("*.toml")), *own_files(folder)] if folder else []
    return _loaded(folder, tuple(path.read_bytes() for path in own))


@lru_cache(maxsize=4)
def _loaded(folder: Path | None, contents: tuple[bytes, ...]) -> Vocabulary:
    return Vocabulary(folder)
