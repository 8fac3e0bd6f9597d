"""The stream's own time, which no single record or producer can run away with.

A time that lies a little ahead moves the clock at once. One that lies far ahead is doubted: either
the stream has paused, or a producer's clock is wrong. The records that follow tell which. After a
pause they all lie ahead, while beside a wrong clock the others go on from the present.
"""

import logging

import cython
import numpy as np

if not cython.compiled:
    from math import inf as INFINITY

    from streamsvm.run.late.keys import LABEL, RECORD

TRUSTED_SHARE = 0.05  # of max_age, by which one record may move the clock
TRUSTED_STEPS = 4  # in a slow stream, that many of its usual steps
FEWEST_VOTES, VOTES_AN_AGE, MOST_VOTES = 3, 32, 10_000
NOBODY = -(2**62)

log = logging.getLogger("streamsvm")


class Jump:
    """The records in a row, up to the latest, whose times lie far ahead."""

    STORED = "votes first_entry earliest origin has_many_origins"

    def __init__(self) -> None:
        self.votes: list[tuple[float, int, int]] = []
        """Each one's time, its origin, and the number of the next entry."""
        self.first_entry, self.earliest = 0, 0.0
        self.origin, self.has_many_origins = NOBODY, False

    def add(self, time: float, origin: int, entry: int) -> None:
        if not self.votes:
            self.first_entry, self.earliest = entry, time
            self.origin, self.has_many_origins = origin, False
        self.earliest = min(self.earliest, time)
        self.has_many_origins |= origin != self.origin
        self.votes.append((time, origin, entry))
        if len(self.votes) > 2 * MOST_VOTES:
            del self.votes[:MOST_VOTES]


