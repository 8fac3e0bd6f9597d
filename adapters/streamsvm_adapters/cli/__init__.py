"""The `streamsvm` command.

Each subcommand is a module here, with a `Settings` class named `Options` and a function
`main(options)` that returns the exit status. Only the one that is asked for is imported.
"""

import argparse
import gc
import importlib
import logging
import os
import sys
from collections.abc import Sequence
from types import ModuleType

COMMANDS = {
    "demo": "learn from a real data set, with no network or broker",
    "replay": "learn from files, predicting each record first",
    "predict": "predict the records of files with a stored model",
    "inspect": "show what a state folder or a saved model holds",
    "versions": "list the earlier models that a state folder keeps",
    "rollback": "restore one of those",
    "promote": "make a challenger the champion",
    "consume": "learn from Kafka topics, as a daemon",
    "serve": "answer over HTTP from a stored model, beside the daemon",
    "publish": "send the records of files to a Kafka topic",
    "record": "save Kafka topics to a file",
    "spark": "learn from Kafka topics or files on Spark",
}

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141

log = logging.getLogger(__name__)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a subcommand and return its exit status."""
    # Nothing here gains from BLAS threads, and numpy starts them as it is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Looking for pydantic's plugins is slow, and they would see secret settings.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # The compiled loop offers the GIL often; let reader and HTTP threads take it promptly.
    sys.setswitchinterval(0.0005)
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes standard output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED


def _run(arguments: Sequence[str]) -> int:
    name = arguments[0] if arguments and arguments[0] in COMMANDS else _command_name(arguments[:1])
    if name in ("replay", "predict"):
        # The thread that reads files needs the GIL briefly after each scan, and idles until then.
        sys.setswitchinterval(0.00005)
    gc.disable()  # imports make many objects and no garbage

    from streamsvm.errors import SettingsError, StreamsvmError
    from streamsvm_adapters.cli.flags import read_options
    from streamsvm_adapters.cli.output import log_to_stderr

    log_to_stderr()
    try:
        command = _module(name)
        every_command = (_module(other).Options for other in COMMANDS)
        options = read_options(name, command.Options, arguments[1:], every_command)
        gc.freeze()
        gc.enable()
        status: int = command.main(options)
        sys.stdout.flush()
    except StreamsvmError as error:
        log.error("%s", error)
        return MISUSED if isinstance(error, SettingsError) else FAILED
    except BrokenPipeError:
        raise
    except OSError as error:
        log.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error)
        return FAILED
    return status


def _module(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name}")


def _command_name(first: Sequence[str]) -> str:
    parser = argparse.ArgumentParser(
        prog="streamsvm",
        description="A soft-margin SVM that learns from a stream.",
        epilog="`streamsvm COMMAND --help` lists a command's settings.",
    )
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    chosen = parser.parse_args(first)
    if chosen.version:
        from importlib.metadata import version

        print("streamsvm", version("streamsvm"))
        parser.exit()
    if not chosen.command:
        parser.exit(MISUSED, parser.format_help())
    return str(chosen.command)
