"""Compares Ocellus with PyTorch, oneDNN and CLBlast. ../compare.sh sets up what this needs.

With --torch-device it also runs by itself, given PyTorch, NumPy and what the build has made.
"""

import argparse
import datetime
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from gpu_problems import GPU_FAMILIES
from problems import FAMILIES, family_of_each
from publish import publish, write_report
from scores import progress_line
from tables import setup_text

ROOT = Path(__file__).resolve().parents[3]


def at_least(least):
    def count(text):
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"{text} is less than {least}")
        return int(text)

    return count


def torch_device(text):
    if not re.fullmatch(r"cpu|cuda(:(0|[1-9]\d?))?", text):
        raise argparse.ArgumentTypeError(f"{text} is not cuda, cuda:N or cpu")
    return text


def existing_file(text):
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return Path(text).absolute()


def read_options():
    parser = argparse.ArgumentParser(prog="compare.sh", description=__doc__.split(". ")[0])
    add = parser.add_argument
    add("--only", metavar="TEXT", action="append", help="only problems with this in them; repeats")
    add("--rounds", metavar="N", type=at_least(1), default=7, help="the default is 7")
    add("--tune", metavar="SECONDS", type=at_least(0), default=1500, help="1500; 0 skips tuning")
    add("--publish", action="store_true", help="also rewrite the manual's figures and the README's")
    add("--again", action="store_true", help="measure nothing, and report the last run again")
    add(
        "--torch-device",
        metavar="DEVICE",
        type=torch_device,
        help="run the problems for a GPU, beside PyTorch alone on cuda, cuda:N or, as a test, cpu",
    )
    for name, path in ("autotune", "bin/ocellus-autotune"), ("bridge", "lib/libpeers_bridge.so"):
        default = str(ROOT / "build" / path)
        add(f"--{name}", metavar="FILE", type=existing_file, default=default, help=f"build/{path}")
    options = parser.parse_args()
    if options.torch_device and options.publish:
        parser.error("only the comparison on a CPU can be published")
    if options.only and options.publish:
        parser.error("only a whole comparison can be published")
    return options


def output_of(*command):
    return subprocess.check_output(command, text=True).strip()


def choose_comparison(options):
    """It imports only the peers that will run, and oneDNN must be loaded before PyTorch is."""
    if options.torch_device:
        from gpu import GpuComparison

        return GpuComparison(options.torch_device)
    from cpu import CpuComparison

    return CpuComparison()


def describe_setup(comparison, options):
    devices = json.loads(output_of(options.autotune, "devices", "--json"))["devices"]
    device = next(device for device in devices if device["default"])
    return {
        "date": str(datetime.date.today()),
        **comparison.describe(device),
        "rounds": options.rounds,
        "versions": {
            "Ocellus": output_of(options.autotune, "--version").split()[-1],
            device["platform"]: device["driver"],
            **comparison.versions(),
        },
    }


def tune(lines, options):
    workload = "\n".join(line for line in lines if not line.startswith("gpt2"))
    if options.tune and workload:
        command = options.autotune, "tune", "--workload", "-", "--budget", str(options.tune)
        tuner = subprocess.run(command, input=workload, text=True, check=False)
        # The status 1 means that some problem failed, which a GPU's run reports in its turn.
        if not (options.torch_device and tuner.returncode == 1):
            tuner.check_returncode()


def measure(options):
    families = GPU_FAMILIES if options.torch_device else FAMILIES
    family_of = {
        line: family
        for line, family in family_of_each(families).items()
        if any(text in line for text in options.only or [""])
    }
    if not family_of:
        sys.exit(f"No problem has {' or '.join(options.only)} in it.")
    comparison = choose_comparison(options)
    from ours import Bridge  # This imports PyTorch.

    run = {"setup": describe_setup(comparison, options), "results": {}, "failures": {}}
    if options.torch_device:
        print(setup_text(run["setup"]), flush=True)
    tune(family_of, options)
    bridge = Bridge(options.bridge)
    for line, family in family_of.items():
        with_copy = family.shows_copy or "copy" in family.targets
        try:
            run["results"][line] = comparison.compare(bridge, line, options.rounds, with_copy)
        except RuntimeError as error:
            if not options.torch_device:
                sys.exit(f"{line}: {error}")
            run["failures"][line] = str(error)
            print(f"{line}: {error}", file=sys.stderr)
        else:
            print(progress_line(line, run["results"][line]), flush=True)
    return run


def main():
    options = read_options()
    folder = Path(os.environ.get("COMPARISON_FOLDER", ROOT / "build/comparison"))
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / "results.json"
    if not options.again:
        record.write_text(json.dumps(measure(options)))
    elif not record.exists():
        sys.exit("There is no earlier run to report.")
    run = json.loads(record.read_text())
    print(write_report(run, folder))
    if run.get("failures"):
        sys.exit(1)
    if options.publish:
        publish(run, ROOT)


main()
