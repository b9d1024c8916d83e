"""Compares Ocellus with PyTorch, oneDNN and others. ../compare.sh sets up what this needs.

With --torch-device it also runs by itself, given PyTorch, the package ocellus and the bridge.
"""

import argparse
import datetime
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from problems import FLOOR, family_of_each
from publish import publish, write_report
from rounds import QUICK, THOROUGH
from scores import progress_line
from tables import families_for, setup_text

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
    add("--images", action="store_true", help="the image operators and ResNet, instead of the rest")
    add("--only", metavar="TEXT", action="append", help="only problems with this in them; repeats")
    add("--rounds", metavar="N", type=at_least(1), default=7, help="the default is 7")
    add("--tune", metavar="SECONDS", type=at_least(0), default=1500, help="1500; 0 skips tuning")
    add("--publish", action="store_true", help="also rewrite the manual's figures and the README's")
    add("--again", action="store_true", help="measure nothing, and report the last run again")
    add("--resume", action="store_true", help="keep the last run's results, and add what it lacks")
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

        return GpuComparison(options.torch_device, QUICK if options.images else THOROUGH)
    from cpu import CpuComparison, CpuImageComparison

    return CpuImageComparison() if options.images else CpuComparison()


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


def outlives_failures(options):
    return options.torch_device or options.images


def tune(lines, options):
    models = "gpt2", "resnet50", "training"
    workload = "\n".join(line for line in lines if not line.startswith(models))
    if options.tune and workload:
        command = options.autotune, "tune", "--workload", "-", "--budget", str(options.tune)
        tuner = subprocess.run(command, input=workload, text=True, check=False)
        # The status 1 means that some problem failed, which the run may report in its turn.
        if not (outlives_failures(options) and tuner.returncode == 1):
            tuner.check_returncode()


def floor_share(line, options):
    (row,) = json.loads(output_of(options.autotune, "bench", "--json", line))["benchmarks"]
    return row.get("tuned_floor_share", row["guess_floor_share"])


def read_run(record):
    if not record.exists():
        sys.exit("There is no earlier run.")
    return json.loads(record.read_text())


def start_run(setup, options, record):
    run = {"setup": setup, "images": options.images, "results": {}, "failures": {}}
    if options.resume:
        earlier = read_run(record)
        if earlier["setup"] | {"date": setup["date"]} != setup:
            sys.exit(f"The last run had another setup. {setup_text(earlier['setup'])}")
        run["results"] = earlier["results"]
    return run


def measure(options, record):
    """Rewrites the record after each problem, so that a run that is cut short can be resumed."""
    families = families_for(options.torch_device, options.images)
    family_of = {
        line: family
        for line, family in family_of_each(families).items()
        if any(text in line for text in options.only or [""])
    }
    if not family_of:
        sys.exit(f"No problem has {' or '.join(options.only)} in it.")
    comparison = choose_comparison(options)
    from ours import Bridge  # This imports PyTorch.

    from ocellus import Error

    run = start_run(describe_setup(comparison, options), options, record)
    family_of = {line: family for line, family in family_of.items() if line not in run["results"]}
    if options.torch_device:
        print(setup_text(run["setup"]), flush=True)
    tune(family_of, options)
    bridge = Bridge(options.bridge)
    for line, family in family_of.items():
        with_copy = "copy" in family.targets
        try:
            run["results"][line] = comparison.compare(bridge, line, options.rounds, with_copy)
        except (RuntimeError, Error) as error:
            if not outlives_failures(options):
                sys.exit(f"{line}: {error}")
            run["failures"][line] = str(error)
            print(f"{line}: {error}", file=sys.stderr)
        else:
            if FLOOR in family.targets:
                run["results"][line]["floor_share"] = floor_share(line, options)
            print(progress_line(line, run["results"][line]), flush=True)
        record.with_suffix(".new").write_text(json.dumps(run))
        record.with_suffix(".new").replace(record)


def main():
    options = read_options()
    folder = Path(os.environ.get("COMPARISON_FOLDER", ROOT / "build/comparison"))
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / ("images.json" if options.images else "results.json")
    if not options.again:
        measure(options, record)
    run = read_run(record)
    print(write_report(run, folder))
    if run.get("failures"):
        sys.exit(1)
    if options.publish:
        publish(run, ROOT)


main()
