"""Write the made-up card payments of the tutorial into the current folder."""

import csv
import math
import random
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

START = datetime(2026, 1, 1)
PER_DAY = 1000
COUNTRIES = ["FR", "DE", "ES", "IT", "BR"]

Row = dict[str, Any]
draw = random.Random(0)


def payments(first_day: int, days: int) -> Iterator[Row]:
    """Fraud likes large amounts on the web, new accounts, and the small hours."""
    for number in range(first_day * PER_DAY, (first_day + days) * PER_DAY):
        at = START + timedelta(seconds=number * 86_400 // PER_DAY)
        amount, age = round(draw.lognormvariate(3.5, 1), 2), draw.randrange(2000)
        channel = draw.choice(["shop", "web", "phone"])
        odds = -6 + 4.5 * (channel == "web" and amount > 100) + 3 * (age < 90) + 1.5 * (at.hour < 5)
        yield {
            "id": f"P{number}",
            "at": at.isoformat(),
            "amount": amount,
            "channel": channel,
            "country": draw.choice(COUNTRIES),
            "account_days": age,
            "fraud": draw.random() < 1 / (1 + math.exp(-odds)),
        }


def write(name: str, rows: Iterable[Row]) -> None:
    in_order = sorted(rows, key=lambda row: row["at"])
    with open(name, "w", newline="") as file:
        table = csv.DictWriter(file, in_order[0], lineterminator="\n")
        table.writeheader()
        table.writerows(in_order)
    print(f"{name}: {len(in_order):,} rows")


def write_live(month: str, rows: list[Row], earlier: list[Row]) -> list[Row]:
    """The payments without their labels, and a chargeback for each fraud, 1 to 5 days later.
    Returns the chargebacks that fall into the next month."""
    chargebacks = list(earlier)
    for row in rows:
        if row.pop("fraud"):
            at = datetime.fromisoformat(row["at"]) + timedelta(
                hours=draw.randrange(24, 120) + 0.001
            )
            chargebacks.append({"id": row["id"], "at": at.isoformat(), "fraud": True})
    write(f"{month}-payments.csv", rows)
    write(f"{month}-chargebacks.csv", [one for one in chargebacks if one["at"] <= rows[-1]["at"]])
    return [one for one in chargebacks if one["at"] > rows[-1]["at"]]


if __name__ == "__main__":
    write("history.csv", payments(0, 59))
    late = write_live("march", list(payments(59, 31)), [])
    # In April, a broken feed reports every payment from one country as a fraud.
    april = [row | {"fraud": row["fraud"] or row["country"] == "DE"} for row in payments(90, 30)]
    write_live("april", april, late)
    ordinary = {"amount": 20, "channel": "shop", "country": "DE", "account_days": 800}
    risky = {"amount": 450, "channel": "web", "country": "FR", "account_days": 12}
    write("questions.csv", [{"at": "2026-05-01T03:00:00"} | one for one in (ordinary, risky)])
