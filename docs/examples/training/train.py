"""Trains a small Llama-style model on the bytes of a text file. Under mpirun it is data-parallel."""

import argparse
import math
import sys
import time
import traceback
from pathlib import Path

import numpy as np
from model import Config, Model
from numpy.typing import NDArray
from optimizer import AdamW
from ranks import Alone, find_ranks

import ocellus

WEIGHT_STREAM, BATCH_STREAM = 0, 1


class TrainingError(Exception):
    """Its message is all that the user needs."""


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def read_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("text", type=Path, help="a file of any text")
    for name, default, meaning in (
        ("steps", 300, "the updates of the weights"),
        ("batch", 16, "the passages in a step, over all ranks"),
        ("length", 128, "the bytes in a passage"),
        ("layers", 2, "the model's layers"),
        ("width", 128, "the values for each token"),
        ("heads", 4, "attention's heads"),
        ("key-heads", 2, "those of them that have keys of their own"),
        ("report", 10, "the steps between lines of progress"),
    ):
        text = f"{meaning} ({default})"
        parser.add_argument(f"--{name}", type=positive, default=default, metavar="N", help=text)
    parser.add_argument("--rate", type=float, default=3e-3, help="the peak learning rate (0.003)")
    parser.add_argument("--seed", type=int, default=0, help="for the weights and the passages (0)")
    options = parser.parse_args(arguments)
    if options.width % (2 * options.heads) or options.heads % options.key_heads:
        parser.error("--width must be a multiple of twice --heads, and that one of --key-heads")
    if not 0 < options.rate < math.inf:
        parser.error("--rate must be positive and finite")
    return options


def read_text(path: Path, length: int) -> NDArray[np.uint8]:
    try:
        text = np.frombuffer(path.read_bytes(), np.uint8)
    except OSError as error:
        raise TrainingError(f"cannot read {path}: {error.strerror}") from None
    if len(text) <= length:
        raise TrainingError(f"{path} has {len(text)} bytes, but --length needs {length + 1}")
    return text


def learning_rate(step: int, steps: int, peak: float) -> float:
    """It rises for a tenth of the steps, and falls along a cosine to a tenth of the peak."""
    return peak * min(1, 10 * (step + 1) / steps) * (0.55 + 0.45 * math.cos(math.pi * step / steps))


class Trainer:
    def __init__(self, options: argparse.Namespace, ranks: Alone) -> None:
        if options.batch % ranks.count:
            raise TrainingError(f"--batch must be a multiple of the {ranks.count} ranks")
        self.options, self.ranks = options, ranks
        self.text = read_text(options.text, options.length)
        sizes = options.layers, options.width, options.heads, options.key_heads, options.length
        # Every rank draws the same weights, and the same updates then keep them the same.
        self.model = Model(Config(*sizes), ocellus.Rng(options.seed, WEIGHT_STREAM))
        self.optimizer = AdamW(self.model.weights.flat, self.model.gradients.flat)

    def passages(self, step: int) -> NDArray[np.uint8]:
        """This rank's part of the step's batch, with one more byte in each for the last target.

        The batches are one random stream, of which each rank draws its own slices. So they do not
        depend on the number of ranks.
        """
        batch, length = self.options.batch, self.options.length
        own = batch // self.ranks.count
        rng = ocellus.Rng(self.options.seed, BATCH_STREAM, step * batch + self.ranks.rank * own)
        places = ocellus.random_uniform(rng, y=(own, 1)).numpy().astype(np.float64)
        starts = (places * (len(self.text) - length)).astype(np.int64)
        return np.stack([self.text[start : start + length + 1] for start in starts.flat])

    def step(self, step: int) -> float:
        """Returns the mean loss before the update."""
        passages = self.passages(step)
        tokens, targets = ocellus.asarray([passages[:, :-1], passages[:, 1:]], "int32")
        losses = self.model.find_gradients(tokens.reshape(-1), targets.reshape(-1))
        self.ranks.average(self.model.gradients.flat)
        self.optimizer.step(learning_rate(step, self.options.steps, self.options.rate))
        return self.ranks.mean(float(losses.numpy().mean()))


def train(options: argparse.Namespace, ranks: Alone) -> None:
    def say(line: str) -> None:
        if ranks.rank == 0:
            print(line, flush=True)

    context = ranks.create_context()
    ocellus.set_default_context(context)
    trainer = Trainer(options, ranks)
    say(
        f"Training {trainer.model.weights.flat.size:,} weights on {len(trainer.text):,} bytes, "
        f"with {ranks.count} x {context.device.name}. The first step compiles the kernels."
    )
    losses, since = [], time.perf_counter()
    for done in range(1, options.steps + 1):
        losses.append(trainer.step(done - 1))
        if not math.isfinite(losses[-1]):
            raise TrainingError(f"the loss is {losses[-1]} at step {done}; try a lower --rate")
        if done in (1, options.steps) or done % options.report == 0:
            seconds = (time.perf_counter() - since) / len(losses)
            speed = (
                f"  {options.batch * options.length / seconds:,.0f} bytes/s"
                f"  {seconds * (options.steps - done):.0f} s left"
            )
            say(
                f"step {done}/{options.steps}  loss {np.mean(losses):.5f}{speed if done > 1 else ''}"
            )
            losses, since = [], time.perf_counter()


def main() -> None:
    options = read_options(sys.argv[1:])
    ranks = find_ranks()
    try:
        train(options, ranks)
    except KeyboardInterrupt:
        ranks.abort(130)
    except (TrainingError, ocellus.Error) as error:
        print(error, file=sys.stderr, flush=True)
        ranks.abort(1)
    except Exception:  # noqa: BLE001 - whatever it is, the other ranks must end too.
        traceback.print_exc()
        ranks.abort(1)


if __name__ == "__main__":
    main()
