"""One field of a `Settings` class, as the command line shows it and reads it."""

import argparse
import csv
import inspect
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import SecretStr

from streamsvm.errors import SettingsError
from streamsvm.model.labels import canonical
from streamsvm.settings import Settings
from streamsvm_adapters.cli.challengers import FORM, read_challengers

_POSITIONAL = {"files": "FILE...", "folder": "DIR", "name": "NAME"}
_HOLD_LABELS = {"labels", "class_weight", "expired_label"}
_FORMS = {"challenger": FORM, "pipeline": "MODULE:FUNCTION", "to": "VERSION"}
_METAVARS = {
    int: "N",
    float: "X",
    Path: "PATH",
    tuple: "A,B",
    dict: "KEY=VALUE",
    Mapping: "KEY=VALUE",
}


class Option:
    """The names, the help and the text form of a setting. pydantic does the validating."""

    def __init__(self, settings: type[Settings], attribute: str) -> None:
        self.field = settings.model_fields[attribute]
        self.name = self.field.alias or attribute
        self.variable = f"STREAMSVM_{self.name.upper()}"
        self.positional = self.name in _POSITIONAL
        self.flag = _POSITIONAL.get(self.name) or "--" + self.name.replace("_", "-")
        self.group = next(
            base for base in settings.__mro__ if attribute in inspect.get_annotations(base)
        )
        alternatives = list(_alternatives(self.field.annotation))
        self.types = [get_origin(one) or one for one in alternatives]
        self.choices = [
            v for one in alternatives if get_origin(one) is Literal for v in get_args(one)
        ]
        self.secret = SecretStr in self.types
        self.listed = tuple in self.types
        self.mapped = dict in self.types or Mapping in self.types

    @property
    def help(self) -> str:
        text, default = self.field.description or "", self.field.default
        if self.field.is_required() and not self.positional:
            text += " (required)"
        elif default and isinstance(default, str | int | float) and "(default" not in text:
            text += f" (default: {'on' if default is True else default})"
        return text.replace("%", "%%")

    def add_to(self, parser: argparse._ActionsContainer) -> None:
        if self.positional:
            count, metavar = "*" if self.listed else "?", self.flag.rstrip(".")
            parser.add_argument(self.name, nargs=count, metavar=metavar, help=self.help)
        elif bool in self.types:
            parser.add_argument(self.flag, action=argparse.BooleanOptionalAction, help=self.help)
        else:
            metavar = "|".join(
                [*self.choices, *(_METAVARS[t] for t in self.types if t in _METAVARS)]
            )
            repeated: dict[str, Any] = {"action": "extend", "type": self._split}
            parser.add_argument(
                self.flag,
                metavar=_FORMS.get(self.name) or metavar or self.name.rpartition("_")[2].upper(),
                help=self.help,
                **(repeated if self.listed or self.mapped else {}),
            )

    def read(self, value: Any, origin: str) -> Any:
        """A flag's, a variable's or a TOML key's value, in the shape that the field takes."""
        if isinstance(value, str) and (self.listed or self.mapped):
            value = self._split(value)
        if isinstance(value, list) and self.name == "challenger":
            return read_challengers(
                [part for one in value for part in self._split(str(one))], origin
            )
        if isinstance(value, list) and self.mapped:
            value = self._pairs(value, origin)
        if self.name in _HOLD_LABELS:
            return value if value in self.choices else _labels(value)
        return value

    def _split(self, text: str) -> list[str]:
        if self.mapped:  # a value may hold commas too
            return re.split(r",\s*(?=[^,=]+=)", text)
        return [
            item for row in csv.reader(text.splitlines(), skipinitialspace=True) for item in row
        ]

    def _pairs(self, items: list[Any], origin: str) -> Any:
        if len(items) == 1 and items[0] in self.choices:
            return items[0]
        if not all(isinstance(item, str) and "=" in item for item in items):
            raise SettingsError(f"{origin}: should be {' or '.join([*self.choices, 'KEY=VALUE'])}")
        # A label may hold "=", as in <=50K, but its weight cannot.
        split = str.rsplit if self.name in _HOLD_LABELS else str.split
        return dict(split(item, "=", 1) for item in items)


def options_of(settings: type[Settings]) -> dict[str, Option]:
    """By name, those of the command itself first."""
    options = [Option(settings, attribute) for attribute in settings.model_fields]
    options.sort(key=lambda option: settings.__mro__.index(option.group))
    return {option.name: option for option in options}


def _alternatives(annotation: Any) -> Iterator[Any]:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        for part in parts[:1] if origin is Annotated else parts:
            yield from _alternatives(part)
    elif annotation is not NoneType:
        yield annotation


def _labels(value: Any) -> Any:
    if isinstance(value, list):
        return [_labels(item) for item in value]
    if isinstance(value, dict):
        return {_labels(label): weight for label, weight in value.items()}
    return canonical(value) if isinstance(value, str) else value
