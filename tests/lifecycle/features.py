"""Pipelines for `--pipeline`, and the payments that they are for."""

import math
import random
from datetime import UTC, datetime, timedelta
from functools import partial
from threading import Lock

from river import base, compose, feature_extraction, preprocessing, stats, utils

HERE = __name__
EPOCH = 1_700_000_000


def payments(count, seed=0, start=0):
    """One a minute. Some shops are crooked, which only their labels can tell."""
    draw = random.Random(seed)
    for n in range(start, start + count):
        shop, amount = draw.randrange(40), round(draw.lognormvariate(3, 0.8), 2)
        odds = -2.5 + 4.5 * (shop % 4 == 0) + math.log(amount / 20) + draw.gauss(0, 0.5)
        fields = {"card": f"c{draw.randrange(30)}", "shop": f"s{shop}", "amount": amount}
        yield {"id": f"p{n}", "t": EPOCH + 60 * n} | fields | {"label": odds > 0}


def with_late_labels(records, lag=50):
    """Each label comes by itself, `lag` minutes after its record."""
    events = []
    for record in map(dict, records):
        label = {"id": record["id"], "t": record["t"] + 60 * lag + 1, "label": record.pop("label")}
        events += [record, label]
    return sorted(events, key=lambda event: event["t"])


def build():
    hourly = utils.TimeRolling(stats.Sum, timedelta(hours=1))
    return (
        compose.FuncTransformer(lambda x: {"size": math.log(x["amount"])})
        + feature_extraction.Agg(on="amount", by="card", how=hourly)
        + feature_extraction.TargetAgg(by="shop", how=stats.BayesianMean(0.3, 2))
    )


def card_means():
    return feature_extraction.Agg("amount", "card", stats.Mean()) + compose.Select("amount")


def selected():
    return compose.Select("amount", "card", "shop", "t")


def projected():
    """It draws random weights for each name, when it first sees that."""
    numbers = compose.SelectType(float)
    return numbers | feature_extraction.RBFSampler(seed=1, n_components=4)


def words():
    return feature_extraction.TFIDF(on="text", ngram_range=(1, 2))


def hour():
    return compose.FuncTransformer(lambda x: {"hour": datetime.fromtimestamp(x["t"], UTC).hour})


def with_a_model():
    from streamsvm import OnlineSVM

    return preprocessing.StandardScaler() | OnlineSVM()


def a_class():
    return preprocessing.StandardScaler


def uncopiable():
    counting = feature_extraction.TFIDF(on="text", preprocessor=partial(max, Lock()))
    return counting | preprocessing.StandardScaler()


def named_by_sets():
    return compose.FuncTransformer(lambda x: {frozenset([x["card"], x["shop"]]): 1})


class Homemade:
    def __init__(self, table=None):
        self.table, self.seen = table, 0

    def learn_one(self, x):
        self.seen += 1

    def transform_one(self, x):
        return {"amount": x["amount"]}


class Unpicklable(base.Transformer):
    def __init__(self):
        self.numbers = (n for n in range(3))

    def transform_one(self, x):
        return x
