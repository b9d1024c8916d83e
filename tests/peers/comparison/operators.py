"""Runs one problem through every library that can do it."""

from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

import torch
from agreement import require_agreement
from ours import Trial
from rounds import THOROUGH, Pace, batch, fastest_of, race


@dataclass
class Rules:
    """Who takes part, and how they are timed."""

    peers: dict  # The module with each one's ways.
    device: torch.device  # Where their tensors are.
    calls: int  # How many are enqueued before each wait.
    with_clblast: bool
    pace: Pace = THOROUGH


def checked_runs(peer, trial, expected, rules):
    """Each way is checked on fresh data, since a call in place changes that."""
    runs = []
    operator = trial.facts.operator
    ways = getattr(rules.peers[peer], operator, lambda **_: ())
    wait = partial(torch.get_device_module(rules.device).synchronize, rules.device)
    with suppress(NotImplementedError):
        for way in ways(**trial.arguments(rules.device)):
            require_agreement(operator, expected, way.results(), peer)
            runs.append(batch(way.run, wait, rules.calls))
    return runs


def enter_clblast(trial, expected, calls):
    tensors = trial.facts.tensors.values()
    if trial.facts.operator != "matmul" or any(
        tensor["dtype"] != "f32" or len(tensor["shape"]) != 2 for tensor in tensors
    ):
        return {}
    enqueue = trial.function("clblast")
    require_agreement("matmul", expected, trial.results_of(enqueue, are_ours=False), "CLBlast")
    return {"CLBlast": trial.timed(enqueue, calls)}


def enter_ours(trial, calls):
    plans = {"Ocellus": trial.function("call")}
    if trial.facts.guess != trial.facts.choice:
        plans["guess"] = trial.function("run", trial.facts.guess.encode())
    for enqueue in plans.values():
        results = trial.results_of(enqueue, are_ours=True)
    field = {name: trial.timed(enqueue, calls) for name, enqueue in plans.items()}
    return field, {name: tensor.clone() for name, tensor in results.items()}


def enter_copy(trial, calls):
    runs = [trial.timed(trial.function("copy", by_driver), calls) for by_driver in (False, True)]
    for run in runs:
        run()
    return {"copy": fastest_of(runs)}


@torch.no_grad()
def compare_operator(bridge, line, rules, rounds, with_copy):
    with closing(Trial(bridge, line)) as trial:
        if rules.with_clblast and trial.facts.choice.startswith("clblast"):
            raise RuntimeError("tuning chose CLBlast, which then no longer runs as it is shipped")
        field, expected = enter_ours(trial, rules.calls)
        for peer in rules.peers:
            if runs := checked_runs(peer, trial, expected, rules):
                field[peer] = fastest_of(runs, rules.pace)
        if not field.keys() & rules.peers.keys():
            raise RuntimeError("no peer can run it")
        if rules.with_clblast:
            field |= enter_clblast(trial, expected, rules.calls)
        if with_copy:
            field |= enter_copy(trial, rules.calls)
        seconds = {
            name: [time / rules.calls for time in times]
            for name, times in race(field, rounds, rules.pace).items()
        }
        if with_copy:
            seconds["copy"] = [time / trial.facts.copy_share for time in seconds["copy"]]
        return {"seconds": seconds, "choice": trial.facts.choice, "is_tuned": trial.facts.is_tuned}
