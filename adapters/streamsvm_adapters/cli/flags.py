"""Read a command's settings: flags first, then STREAMSVM_* variables, then a TOML file."""

import argparse
import inspect
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn, TypeVar

from pydantic import ValidationError

from streamsvm.errors import SettingsError, quote
from streamsvm.settings import Settings
from streamsvm_adapters.cli.option import Option, options_of

S = TypeVar("S", bound=Settings)
Given = Iterator[tuple[Option, str, Any]]
"""Each setting that the user gave, with the name that it was given under and its value."""

_EPILOG = """Each setting is also read from a variable, such as STREAMSVM_MAX_AGE for --max-age,
and from the --config file. A flag beats a variable, and a variable beats the file."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SettingsError(message.removeprefix("argument "))


def read_options(
    command: str, settings: type[S], arguments: Sequence[str], others: Iterable[type[Settings]] = ()
) -> S:
    """Only what the user gave is in the result's `model_fields_set`.

    One file can serve several commands, so it may also hold settings of the `others`.
    """
    options = options_of(settings)
    flags = _parse(_parser(command, settings, options), options, arguments)
    config = flags.get("config") or os.environ.get("STREAMSVM_CONFIG")
    given = (
        *(_from_file(config, options, others) if config else ()),
        *((o, o.variable, text) for o in options.values() if (text := os.environ.get(o.variable))),
        *((o, o.flag, flags[o.name]) for o in options.values() if flags.get(o.name) is not None),
    )
    origins = {name: option.flag for name, option in options.items()}
    origins |= {option.name: origin for option, origin, _ in given}
    values = {option.name: option.read(value, origin) for option, origin, value in given}
    try:
        return settings.model_validate(values)
    except ValidationError as error:
        raise SettingsError(_explain(error, origins)) from None


def _parser(command: str, settings: type[Settings], options: dict[str, Option]) -> _Parser:
    positionals = [option.flag for option in options.values() if option.positional]
    secrets = [f"{o.variable}: {o.help}." for o in options.values() if o.secret]
    parser = _Parser(
        prog=f"streamsvm {command}",
        usage=" ".join(["%(prog)s", *positionals, "[options]"]),
        description=inspect.getdoc(settings),
        epilog=" ".join([_EPILOG, *(["Secrets have no flag.", *secrets] if secrets else [])]),
        allow_abbrev=False,
    )
    parser.add_argument("--config", metavar="FILE", help="a TOML file of settings")
    groups: dict[type, argparse._ActionsContainer] = {settings: parser}
    for option in options.values():
        if option.group not in groups:
            title = (option.group.__doc__ or "").partition("\n")[0].rstrip(".")
            groups[option.group] = parser.add_argument_group(title.replace("`", ""))
        if not option.secret:
            option.add_to(parser if option.positional else groups[option.group])
    return parser


def _parse(parser: _Parser, options: dict[str, Option], arguments: Sequence[str]) -> dict[str, Any]:
    # argparse would take the value in `--labels -1,1` for a flag.
    joined: list[str] = []
    for argument in arguments:
        if re.match(r"-[\d.]", argument) and joined and re.fullmatch(r"--[\w-]+", joined[-1]):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    flags, unknown = parser.parse_known_intermixed_args(joined)
    if not unknown:
        return {name: value for name, value in vars(flags).items() if value != []}
    # What follows an unknown flag may be a secret, so it is never repeated.
    flag = next((text.partition("=")[0] for text in unknown if text.startswith("--")), None)
    if flag is None:
        raise SettingsError(f"an argument belongs to no flag; see `{parser.prog} --help`")
    by_flag = {option.flag: option for option in options.values()}
    if flag in by_flag:
        variable = by_flag[flag].variable
        raise SettingsError(f"{flag} would show in the list of processes: set {variable} instead")
    raise SettingsError(f"unknown flag {quote(flag)}{_nearest(flag, by_flag)}")


def _from_file(path: str, options: dict[str, Option], others: Iterable[type[Settings]]) -> Given:
    import tomllib

    try:
        with open(path, encoding="utf-8-sig") as file:
            table = tomllib.loads(file.read())
    except (OSError, ValueError) as error:
        raise SettingsError(f"--config {path}: {getattr(error, 'strerror', error)}") from None
    known, unread = set(options), iter(others)
    for key, value in table.items():
        name = key.replace("-", "_")
        while name not in known:
            if (other := next(unread, None)) is None:
                raise SettingsError(f"{path}: unknown setting {quote(key)}{_nearest(name, known)}")
            known.update(options_of(other))
        if name in options:
            yield options[name], f"{path}: {key}", value


def _nearest(word: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    spellings = {name.lower(): name for name in known}
    matches = get_close_matches(word.lower(), spellings, n=1, cutoff=0.7)
    return f"; did you mean {spellings[matches[0]]}?" if matches else ""


def _explain(error: ValidationError, origins: dict[str, str]) -> str:
    """One fault for each wrong setting, under the name that the user knows, without its value."""
    faults = {}
    for fault in error.errors():
        origin = origins.get(str(fault["loc"][0]), "") if fault["loc"] else ""
        cause = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if fault["type"] == "missing":
            faults[origin] = f"{origin} is required"
        else:
            faults[origin] = f"{origin}: {cause}" if origin else cause
    return "; ".join(faults.values())
