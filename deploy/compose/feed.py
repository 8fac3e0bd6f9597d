"""Print made-up card payments as JSON Lines, for ever. The pattern of fraud flips now and then."""

import itertools
import json
import math
import random
import time

PER_SECOND = 200
FLIP_EVERY = 60_000
RISK = {"shop": -1.0, "web": 1.0, "phone": 0.3}


def payment(number: int) -> dict[str, object]:
    amount = random.lognormvariate(3.5, 0.5)
    age = random.uniform(0, 2000)
    channel = random.choice(list(RISK))
    sign = (-1) ** (number // FLIP_EVERY)
    risk = math.log(amount / 40) + sign * (RISK[channel] - (age - 1000) / 600)
    return {
        "amount": round(amount, 2),
        "account_age_days": round(age),
        "channel": channel,
        "label": risk + random.gauss(0, 0.3) > 0.5,
    }


if __name__ == "__main__":
    for number in itertools.count():
        print(json.dumps(payment(number)), flush=True)
        time.sleep(1 / PER_SECOND)
