"""What a suite reports, and fair ways to measure it."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

T = TypeVar("T")

STREAMSVM = (sys.executable, "-m", "streamsvm_adapters")
SET_UPS: dict[str, tuple[str, ...]] = {"all cores": ()}
"""What may stand before a peer's command. Threads that pass each other single records can be
much faster when they share one core."""
if sys.platform == "linux":
    SET_UPS["one core"] = ("taskset", "-c", "0")

# A child's peak memory starts from its parent's, so a tiny interpreter starts and measures it.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - began, usage.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Row:
    """Our rate and a peer's on the same work. Higher is better; `target` is the least ratio."""

    work: str
    peer: str
    ours: float
    theirs: float
    unit: str
    target: float | None
    our_accuracy: float | None = None
    their_accuracy: float | None = None

    @property
    def ratio(self) -> float:
        return self.ours / self.theirs

    @property
    def holds(self) -> bool:
        return self.target is None or self.ratio >= self.target


@dataclass(frozen=True)
class Figure:
    """A figure of our own. Lower is better; `limit` is the most allowed."""

    work: str
    value: float
    unit: str
    limit: float | None = None

    @property
    def holds(self) -> bool:
        return self.limit is None or self.value <= self.limit


@dataclass(frozen=True)
class Timing(Generic[T]):
    """A side's fastest round, and what it returned then."""

    seconds: float
    result: T


@dataclass(frozen=True)
class Process:
    """A whole process that has ended well."""

    seconds: float
    peak_mb: float
    stdout: str
    stderr: str


def race(*sides: Callable[[], Any], rounds: int = 3) -> list[Timing[Any]]:
    """Time the sides in turn, reversing their order each round, so that noise falls on all alike.

    A side that returns a `Process` or a `Timing` has timed itself, leaving its set-up out.
    """
    best: list[Timing[Any]] = [Timing(math.inf, None)] * len(sides)
    turns = list(enumerate(sides))
    for _ in range(rounds):
        for index, side in turns:
            timing = timed(side)
            if isinstance(timing.result, Timing):
                timing = timing.result
            elif isinstance(timing.result, Process):
                timing = Timing(timing.result.seconds, timing.result)
            best[index] = min(best[index], timing, key=lambda one: one.seconds)
        turns.reverse()
    return best


def race_at_best(
    ours: Callable[[], Any], peer: Callable[..., Any], rounds: int = 3
) -> tuple[Timing[Any], Timing[Any], str]:
    """Our timing, the peer's in the best of its `SET_UPS`, and the name of that one.

    `peer` is called with the words to put before its command.
    """
    sides = (partial(peer, *words) for words in SET_UPS.values())
    mine, *theirs = race(ours, *sides, rounds=rounds)
    best, name = min(zip(theirs, SET_UPS, strict=True), key=lambda one: one[0].seconds)
    return mine, best, name


def timed(work: Callable[[], T]) -> Timing[T]:
    """Time one call."""
    began = time.perf_counter()
    result = work()
    return Timing(time.perf_counter() - began, result)


def process(*command: object, **options: Any) -> Process:
    """Run a command from start to exit. `options` are those of `subprocess.run`."""
    with tempfile.NamedTemporaryFile("r") as usage:
        launcher = [sys.executable, "-ISc", _LAUNCHER, usage.name, *map(str, command)]
        done = subprocess.run(launcher, capture_output=True, text=True, **options)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
        seconds, peak = map(float, usage.read().split())
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    return Process(seconds, peak_bytes / 1e6, done.stdout, done.stderr)
