"""What a warm call costs the host from Python, beside the same call from C.

    PYTHONPATH=build/lib/python build/python/bin/python tests/benchmarks/warm_call.py UTILITY

Both sides enqueue behind a user event, so that no kernel takes the core that is being timed.
"""

import json
import subprocess
import sys
import time
from functools import partial
from statistics import median

import pyopencl as cl

import ocellus

CALLS, ROUNDS, TARGET_MICROSECONDS = 32, 201, 25


def from_c(utility, line):
    report = json.loads(subprocess.check_output([utility, "bench", "--latency", "--json", line]))
    return 1e6 * report["latencies"][0]["warm_call_seconds"]


def from_python(call):
    queue = ocellus.default_context().pyopencl_queue()
    call()
    times = []
    for _ in range(ROUNDS):
        gate = cl.UserEvent(queue.context)
        cl.enqueue_barrier(queue, [gate])
        start = time.perf_counter()
        for _ in range(CALLS):
            call()
        times.append((time.perf_counter() - start) / CALLS)
        gate.set_status(cl.command_execution_status.COMPLETE)
        ocellus.finish()
    return 1e6 * median(times)


def main(utility):
    x, other, y = (ocellus.zeros((6, 768)) for _ in range(3))
    row, square = ocellus.zeros(768), ocellus.zeros((768, 768))
    formula = "y0 = silu(x0) * x1"
    calls = {
        "layer_norm x=f32:6x768 weight bias": (partial(ocellus.layer_norm, x, row, row), {"y": y}),
        "matmul a=f32:6x768 b=768x768": (partial(ocellus.matmul, x, square), {"c": y}),
        "binary y=f32:6x768 function=add": (
            partial(ocellus.binary, x, other, function="add"),
            {"y": y},
        ),
        f'expression y0=f32:6x768 x0 x1 formula="{formula}"': (
            partial(ocellus.expression, formula, [x, other]),
            {"y": [y]},
        ),
    }
    print("| Microseconds | C | Python | Python, with a new output |\n| --- | --- | --- | --- |")
    is_met = True
    for line, (call, output) in calls.items():
        times = from_c(utility, line), from_python(partial(call, **output)), from_python(call)
        print(f"| `{line}` | {' | '.join(f'{time:.1f}' for time in times)} |")
        is_met &= times[1] - times[0] <= TARGET_MICROSECONDS
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
