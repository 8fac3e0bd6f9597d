"""No ordinary use crashes Python, hangs it, or leaves half a sample in a model."""

import copy
import os
import signal
import subprocess
import sys
import threading
import tracemalloc
from contextlib import suppress
from itertools import count

import numpy as np
import pytest
from scipy import sparse

from streamsvm import MulticlassSVM, OnlineSVM, RecordError, merge
from streamsvm.model import places
from tests.library.support import messy, state, train

MODELS = {
    "default": OnlineSVM,
    "plain": lambda: OnlineSVM(adaptive=False, l2=0.9999),
    "capped": lambda: OnlineSVM(max_features=40),
    "poly": lambda: OnlineSVM(kernel="poly", max_features=64),
    "rbf": lambda: OnlineSVM(kernel="rbf", n_components=8),
    "many": lambda: MulticlassSVM(C=0.01),
}
PROBE = {"amount": 1e6, "colour": "red", "new0": 1.0, "words": "w0 w1", "field0": "x"}


def novel(number):
    """A row that outgrows every array: new numbers, words and fields."""
    numbers = {f"new{number * 20 + k}": k + 1.0 for k in range(20)}
    words = " ".join(f"w{number * 20 + k}" for k in range(20))
    return numbers | {"amount": "unknown", "words": words, f"field{number}": "x"}


def seen(model):
    """All that a user can see of a model."""
    return model.weights, model.intercept, model.classes, model.predict_proba_one(PROBE)


def failing_allocation(number, action):
    """Whether `action` raised, when that allocation of Python's failed."""
    testcapi = pytest.importorskip("_testcapi")
    testcapi.set_nomemory(number, number + 1)
    try:
        action()
    except BaseException:  # numpy does not always pass a MemoryError on as such
        return True
    finally:
        testcapi.remove_mem_hooks()
    return False


def interrupted_call(number, action):
    """Whether `action` raised, when Ctrl-C came at that call of a Python function."""
    calls = count()

    def interrupt(frame, event, argument):
        if event == "call" and next(calls) == number:
            raise KeyboardInterrupt

    sys.setprofile(interrupt)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    return False


@pytest.mark.parametrize("fail", [failing_allocation, interrupted_call])
@pytest.mark.parametrize("name", MODELS)
def test_an_exception_at_any_point_of_a_step_leaves_whole_samples(name, fail, monkeypatch):
    monkeypatch.setattr(places, "DIRECT", 16)
    base = train(MODELS[name](), [(x, True) for x, _ in messy(5)])
    x, later = novel(0), [(novel(1), True), *messy(3)]
    whole = train(copy.deepcopy(base), [(x, False)])
    before, after = seen(base), seen(whole)
    end, failures, quiet = seen(train(whole, later)), 0, 0
    for number in count():
        model = copy.deepcopy(base)
        has_failed = fail(number, lambda model=model: model.learn_one(x, False))
        failures, quiet = failures + has_failed, 0 if has_failed else quiet + 1
        if seen(model) == before:
            assert has_failed
            model.learn_one(x, False)
        assert seen(model) == after
        assert seen(train(model, later)) == end
        if quiet == 30:
            break
    assert failures


@pytest.mark.parametrize(
    ("fail", "last"),
    [(failing_allocation, []), (interrupted_call, [{"amount": [1]}])],
    ids=["while it learns", "while it undoes a refused batch"],
)
def test_an_exception_at_any_point_of_a_batch_leaves_whole_samples(fail, last):
    rows = [novel(number) for number in range(4)] + last
    labels = [number % 2 == 0 for number in range(len(rows))]
    base = train(OnlineSVM(), messy(5))
    samples = list(zip(rows, labels, strict=True))
    prefixes = [seen(train(copy.deepcopy(base), samples[:size])) for size in range(5)]
    found, quiet = set(), 0
    for number in count(step=3 if fail is failing_allocation else 1):
        model = copy.deepcopy(base)
        quiet += 1
        with suppress(RecordError):
            if fail(number, lambda model=model: model.learn_many(rows, labels)):
                quiet = 0
        found.add(prefixes.index(seen(model)))
        if quiet == 30:
            break
    assert {0, 2, 4} <= found


