"""Several files, folders, pipes, and files that change between runs or while they are read."""

import gzip
import os
import threading
import time
from contextlib import contextmanager

import pytest

from streamsvm.errors import StreamsvmError
from tests.files.samples import FORMATS, as_csv, as_jsonl, learn, new_run, records, source, state

ROWS = records(2400)
TEXT_FORMATS = ["csv", "jsonl", "recording", "libsvm", "vw"]


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def test_a_folder_is_read_in_natural_order_without_its_notes(save, tmp_path):
    save("in/day-10.jsonl", as_jsonl(ROWS[2000:]))
    save("in/day-2.csv.gz", gzip.compress(as_csv(ROWS[:2000])))
    for name in ("README.md", "_SUCCESS", ".day-1.csv", "_temporary/day-0.csv"):
        save(f"in/{name}", "not, data")
    assert learn(tmp_path / "in").model == learn(save("all.csv", as_csv(ROWS))).model


def test_a_name_that_is_no_text_can_stand_in_a_checkpoint(save):
    run = learn(save(os.fsdecode(b"caf\xe9.csv"), as_csv(ROWS[:9]))).run
    assert run.positions["files"][0]["path"].endswith("caf\\xe9.csv")


def test_a_missing_file_is_named_before_anything_is_learned(save, tmp_path):
    run = new_run()
    with pytest.raises(StreamsvmError, match=r"b\.csv: no such file"):
        learn(save("a.csv", as_csv(ROWS)), tmp_path / "b.csv", run=run)
    assert run.samples == 0


@pytest.mark.parametrize("content", ["", "\n\n", "a,label\n"])
def test_a_file_without_records_is_pointed_out(content, save, caplog):
    assert learn(save("a.csv", content)).scores == []
    assert "a.csv has no records" in caplog.text


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_a_file_named_twice_is_two_passes_also_when_resumed(form, save):
    path, run = save(f"a.{form}", FORMATS[form](ROWS[:200])), new_run()
    while learn(path, path, run=run, block_size=2000, stop_after=2).batches:
        pass
    assert state(run) == learn(path, path).model
    assert run.samples == 400


@pytest.mark.parametrize("form", TEXT_FORMATS)
@pytest.mark.parametrize("ended", [True, False])
def test_a_file_that_has_grown_goes_on(form, ended, save):
    start, whole = FORMATS[form](ROWS[:1500]), FORMATS[form](ROWS) + b"broken\n"
    path = save(f"a.{form}", start if ended else start[:-1])
    run = learn(path).run
    path.write_bytes(whole)
    outcome, expected = learn(path, run=run), learn(path)
    assert (outcome.model, outcome.rejects) == (expected.model, expected.rejects)


def test_a_change_far_into_a_file_makes_it_a_new_one(save):
    path = save("a.csv", as_csv(ROWS))
    run = learn(path).run
    path.write_bytes(as_csv([*ROWS[:-1], ROWS[-1] | {"label": 1 - ROWS[-1]["label"]}]))
    assert learn(path, run=run).run.samples == 2 * len(ROWS)


def test_a_file_that_taught_nothing_is_read_again_with_other_options(save):
    path = save("a.csv", as_csv(ROWS))
    run = learn(path, format="jsonl").run
    assert learn(path, run=run).run.samples == len(ROWS)


@pytest.mark.parametrize("form", FORMATS)
def test_a_pipe_is_always_new(form, save, tmp_path):
    content, run = FORMATS[form](ROWS), new_run()
    os.mkfifo(pipe := tmp_path / "pipe")
    for _ in range(2):
        writer = threading.Thread(target=pipe.write_bytes, args=[content])
        writer.start()
        learn(pipe, run=run)
        writer.join()
    path = save("file", content)
    assert state(run) == learn(path, path).model


@contextmanager
def following(path, run):
    """Gives a function that reads until the run has that many samples and the source is idle."""
    files = source(path, follow=True, run=run)
    files.open(run.positions.get(files.name), run.schema)

    def settle(samples):
        deadline, idle = time.monotonic() + 30, 0
        while (run.samples < samples or idle < 3) and time.monotonic() < deadline:
            batch = files.read()
            idle = 0 if len(batch) else idle + 1
            assert not run.process(batch).errors
        assert run.samples == samples

    try:
        yield settle
        run.positions[files.name] = files.position()
    finally:
        files.close()


@pytest.mark.slow
def test_following_waits_for_a_line_to_be_finished(save):
    path, run = save("a.csv", "a,b,label\n1,x,1\n2,y,0\n3"), new_run()
    with following(path, run) as settle:
        settle(2)
        append(path, b'5,"two\n')
        settle(2)
        append(path, b'lines",1\n4,y,0')
        settle(3)
    append(path, b"\n")
    assert learn(path, run=run).model == learn(path).model


@pytest.mark.slow
def test_following_goes_on_from_a_last_line_that_had_no_end(save):
    path = save("a.svm", "1 1:1\n0 1:2")
    run = learn(path).run
    append(path, b" ")
    with following(path, run) as settle:
        settle(2)
        append(path, b"\n1 1:3\n")
        settle(3)
    assert state(run) == learn(path).model


@pytest.mark.slow
def test_following_outlasts_rotation_and_truncation(save):
    path, run = save("a.jsonl", as_jsonl(ROWS[:30])), new_run()
    with following(path, run) as settle:
        settle(30)
        append(path, as_jsonl(ROWS[30:40]))
        path.rename(path.with_name("a.1"))
        path.write_bytes(as_jsonl(ROWS[40:60]))
        settle(60)
        path.write_bytes(as_jsonl(ROWS[60:65]))
        settle(65)
    assert state(run) == learn(save("all.jsonl", as_jsonl(ROWS[:65]))).model


@pytest.mark.slow
def test_following_a_folder_takes_new_files_and_grown_ones(save, tmp_path):
    (tmp_path / "in").mkdir()
    run = new_run()
    with following(tmp_path / "in", run) as settle:
        first = save("in/1.jsonl", as_jsonl(ROWS[:10]))
        settle(10)
        save("in/2.csv", as_csv(ROWS[10:20]))
        settle(20)
        append(first, as_jsonl(ROWS[20:30]))
        settle(30)
    assert state(run) == learn(save("all.jsonl", as_jsonl(ROWS[:30]))).model
