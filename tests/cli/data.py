"""Small seeded streams, and the files that hold them."""

import json
import random


def records(count, seed=0, flip_at=None):
    """A noisy linear concept, reversed from `flip_at` on."""
    draw = random.Random(seed)
    for n in range(count):
        a, b, shop = draw.gauss(0, 1), draw.gauss(50, 10), draw.choice(["north", "south"])
        label = a + (b - 50) / 10 + (shop == "north") + draw.gauss(0, 0.2) > 0.5
        flipped = flip_at is not None and n >= flip_at
        yield {"a": round(a, 4), "b": round(b, 3), "shop": shop, "label": label != flipped}


def write_lines(path, rows):
    """JSON Lines. A string is written as it is."""
    lines = (row if isinstance(row, str) else json.dumps(row) for row in rows)
    path.write_text("".join(line + "\n" for line in lines), "utf-8")
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def summary_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
