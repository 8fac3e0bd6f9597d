"""A generated shop whose orders have a known chance of being frauds, and ways to label them."""

import numpy as np

from streamsvm.protocols import Batch, Records
from tests.library.support import new_run

EPOCH = 1_700_000_000
DAY = 86_400


class Shop:
    """The first third of the orders is history, which comes with its labels. The rest is live, and
    lasts three times `max_age`. A chargeback takes up to 0.7 times `max_age`."""

    def __init__(self, orders=18_000, max_age=10 * DAY, lean=-3.5, seed=0):
        self.max_age, self.random = max_age, np.random.default_rng(seed)
        self.times = EPOCH + np.sort(self.random.uniform(0, 4.5 * max_age, orders))
        basket, courier = self.random.normal(size=orders), self.random.integers(4, size=orders)
        self.chances = 1 / (1 + np.exp(-(lean + 1.2 * basket + 0.8 * (courier == 3))))
        self.frauds = self.random.random(orders) < self.chances
        self.lags = self.random.uniform(0.05, 0.7, orders) * max_age
        self.orders = [
            {"id": f"n{n}", "t": time, "basket": round(size, 3), "courier": "abcd"[number]}
            for n, (time, size, number) in enumerate(
                zip(self.times.tolist(), basket.tolist(), courier.tolist(), strict=True)
            )
        ]
        self.live = range(orders // 3, orders)
        self.settings = {"id": "id", "time": "t", "max_age": max_age}

    def history(self):
        return [self.orders[n] | {"label": bool(self.frauds[n])} for n in range(self.live.start)]

    def label(self, n, lag, is_fraud):
        return {"id": f"n{n}", "t": float(self.times[n] + lag), "label": bool(is_fraud)}

    def chargebacks(self, orders=None):
        return [self.label(n, self.lags[n], True) for n in orders or self.live if self.frauds[n]]

    def clearances(self, share_of_max_age):
        lag = share_of_max_age * self.max_age
        return [self.label(n, lag, False) for n in self.live if not self.frauds[n]]

    def stream(self, labels):
        """The live orders and these labels, in order of time."""
        first, last = self.times[self.live.start], self.times[-1]
        labels = [label for label in labels if first <= label["t"] <= last]
        return sorted(self.orders[self.live.start :] + labels, key=lambda event: event["t"])

    def case(self, name):
        """A stream, and the settings that it needs."""
        silence = {"expired_label": False}
        if name == "frauds are known sooner":
            return self.stream(self.chargebacks() + self.clearances(0.85)), {}
        if name == "labels are corrected":
            settled = [self.label(n, self.max_age / 500, False) for n in self.live]
            return self.stream(self.chargebacks() + settled), silence
        if name == "labels have a reason":
            labels = self.chargebacks(range(len(self.orders)))
            return self.stream([label | {"reason": "stolen"} for label in labels]), silence
        events = self.stream(self.chargebacks())
        if name == "too many wait":
            return events, silence | {"max_pending": len(self.live) // 4}
        if name == "one wrong clock":
            events[len(events) // 2] = events[len(events) // 2] | {"t": EPOCH + 4000 * DAY}
        return events, silence

    def trained_run(self, **settings):
        run = new_run(**self.settings, **settings)
        feed(run, self.history())
        return run

    def frauds_among_oldest(self, count):
        """How many frauds a run must have counted once it has judged so many orders, if it judges
        them all at one age."""
        return int(self.frauds[:count].sum())


CASES = [
    "silence means no fraud",
    "too many wait",
    "one wrong clock",
    "frauds are known sooner",
    "labels are corrected",
    "labels have a reason",
]


def feed(run, events):
    return run.process(Batch(Records(list(events))))


def frauds_counted(summary):
    return sum(summary.confusion[1])
