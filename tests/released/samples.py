"""The rows that the stored models learned. Changing one would invalidate the stored answers.

They are drawn with `Random.random` alone, whose sequence Python keeps from version to version.
Every row has all its fields, and no value is extreme.
"""

from datetime import date, datetime, timedelta
from random import Random

FIRST, MORE, PROBES = (300, 1), (300, 2), (200, 3)
"""The count and seed of the rows learned before storing, of those learned after, and of those
that are only scored."""

SHOPS = ("north", "south", "east")
WORDS = [f"{first}{second}" for first in ("ba", "ko", "mi", "tu") for second in "lmnprstv"]


def _draws(count, seed):
    """Two numbers within ±1, a choice of three, and the score that decides the label."""
    random = Random(seed).random
    for _ in range(count):
        a, b, choice = round(2 * random() - 1, 3), round(2 * random() - 1, 3), int(3 * random())
        yield a, b, choice, a - b + 0.8 * (choice - 1)


def payments(count, seed):
    for a, b, choice, score in _draws(count, seed):
        yield {"amount": round(500 + 200 * a, 1), "age": b, "shop": SHOPS[choice]}, score > 0


def numbers(count, seed):
    for a, b, _, _ in _draws(count, seed):
        yield {"a": a, "b": b}, a > b


def rings(count, seed):
    for a, b, _, _ in _draws(count, seed):
        yield {"a": a, "b": b}, a * a + b * b > 0.6


def spelled(negative, positive):
    """Payments under other labels."""
    return lambda count, seed: ((x, positive if y else negative) for x, y in payments(count, seed))


def graded(count, seed):
    for a, b, choice, score in _draws(count, seed):
        grade = "low" if score < -0.5 else "high" if score > 0.5 else "middle"
        yield {"a": a, "b": b, "shop": SHOPS[choice]}, grade


def odd_names(count, seed):
    for a, b, choice, score in _draws(count, seed):
        yield {7: a, ("b", 2): b, ("shop", (1, "x")): SHOPS[choice], 0: a * b}, score > 0


def texts(count, seed):
    """Two words, which tell the two numbers."""
    for a, b, _, _ in _draws(count, seed):
        first, second = WORDS[int(7.99 * (a + 1))], WORDS[16 + int(7.99 * (b + 1))]
        yield {"note": f"{first.title()} and {second}"}, a > b


def numbers_as_text(count, seed):
    """Strings that spell numbers and truth values, which the release learned as categories."""
    for a, b, choice, score in _draws(count, seed):
        x = {
            "a": a,
            "zip": ("75001", "10115", "94103")[choice],
            "member": "true" if b < 0 else "false",
            "version": ("1.10", "1.1", "2e3", "-4")[int(1.99 * (b + 1))],
        }
        yield x, score > 0


def dated(count, seed):
    for x, y in payments(count, seed):
        moment = datetime(2024, 5, 6) + timedelta(hours=x["amount"])
        day = date(moment.year, moment.month, moment.day)
        yield x | {"day": day, "moment": moment, "written": moment.isoformat()}, y


def checked(count, seed):
    return ((x | {"status": "checked"}, y) for x, y in payments(count, seed))


def coded(count, seed):
    """Columns that need a flag: a code, a number with few values, and a leak of the label."""
    for a, b, choice, score in _draws(count, seed):
        x = {"zip": (75001, 10115, 94103)[choice], "stars": round(2 * a), "b": b}
        yield x | {"leak": int(score > 0)}, score > 0


def mixed(count, seed):
    """Columns whose kinds the release inferred: numbers among words, dates, and truth values."""
    for a, b, choice, score in _draws(count, seed):
        day = date(2024, 5, 6) + timedelta(days=round(100 * a))
        x = {"a": a, "b": b, "doors": ("2", "4", "5more")[choice], "day": day.isoformat()}
        yield x | {"member": "true" if b < 0 else "false"}, score > 0


MODELS = {
    # name: the class, its parameters, and its rows
    "default": ("OnlineSVM", {}, payments),
    "untouched": ("OnlineSVM", {}, payments),
    "merged": ("OnlineSVM", {}, payments),
    "pipeline": ("OnlineSVM", {}, numbers),
    "c": ("OnlineSVM", {"C": 0.5, "average": False}, payments),
    "l2": ("OnlineSVM", {"l2": 0.001, "learning_rate": 0.5, "power": 0.4}, payments),
    "plain": ("OnlineSVM", {"adaptive": False, "average": True, "C": 10}, numbers),
    "balanced": ("OnlineSVM", {"class_weight": "balanced"}, spelled(-1, 1)),
    "class-weights": ("OnlineSVM", {"class_weight": {0: 1, 1: 3}}, spelled(0, 1)),
    "labels": ("OnlineSVM", {"labels": ("ham", "spam")}, spelled("ham", "spam")),
    "tuple-labels": ("OnlineSVM", {"labels": ((0, "a"), (1, "b"))}, spelled((0, "a"), (1, "b"))),
    "odd-names": ("OnlineSVM", {}, odd_names),
    "hashed-text": ("OnlineSVM", {"max_features": 64}, texts),
    "numbers-as-text": ("OnlineSVM", {}, numbers_as_text),
    "dates": ("OnlineSVM", {}, dated),
    "poly": ("OnlineSVM", {"kernel": "poly", "max_features": 256}, rings),
    "rbf": ("OnlineSVM", {"kernel": "rbf", "n_components": 32, "seed": 5}, rings),
    "multiclass": ("MulticlassSVM", {}, graded),
    "multiclass-declared": (
        "MulticlassSVM",
        {"labels": ("high", "low", "middle"), "class_weight": {"middle": 2}, "C": 1},
        graded,
    ),
}
