"""Timing in alternating rounds, since a machine's speed drifts by more than libraries differ."""

import time
from statistics import median
from typing import NamedTuple


class Pace(NamedTuple):
    turn_seconds: float
    heat_rounds: int


THOROUGH, QUICK = Pace(0.04, 2), Pace(0.008, 1)
LONG_CALL_SECONDS = 0.2


def wait_until_idle():
    """Each library's threads may spin between its own calls, but not into another's turn."""
    while True:
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


def batch(enqueue, wait, calls):
    """A function to time, which enqueues some calls and returns when the device has done them."""

    def run():
        for _ in range(calls):
            enqueue()
        wait()

    return run


def seconds_of(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def take_turn(run, pace):
    """A first call wakes the threads and fills the cache. That matters little to a long one."""
    wait_until_idle()
    first = seconds_of(run)
    if first > LONG_CALL_SECONDS:
        return first
    times = [seconds_of(run)]
    while sum(times) < pace.turn_seconds:
        times.append(seconds_of(run))
    return median(times)


def race(contenders, rounds, pace=THOROUGH):
    """The seconds of each contender in each round.

    After the third, one that takes over a second and is five times the fastest sits out.
    """
    seconds = {name: [] for name in contenders}
    for number in range(rounds):
        for name in list(contenders)[:: -1 if number % 2 else 1]:
            fastest = min(min(times, default=1) for times in seconds.values())
            if number < 3 or min(seconds[name]) < max(1, 5 * fastest):
                seconds[name].append(take_turn(contenders[name], pace))
    return seconds


def fastest_of(runs, pace=THOROUGH):
    """Settles a heat between one library's ways."""
    if len(runs) == 1:
        return runs[0]
    field = dict(enumerate(runs))
    for _ in range(2):
        heat = race(field, pace.heat_rounds, pace)
        best = {number: min(times) for number, times in heat.items()}
        field = {
            number: field[number] for number in best if best[number] < 1.3 * min(best.values())
        }
        if len(field) == 1:
            break
    return runs[min(best, key=best.get)]


def speedup(ours, theirs):
    """The median over the rounds of how many times as fast we were."""
    return median(t / o for o, t in zip(ours, theirs, strict=False))
