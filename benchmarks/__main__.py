"""Time streamsvm beside its peers, and print one Markdown table. Fails if a target is missed."""

import argparse
import importlib
import os
import platform
import re
import sys
from collections.abc import Iterable
from importlib.metadata import distributions
from pathlib import Path

from benchmarks.harness import Figure, Row

# Each is a module here with `rows(scale: float) -> Iterator[Row | Figure]`.
SUITES: list[str] = [
    "one_sample",
    "curved",
    "batch",
    "production",
    "late_labels",
    "files",
    "more_files",
    "spark",
    "kafka",
    "serving",
    "lifecycle",
]
GROUPS = {"headline": ["files", "one_sample", "batch", "kafka", "spark"]}
"""Names for several suites at once."""

QUICK = 0.05
PACKAGES = {
    "streamsvm",
    "river",
    "vowpalwabbit",
    "scikit-learn",
    "kafka-python",
    "quixstreams",
    "pyspark",
}
COLUMNS = {
    "Work": 52,
    "Peer": 34,
    "Ours": 20,
    "Theirs": 12,
    "Ratio": 7,
    "Target": 8,
    "Holds": 5,
    "Accuracy, ours / theirs": 23,
}


def machine() -> str:
    """The processor, the memory and the versions that the figures depend on."""
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = {f"{one.name} {one.version}" for one in distributions() if one.name in PACKAGES}
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}; {', '.join(sorted(versions))}"
    )


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cells(row: Row | Figure) -> list[str]:
    holds = "yes" if row.holds else "NO"
    if isinstance(row, Figure):
        limit = ["", ""] if row.limit is None else [f"≤ {number(row.limit)}", holds]
        return [row.work, "", f"{number(row.value)} {row.unit}", "", "", *limit, ""]
    target = ["", ""] if row.target is None else [f"{row.target:g}x", holds]
    accuracies = (row.our_accuracy, row.their_accuracy)
    accuracy = " / ".join("-" if one is None else f"{one:.4f}" for one in accuracies)
    rates = [f"{number(row.ours)} {row.unit}", number(row.theirs), f"{row.ratio:.2f}x"]
    return [row.work, row.peer, *rates, *target, accuracy]


def print_line(texts: Iterable[str]) -> None:
    padded = (text.ljust(width) for text, width in zip(texts, COLUMNS.values(), strict=True))
    print("|", " | ".join(padded), "|", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    groups = (f"{name} for {', '.join(suites)}" for name, suites in GROUPS.items())
    choices = f"{', '.join(SUITES)}; or {'; '.join(groups)}"
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=choices)
    parser.add_argument("--scale", type=float, default=1.0, help="inputs of this times the size")
    parser.add_argument(
        "--quick", action="store_const", const=QUICK, dest="scale", help=f"--scale {QUICK}"
    )
    options = parser.parse_args()
    suites = [suite for name in options.suites or SUITES for suite in GROUPS.get(name, [name])]
    if unknown := set(suites) - set(SUITES):
        parser.error(f"no suite named {', '.join(unknown)}; choose from {choices}")

    print(machine(), end="\n\n")
    if options.scale < 1:
        print("Quick run: the targets are set for the full sizes.\n")
    print_line(COLUMNS)
    print_line("-" * width for width in COLUMNS.values())
    faults = []
    for suite in suites:
        try:
            for row in importlib.import_module(f"benchmarks.{suite}").rows(options.scale):
                print_line(cells(row))
                if not row.holds:
                    faults.append(f"Missed: {row.work}")
        except Exception as error:  # a missing peer must not cost the other suites their rows
            faults.append(f"Not finished: {suite}: {error!r}")
    print("", *faults or ["Every target holds."], sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
