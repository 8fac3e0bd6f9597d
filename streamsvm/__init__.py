"""A soft-margin SVM that learns from a stream. The step is in model/step.py."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streamsvm.errors import RecordError, SettingsError, StateError, StreamsvmError
    from streamsvm.merging import merge
    from streamsvm.metrics.summary import Summary
    from streamsvm.run.replay import replay
    from streamsvm.svm import MulticlassSVM, OnlineSVM

__all__ = [
    "MulticlassSVM",
    "OnlineSVM",
    "RecordError",
    "SettingsError",
    "StateError",
    "StreamsvmError",
    "Summary",
    "merge",
    "replay",
]

if (_step := find_spec("streamsvm.model.step")) and str(_step.origin).endswith(".py"):
    raise ImportError(
        f"{_step.origin} is not compiled: run `pip install -e .` in this clone, "
        "or start Python in another folder"
    )


def __getattr__(name: str) -> Any:
    """Import on first use, so that `streamsvm --help` does not wait for numpy."""
    if name in __all__:
        for module in ("errors", "metrics.summary", "svm", "merging", "run.replay"):
            if hasattr(found := import_module(f"streamsvm.{module}"), name):
                return getattr(found, name)
    raise AttributeError(f"module 'streamsvm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
