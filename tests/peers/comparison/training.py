"""Runs whole steps of the training example, and of the same model in PyTorch, both warm."""

import train
from ranks import Alone
from rounds import race
from torch_llama import TorchTrainer


def compare_training(line, rounds):
    """Times "training OPTION=N...", from drawing the passages to the loss on the host."""
    options = train.read_options([train.__file__, *(f"--{word}" for word in line.split()[1:])])
    ours = train.Trainer(options, Alone())
    theirs = TorchTrainer(ours.model)
    passages, rate = ours.passages(0), train.learning_rate(0, options.steps, options.rate)
    field = {"Ocellus": lambda: ours.step(0), "PyTorch": lambda: theirs.step(passages, rate)}
    for _ in range(3):
        loss, other = (step() for step in field.values())
        if not abs(loss - other) < 1e-3:
            raise RuntimeError(f"Ocellus has the loss {loss}, and PyTorch {other}")
    return {"seconds": race(field, rounds), "is_tuned": False}
