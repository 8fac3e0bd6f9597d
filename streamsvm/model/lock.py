"""A re-entrant lock for the price of a comparison, which a fork cannot leave locked."""

import os
import time

import cython

if not cython.compiled:
    from threading import get_ident as PyThread_get_thread_ident

forks = 0
"""How many forks lie between the first process and this one."""


def _count_fork() -> None:
    global forks
    forks += 1


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_count_fork)


class Lock:
    """Compiled code keeps the GIL from the test to the assignment. Where there is no GIL, the
    critical sections do the same."""

    def __init__(self) -> None:
        self.owner = self.depth = 0
        self.forks = forks

    def acquire(self) -> None:
        while not self._try_to_acquire():
            time.sleep(1e-5)

    def _try_to_acquire(self) -> bool:
        me = PyThread_get_thread_ident()
        with cython.critical_section(self):  # type: ignore[no-untyped-call]
            if self.forks != forks:  # whoever held it stayed behind in the parent
                self.forks, self.depth = forks, 0
            is_mine = self.depth == 0 or self.owner == me
            if is_mine:
                self.owner = me
                self.depth += 1
        return is_mine

    def release(self) -> None:
        with cython.critical_section(self):  # type: ignore[no-untyped-call]
            self.depth = max(0, self.depth - 1)
