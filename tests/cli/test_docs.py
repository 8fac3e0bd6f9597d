"""The pages on the command line and on the metrics are true."""

import re
import shlex
from pathlib import Path

from streamsvm.metrics.summary import Summary
from tests.cli.data import records, write_lines
from tests.support import streamsvm

DOCS = Path(__file__).parents[2] / "docs"


def test_the_example_session_runs(tmp_path):
    for seed, day in enumerate(("monday", "tuesday", "wednesday")):
        rows = (",".join(map(str, row.values())) for row in records(100, seed))
        write_lines(tmp_path / f"{day}.csv", ["a,b,shop,fraud", *rows])
    [session] = re.findall(r"```sh\n(.*?)```", (DOCS / "cli.md").read_text("utf-8"), re.DOTALL)
    for line in session.splitlines():
        done = streamsvm(*shlex.split(line.partition(">")[0], comments=True)[1:], cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert re.search(r"learned +200\n", done.stdout)
    assert (tmp_path / "model.html").exists()


def test_every_field_of_the_summary_is_explained():
    explained = set(re.findall(r"`(\w+)`", (DOCS / "metrics.md").read_text("utf-8")))
    assert {name.removeprefix("rolling_") for name in Summary.model_fields} <= explained
