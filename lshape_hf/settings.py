"""Users' YAML settings: typed, and with a misspelt name refused."""

import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Self, get_args, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.hub_client import hub_id

MAX_CHARACTERS, MAX_VALUES, MAX_DEPTH = 1_000_000, 100_000, 20
_GROUPED = re.compile(r"\+?[1-9]\d{0,2}(?:[.,'’\s]\d{3})+")
_EXPONENT = re.compile(r"\d+(?:\.\d+)?[eE]\+?\d{1,2}")
LEARNER_FILE = r"(?P<file>.+\.py):(?P<name>\w+)"
_FILE_OPTIONS = ("splits", "train", "dev", "test", "nonce", "features", "verb_frequencies", "cell_frequencies")
_FILE_OR_NAME_OPTIONS = ("lexicon", "preset", "experiments")


def _types(annotation: Any) -> set[Any]:
    if get_origin(annotation) is Annotated:
        return _types(get_args(annotation)[0])
    return set().union(*map(_types, get_args(annotation))) if isinstance(annotation, UnionType) else {annotation}


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @field_validator("*", mode="before")
    @classmethod
    def _read_number(cls, value: Any, info: ValidationInfo) -> Any:
        """Left to pydantic, 45.000 steps would be 45, and 1e3 no whole number."""
        if not isinstance(value, str) or not _types(cls.model_fields[str(info.field_name)].annotation) & {int, float}:
            return value
        if _GROUPED.fullmatch(text := value.strip()):
            digits = re.sub(r"\D", "", text)
            raise ValueError(f"write {digits} with no separator, or else a fraction that has not three decimals")
        return f"{Decimal(text):f}" if _EXPONENT.fullmatch(text) else value

    @classmethod
    def parse(cls, options: Mapping[str, Any], where: object = "") -> Self:
        for name in options:
            if name not in cls.model_fields:
                raise unknown_name("option", str(name), cls.model_fields, where)
        try:
            return cls(**options)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ")
            name = ".".join(map(str, fault["loc"]))
            raise InputError(f"{name} is {fault['input']!r:.80}: {cause}" if name else cause, where) from error


class _Reader(yaml.BaseLoader):
    """Plain lists, mappings and text, within the limits both as written and with each alias spelt out."""

    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text)
        self.path = path
        self.depth = self.values = self.characters = 0

    def _refuse(self, cause: str, mark: Any) -> InputError:
        return InputError(cause, f"{self.path}:{mark.line + 1}")

    def _count(self, depth: int, mark: Any, characters: int = 0) -> None:
        self.values += 1
        self.characters += characters
        if depth > MAX_DEPTH:
            raise self._refuse(f"is nested more than {MAX_DEPTH} levels deep", mark)
        if self.values > MAX_VALUES or self.characters > MAX_CHARACTERS:
            limits = f"{MAX_VALUES:,} values or {MAX_CHARACTERS:,} characters"
            raise self._refuse(f"holds more than {limits}, counting each alias in full", mark)

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        self._count(self.depth, self.peek_event().start_mark)
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def _value(self, node: yaml.Node, depth: int) -> Any:
        self._count(depth, node.start_mark, len(node.value) if isinstance(node, yaml.ScalarNode) else 0)
        if isinstance(node, yaml.ScalarNode):
            return node.value
        if isinstance(node, yaml.SequenceNode):
            return [self._value(entry, depth + 1) for entry in node.value]
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(name := self._value(key, depth + 1), str):
                raise self._refuse("has a list or mapping in place of a name", key.start_mark)
            if name in mapping:
                raise self._refuse(f"{name!r:.80} is given twice; keep one", key.start_mark)
            mapping[name] = self._value(value, depth + 1)
        shared = mapping.pop("<<", [])  # YAML's merge: the mapping's own names win, then those listed first.
        for defaults in shared if isinstance(shared, list) else [shared]:
            if not isinstance(defaults, dict):
                raise self._refuse("`<<` takes a mapping, or a list of them", node.start_mark)
            mapping |= {name: value for name, value in defaults.items() if name not in mapping}
        return mapping

    def content(self) -> Any:
        root = self.get_single_node()
        self.values = 0
        return {} if root is None else self._value(root, 1)


def _anchored(content: Any, path: Path, key: str = "", is_whole: bool = True) -> Any:
    """`is_whole` is false for one entry of a list."""
    if isinstance(content, dict):
        # A mapping of systems may have a learner's file as a name.
        return {
            _anchored(name, path, key) if key == "variants" else name: _anchored(value, path, name)
            for name, value in content.items()
        }
    if isinstance(content, list):
        return [_anchored(value, path, key, is_whole=False) for value in content]
    if key in ("variants", "experiments") and "," in content and is_whole:
        return [_anchored(part.strip(), path, key, is_whole=False) for part in content.split(",")]
    if key in ("variant", "variants") and (learner := re.fullmatch(LEARNER_FILE, content)):
        return f"{_anchored(learner['file'], path, 'train')}:{learner['name']}"
    is_file_name = key in _FILE_OPTIONS or (key in _FILE_OR_NAME_OPTIONS and any(mark in content for mark in "./"))
    is_file_name |= key == "init_from" and bool(content) and not (hub_id(content) and hub_id(content, path.parent))
    try:
        return str((path.parent / Path(content).expanduser()).resolve()) if is_file_name else content
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{key} is {content!r:.80}, which names no file ({error})", path) from error


def read_yaml(path: Path) -> dict[str, Any]:
    """Paths are relative to the file. Scalars stay text for pydantic: YAML would read the run `1_1` as 11."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"has more than {MAX_CHARACTERS:,} characters", path)
        content = _Reader(text, path).content()
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", path) from error
    except UnicodeDecodeError as error:
        raise InputError("is not UTF-8; save it again with that encoding", path) from error
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"has the control character U+{error.character:04X}", f"{path}:{line}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"is not valid YAML ({error.problem})", f"{path}:{line}") from error
    if not isinstance(content, dict):
        raise InputError("must hold lines of the form `name: value`", path)
    return _anchored(content, path)
