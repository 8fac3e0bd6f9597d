"""What every format owes the run loop."""

import threading

import pytest

from tests.files.samples import FORMATS, learn, new_run, records, source

ROWS = records()


@pytest.fixture(params=FORMATS)
def form(request):
    return request.param


@pytest.fixture
def path(form, save):
    return save(f"day.{form}", FORMATS[form](ROWS))


def test_every_record_is_learned_whatever_the_batch_size(form, replayed):
    outcome = replayed(f"day.{form}", FORMATS[form](ROWS))
    assert (outcome.run.samples, outcome.rejects) == (len(ROWS), [])
    assert outcome.run.summary().accuracy > 0.6


def test_the_format_is_found_without_a_suffix(form, path, save):
    assert learn(save("day", path.read_bytes())).model == learn(path).model


@pytest.mark.parametrize("block_size", [300, 700])
def test_it_resumes_from_every_position(path, block_size):
    whole, run, scores, stops = learn(path), new_run(), [], 0
    while (part := learn(path, run=run, block_size=block_size, stop_after=1)).batches:
        scores += part.scores
        stops += 1
    assert stops > 2
    assert (scores, part.model) == (whole.scores, whole.model)


def test_a_finished_file_is_not_learned_twice(path, save, caplog):
    run = learn(path).run
    for same in (path, save(f"copy-of-{path.name}", path.read_bytes())):
        caplog.clear()
        assert learn(same, run=run).scores == []
        assert f"{same} was learned already" in caplog.text


def test_a_new_file_under_an_old_name_continues_the_model(form, path, save, caplog):
    other = FORMATS[form](records(seed=1))
    expected = learn(path, save(f"other.{form}", other)).model
    run = learn(path).run
    path.write_bytes(other)
    assert learn(path, run=run).model == expected
    assert "has other content than before" in caplog.text


def test_progress_rises_to_one_and_places_name_the_file(path):
    files, shares = source(path, block_size=500), []
    files.open(None, new_run().schema)
    while (batch := files.read()) is not None:
        if len(batch):
            assert batch.place(0)["file"] == str(path)
            assert batch.raw(0)
            shares.append(files.progress())
    files.close()
    assert shares == sorted(shares)
    assert 0 < shares[0] < files.progress() == 1


def test_closing_early_ends_the_reading_thread(path):
    before = set(threading.enumerate())
    for stop_after in (0, 1):
        learn(path, block_size=40, stop_after=stop_after)
    assert set(threading.enumerate()) <= before
