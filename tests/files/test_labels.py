"""Labels as published files spell them."""

import pytest

from streamsvm.errors import SettingsError
from tests.files.samples import as_csv, learn


def table(labels, copies=10):
    return as_csv([{"a": n, "label": label} for n, label in enumerate(labels)] * copies)


@pytest.mark.parametrize(
    ("labels", "classes"),
    [(["Y", "N"], ["N", "Y"]), (["y", "n"], ["N", "Y"]), (["t", "F"], ["f", "t"])],
)
def test_single_letters_need_no_flag(labels, classes, save):
    run = learn(save("a.csv", table(labels))).run
    assert (run.samples, run.model.classes) == (20, classes)
    assert run.model.decision_one({"a": 0}) > 0 > run.model.decision_one({"a": 1})


def test_m_and_f_are_not_true_and_false(save):
    with pytest.raises(SettingsError, match="--labels"):
        learn(save("a.csv", table(["M", "F"])))


@pytest.mark.parametrize("settings", [{"labels": ("low", "high")}, {"multiclass": True}])
def test_a_closing_full_stop_and_letter_case_make_no_other_class(settings, save):
    files = save("a.csv", table(["low", "high"])), save("b.csv", table(["low.", "HIGH."]))
    run = learn(*files, **settings).run
    assert (run.samples, run.model.classes) == (40, ["low", "high"])


def test_small_and_capital_letters_stay_two_classes(save):
    assert learn(save("a.csv", table("aAb")), multiclass=True).run.model.classes == ["a", "A", "b"]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [(["None", "Minor", "Major"], ["None", "Minor", "Major"]), ([1, "None", 2, "NA"], [1, 2])],
)
def test_none_is_a_class_among_words(labels, classes, save):
    assert learn(save("a.csv", table(labels)), multiclass=True).run.model.classes == classes


def test_na_among_words_is_a_stop_that_says_what_to_type(save):
    path = save("a.csv", table(["EU", "NA", "APAC"]))
    with pytest.raises(SettingsError, match=r"--labels EU,APAC,NA\. .* --labels EU,APAC$"):
        learn(path, multiclass=True)
    assert learn(path, multiclass=True, labels=("EU", "APAC", "NA")).run.samples == 30
    assert learn(path, multiclass=True, labels=("EU", "APAC")).run.samples == 20


@pytest.mark.parametrize(
    ("labels", "settings", "warned"),
    [
        ([0] * 500 + [1] * 500, {}, True),
        (sorted("abc" * 50) * 2, {"multiclass": True}, True),
        ([0] * 500 + [1] * 500, {"shuffle": True}, False),
        (([0] * 40 + [1] * 10) * 20, {}, False),
        ([0] * 500 + [1] * 2 + [0] * 500, {}, False),
    ],
)
def test_a_sorted_file_gets_a_warning(labels, settings, warned, save, caplog):
    learn(save("a.csv", table(labels, 1)), block_size=500, **settings)
    assert ("sorted by their label" in caplog.text) == warned
