"""The pipeline that MODULE:FUNCTION names."""

import importlib
import os
import sys
import zlib
from functools import cache
from pathlib import Path
from types import ModuleType

from streamsvm.errors import SettingsError, quote
from streamsvm.run.pipeline.pipeline import Pipeline
from streamsvm.run.pipeline.steps import Step, tree_of


def named_pipeline(name: str | None) -> Pipeline | None:
    """This runs the user's code, so the name must be one that the user has just given, and never
    one from a file. The module may also be in the current folder."""
    if name is None:
        return None
    module_name, function_name = name.split(":")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        module = importlib.import_module(module_name)
        transformer = getattr(module, function_name)()
        for step in tree_of(transformer).leaves():
            _check(step)
        return Pipeline([transformer], name, _checksum(module))
    except SettingsError as error:
        raise SettingsError(f"--pipeline {name}: {error}") from None
    except Exception as error:
        raise SettingsError(f"--pipeline {name}: {type(error).__name__}: {error}") from None


def _check(step: Step) -> None:
    found = step.transformer
    if isinstance(found, type):
        raise SettingsError(f"{found.__name__} is a class: write {found.__name__}()")
    if not (step.is_filter or hasattr(found, "transform_one")):
        raise SettingsError(
            "the function must return a river transformer, without the model, "
            f"and not an object of the type {quote(type(found).__name__)}"
        )


@cache
def _checksum(module: ModuleType) -> int:
    """Taken once, since a later edit of the file does not change the code that runs."""
    return zlib.crc32(Path(module.__file__).read_bytes()) if module.__file__ else 0