def test_ctrl_c_stops_a_long_batch_and_the_same_call_then_works():
    class Interrupting(float):
        """Its row is read in the middle of the batch."""

        def __hash__(self):
            signal.raise_signal(signal.SIGINT)
            return 0

    rows = [{"text": f"a{n} b{n} c{n}"} for n in range(3000)]
    labels, model = [n % 2 == 0 for n in range(3000)], OnlineSVM()
    with pytest.raises(KeyboardInterrupt):
        model.learn_many(rows, [*labels[:1000], Interrupting(1), *labels[1001:]])
    reference = train(OnlineSVM(), zip(rows[:1000], labels, strict=False))
    assert state(model) == state(reference)
    model.learn_many(rows, labels)
    assert state(model) == state(train(reference, zip(rows, labels, strict=True)))


@pytest.mark.parametrize("width", [2**31 + 1, 2**32 + 7, 2**62])
def test_a_wide_sparse_matrix_costs_its_entries(width):
    columns = np.array([3, width - 1] * 20)
    X = sparse.csr_array((np.ones(40), columns, np.arange(41)), shape=(40, width))
    model = OnlineSVM()
    model.learn_many(X, columns > 3)
    assert set(model.weights) == {3, width - 1}
    assert model.predict_many(X[:2]).tolist() == [False, True]
    assert model.predict_one({width - 1: 1.0})


@pytest.mark.parametrize(
    ("part", "values"),
    [("indices", [0, -5]), ("indices", [0, 2**30]), ("indptr", [0, 9, 2]), ("indptr", [0, 1, 99])],
)
def test_an_unsound_sparse_matrix_is_refused(part, values):
    X = sparse.csr_matrix(np.eye(2))
    getattr(X, part)[:] = values
    with pytest.raises(RecordError, match="X "):
        OnlineSVM().learn_many(X, [True, False])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_while_another_thread_learns():
    inside, forked = threading.Event(), threading.Event()

    class Slow(dict):
        def items(self):
            inside.set()
            forked.wait()
            return super().items()

    model = train(OnlineSVM(), messy(50))
    expected = train(copy.deepcopy(model), [({"a": 1}, True)])
    thread = threading.Thread(target=model.learn_one, args=[Slow(b=2), False])
    thread.start()
    inside.wait()
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(60)
        os._exit(state(train(model, [({"a": 1}, True)])) != state(expected))
    forked.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


def test_threads_share_one_model_with_or_without_the_gil():
    script = """
import threading
from streamsvm import OnlineSVM
model = OnlineSVM(adaptive=False, learning_rate=2**-30, power=0)
def work(thread):
    for n in range(3000):
        model.learn_one({"all": 1, "text": f"t{thread} t", f"n{thread} {n}": 1}, True)
        model.predict_proba_one({"text": f"n{n} and more"})
threads = [threading.Thread(target=work, args=[n]) for n in range(4)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
print(model.weights["all"] * 2**30, len(model.weights))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.stdout, done.returncode) == (f"12000.0 {1 + 4 + 4 + 1 + 12000}\n", 0)


def wordy(rows, classes, seed=0):
    random = np.random.default_rng(seed)
    for _ in range(rows):
        label = int(random.integers(classes))
        words = [f"c{label}", *(f"w{n}" for n in random.integers(10**7, size=19))]
        yield dict.fromkeys(words, 1), label


@pytest.mark.parametrize(("rows", "classes"), [(20_000, 100), (4000, 1000)])
def test_the_memory_of_many_classes_follows_the_weights_in_use(rows, classes, tmp_path):
    samples = list(wordy(rows, classes))
    tracemalloc.start()
    try:
        model = train(MulticlassSVM(), samples)
        model.save(tmp_path / "model.svm")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 400e6
    assert np.mean([model.predict_one(x) == y for x, y in samples[-200:]]) > 0.9


@pytest.mark.parametrize("settings", [{}, {"l2": 0.5}, {"max_features": 64}, {"kernel": "poly"}])
def test_where_a_class_keeps_its_weights_changes_nothing(settings, monkeypatch):
    def outcome():
        base = train(MulticlassSVM(**settings), wordy(40, 5))
        parts = [train(copy.deepcopy(base), wordy(40, 7, seed)) for seed in (1, 2)]
        model = train(merge(base, parts), wordy(40, 8, 3))
        in_use = {k: {n: w for n, w in ws.items() if w} for k, ws in model.weights.items()}
        return [model.decision_one(x) for x, _ in wordy(40, 7, 1)], in_use, model.heaviest()

    direct = outcome()
    monkeypatch.setattr(places, "DIRECT", 24)
    assert outcome() == direct
