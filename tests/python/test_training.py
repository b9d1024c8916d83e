"""The training example, beside PyTorch and on two ranks. All tests share one model's programs."""

import os
import re
import subprocess
import sys

import numpy as np
import pytest
import train
from ranks import Alone
from torch_llama import TorchTrainer

STEPS = 20
TEXT = train.__file__
OPTIONS = f"--steps {STEPS} --batch 4 --length 16 --width 64 --rate 0.01 --report 1".split()
MPIRUN = "mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "2"


def run(*arguments, launcher=()):
    command = *launcher, sys.executable, train.__file__, *OPTIONS, *map(str, arguments)
    # Ranks on one host need no network.
    environment = os.environ | {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=600, check=False
    )


def losses_of(process):
    assert process.returncode == 0, process.stderr
    return [
        float(loss) for loss in re.findall(r"^step .* loss (\S+)", process.stdout, re.MULTILINE)
    ]


def test_losses_are_those_of_pytorch():
    options = train.read_options([TEXT, *OPTIONS])
    ours = train.Trainer(options, Alone())
    theirs = TorchTrainer(ours.model)
    rates = [train.learning_rate(step, STEPS, options.rate) for step in range(STEPS)]
    expected = [theirs.step(ours.passages(step), rate) for step, rate in enumerate(rates)]
    losses = [ours.step(step) for step in range(STEPS)]
    np.testing.assert_allclose(losses, expected, rtol=0, atol=1e-3)
    assert losses[-1] < losses[0] - 1


def test_two_ranks_give_the_losses_of_one():
    alone, together = losses_of(run(TEXT)), run(TEXT, launcher=MPIRUN)
    assert len(alone) == STEPS
    np.testing.assert_allclose(losses_of(together), alone, rtol=0, atol=1e-4)
    assert "with 2 x" in together.stdout


def test_a_failure_ends_all_ranks():
    process = run(TEXT, "--batch", 3, launcher=MPIRUN)
    assert process.returncode == 1
    assert "--batch must be a multiple of the 2 ranks" in process.stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("missing", "cannot read {}: No such file or directory"),
        ("", "cannot read {}: Is a directory"),
        ("short", "{} has 16 bytes, but --length needs 17"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, message):
    (tmp_path / "short").write_bytes(b"x" * 16)
    process = run(tmp_path / name)
    assert (process.returncode, process.stderr) == (1, message.format(tmp_path / name) + "\n")