class Clock:
    """Ages are measured on `now`, which never goes back. It is the latest believed time, plus an
    offset that changes only when the clock has to leave a wrong time that it had believed."""

    STORED = (
        "time offset usual_step floors jump longest_refuted strays origins origin_times "
        "landed since_landing behind latest_behind left left_now "
        "last_believed ahead_from ahead_to"
    )

    def __init__(self, max_age: float) -> None:
        self.max_age = max_age
        self.time, self.offset, self.usual_step = -INFINITY, 0.0, 0.0
        self.floors: list[tuple[int, float]] = []
        """For each jump, the first entry that came after it, and `now` once it was believed."""
        self.jump = Jump()
        self.longest_refuted = 0
        self.strays = 0
        """How many times lay far ahead, and proved wrong."""
        self.origins, self.origin_times = [NOBODY, NOBODY], [-INFINITY, -INFINITY]
        """The last two origins of records, and `now` when each was last believed."""
        self.landed, self.since_landing = -INFINITY, 0
        """The first time, or that after the last long jump, and the believed times since."""
        self.behind, self.latest_behind = 0, -INFINITY
        """How many records in a row lay long before `landed`, and the latest of their times."""
        self.left, self.left_now = -INFINITY, 0.0
        """The time that the clock last went back from, and `now` then."""
        self.last_believed = self.ahead_from = self.ahead_to = -INFINITY
        """The time of the last record that was believed, and the stretch that doubted times have
        covered, step by step, since that last changed."""
        self.has_warned = False

    def is_running(self) -> bool:
        return self.time > -INFINITY

    def now(self) -> float:
        return self.time + self.offset

    def age(self, entry: int, stamp: float) -> float:
        """That of an entry which was stamped with `now` as it came. One that came while a jump was
        in doubt, or before any time, is as old as the moment when the clock caught up."""
        for k in range(len(self.floors) - 1, -1, -1):
            floor = self.floors[k]
            if floor[0] <= entry:
                floor_time: float = floor[1]
                return self.now() - max(stamp, floor_time)
        return self.now() - stamp

    def forget_before(self, entry: int) -> None:
        while len(self.floors) > 1 and self.floors[1][0] <= entry:
            del self.floors[0]

    def show(self, time: float, origin: int, sort: int, entry: int, at_stake: int) -> None:
        """Take in a record's time. `entry` is the number of the next entry, and `at_stake` how
        many wait. An origin is a number from 0, such as that of a partition."""
        if not self.is_running():
            self.time = self.landed = time
            self.floors = [(0, time)]
        if time > self.time + self._trusted_step():
            self._follow_doubted(time)
            self.jump.add(time, -1 - origin if sort == LABEL else origin, entry)
            if self._is_jump_borne_out(time, at_stake):
                self._jump()
        elif time < self.landed - self.max_age:
            if sort == RECORD:
                self._doubt_landing(time)
        elif time >= self.time - self.max_age and not self._has_stopped(time):
            self._believe(time)
            if sort != LABEL:
                self._note_origin(origin)

    def _trusted_step(self) -> float:
        slow = min(TRUSTED_STEPS * self.usual_step, self.max_age)
        return max(TRUSTED_SHARE * self.max_age, slow)

    def _follow_doubted(self, time: float) -> None:
        step = self._trusted_step()
        if not self.ahead_from - step <= time <= self.ahead_to + step:
            self.ahead_from = self.ahead_to = time
        self.ahead_to = max(self.ahead_to, time)

    def _has_stopped(self, time: float) -> bool:
        """A time that stands still while those ahead go on is a stopped clock's, and has no say."""
        stretch = self.ahead_to - self.ahead_from if self.ahead_to > -INFINITY else 0.0
        return time == self.last_believed and stretch > self._trusted_step()

    def _believe(self, time: float) -> None:
        if time != self.last_believed:
            self.last_believed, self.ahead_from, self.ahead_to = time, -INFINITY, -INFINITY
        if self.jump.votes:
            self._refute_jump()
        self.behind = 0
        self.since_landing += 1
        self._step_to(time)

    def _step_to(self, time: float) -> None:
        if time > self.time:
            self.usual_step += (min(time - self.time, self.max_age) - self.usual_step) / 8
            self.time = time

    def _note_origin(self, origin: int) -> None:
        if self.origins[0] != origin:
            self.origins = [origin, self.origins[0]]
            self.origin_times[1] = self.origin_times[0]
        self.origin_times[0] = self.now()

    def _refute_jump(self) -> None:
        if not self.has_warned and self.jump.earliest > self.time + self.max_age:
            self.has_warned = True
            log.warning(
                "a record has the time %s, while the stream is at %s: such times move no clock, "
                "and are counted in stray_times",
                *(_spelled(self.jump.earliest), _spelled(self.time)),
            )
        self.strays += len(self.jump.votes)
        self.longest_refuted = max(self.longest_refuted, len(self.jump.votes))
        self.jump.votes = []

    def _is_jump_borne_out(self, time: float, at_stake: int) -> bool:
        """The further the jump and the more that would expire, the more records must agree: and
        far more than have ever agreed in vain. While other origins had been heard from, one alone
        must also go on for as long as the jump, or for max_age."""
        distance = self.jump.earliest - self.time
        needed = min(at_stake / 4, VOTES_AN_AGE * max(1.0, distance / self.max_age))
        needed = min(max(needed, FEWEST_VOTES + 4 * self.longest_refuted), MOST_VOTES)
        if len(self.jump.votes) < needed:
            return False
        rival = 1 if self.origins[0] == self.jump.origin else 0
        if self.jump.has_many_origins or self.origin_times[rival] < self.now() - self.max_age:
            return True
        return time - self.jump.earliest >= min(distance, self.max_age)

    def _jump(self) -> None:
        """Go to the earliest of the doubted times, and on through those that follow from it."""
        doubted, self.jump = self.jump, Jump()
        target = doubted.earliest
        if target > self.time + self.max_age:
            self.landed, self.since_landing = target, 0
        time_away = self.now() - self.left_now
        if self.left - self.max_age <= target <= self.left + time_away + self.max_age:
            self._reset_to(target)  # it is back where it was, so that was no pause
            self.left = -INFINITY
        self._step_to(target)
        for time, origin, entry in doubted.votes:
            if time > self.time + self._trusted_step():
                self.jump.add(time, origin, entry)
            else:
                self.jump.votes = []
                self._step_to(time)
        self.floors.append((doubted.first_entry, self.now()))
        self.longest_refuted //= 2

    def _doubt_landing(self, time: float) -> None:
        """The first time, or a jump, was wrong if more records now come from long before it."""
        self.latest_behind = max(self.latest_behind, time) if self.behind else time
        self.behind += 1
        if self.behind >= min(max(self.since_landing, FEWEST_VOTES), MOST_VOTES):
            self.left, self.left_now = self.time, self.now()
            self._reset_to(self.latest_behind)
            self.jump = Jump()

    def _reset_to(self, time: float) -> None:
        """Follow the stream from this time on, without making anything older."""
        self.offset = self.now() - time
        self.time = self.landed = time
        self.since_landing = self.behind = 0


def _spelled(time: float) -> str:
    return f"{np.datetime64(int(time), 's')}Z"
