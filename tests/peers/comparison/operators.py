"""Runs one problem through every library that can do it."""

from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

import clblast
import torch
from agreement import require_agreement
from ours import Trial
from problems import OPERATOR, TWINS
from rounds import THOROUGH, Pace, batch, fastest_of, race

import ocellus
from package import Call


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


def checked_run(name, call, enqueue, expected, calls):
    require_agreement(call.facts.operator, expected, call.results_of(enqueue), name)
    # A function that holds only handles does not keep the tensors alive, but this does.
    return {name: batch(enqueue, lambda: call.context.finish(), calls)}


def enter_clblast(trial, expected, calls):
    tensors = trial.facts.tensors.values()
    if trial.facts.operator != "matmul" or any(
        tensor["dtype"] != "f32" or len(tensor["shape"]) != 2 for tensor in tensors
    ):
        return {}
    call = Call(trial)
    return checked_run("CLBlast", call, clblast.product(**call.tensors), expected, calls)


def enter_ours(trial, expected, calls):
    own = {"Ocellus": Call(trial)}
    if trial.facts.guess != trial.facts.choice:
        own["guess"] = Call(trial, ignore_tuning=True)
    field = {}
    for name, call in own.items():
        field |= checked_run(name, call, call.enqueue, expected, calls)
    return field


def enter_twin(trial, expected, calls):
    """The operator that computes what an expression does, if there is one."""
    if not (function := TWINS.get(trial.facts.scalars.get("formula"))):
        return {}
    call = Call(trial)
    *inputs, y = call.tensors.values()
    twin = ocellus.unary if len(inputs) == 1 else ocellus.binary
    enqueue = partial(twin, *inputs, y=y, function=function)
    return checked_run(OPERATOR, call, enqueue, expected, calls)


def enter_copy(trial, calls):
    runs = [trial.timed_copy(by_driver, calls) for by_driver in (False, True)]
    for run in runs:
        run()
    return {"copy": fastest_of(runs)}


@torch.no_grad()
def compare_operator(bridge, line, rules, rounds, with_copy):
    with closing(Trial(bridge, line)) as trial:
        if rules.with_clblast and trial.facts.choice.startswith("clblast"):
            raise RuntimeError("tuning chose CLBlast, which then no longer runs as it is shipped")
        expected = trial.judged_outputs()
        field = enter_ours(trial, expected, rules.calls) | enter_twin(trial, expected, rules.calls)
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
