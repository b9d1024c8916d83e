"""A run's figures as Markdown."""

import textwrap
from statistics import geometric_mean

from gpu_problems import GPU_FAMILIES, GPU_SLOWEST_GUESS
from image_problems import (
    BATCHES,
    GPU_IMAGE_FAMILIES,
    IMAGE_FAMILIES,
    RELAXED,
    batch_of,
)
from problems import BEST, FAMILIES, FLOOR, family_of_each
from scores import (
    IMAGE_PEERS,
    PEERS,
    SLOWEST_GUESS,
    guess_ratio,
    guess_ratios,
    milliseconds,
    ratio,
    scores,
)


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def paragraph(text):
    return textwrap.fill(text, 100)


def figure(value):
    """Three digits at most, and no exponent."""
    return "" if value is None else f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def is_gpu_setup(setup):
    return "torch_device" in setup


def families_for(on_gpu, images):
    if images:
        return GPU_IMAGE_FAMILIES if on_gpu else IMAGE_FAMILIES
    return GPU_FAMILIES if on_gpu else FAMILIES


def families_of(run):
    return families_for(is_gpu_setup(run["setup"]), run.get("images"))


def setup_text(setup):
    versions = ", ".join(f"{name} {number}" for name, number in setup["versions"].items())
    if is_gpu_setup(setup):
        where = f"with Ocellus on {setup['opencl_device']} and PyTorch on {setup['torch_device']}"
    else:
        where = f"on {setup['threads']} threads of {setup['processor']} ({setup['instructions']})"
    return paragraph(
        f"Measured on {setup['date']}, {where}, in {setup['rounds']} rounds. Versions: {versions}."
    )


def target_row(name, rival, ratios, target, verdict):
    span = f"{figure(min(ratios))} to {figure(max(ratios))}"
    return [name, rival, figure(geometric_mean(ratios)), span, target, verdict]


def target_table(results, families=FAMILIES, more_rows=()):
    rows = [
        target_row(score.family.name, score.rival, score.ratios, f"{score.target:g}", score.verdict)
        for score in scores(results, families)
    ]
    return table(["Family", "Beside", "Mean", "Range", "Target", "Verdict"], [*rows, *more_rows])


def guess_text(results):
    ratios = guess_ratios(results)
    if not ratios:
        return "No problem was tuned."
    return paragraph(
        f"Over the {len(ratios)} tuned problems, the guess takes {geometric_mean(ratios):.2f} times "
        f"as long as the tuned choice, and {max(ratios):.2f} at worst. The target is "
        f"{SLOWEST_GUESS}; problems above it: {sum(known > SLOWEST_GUESS for known in ratios)}."
    )


def problem_table(results, families=FAMILIES, peers=(*PEERS, FLOOR)):
    rows = [
        [
            f"`{line}`" + ("" if line in family.large else " †"),
            figure(milliseconds(result)),
            *(figure(ratio(result, rival)) for rival in peers),
            figure(guess_ratio(result)),
        ]
        for line, family in family_of_each(families).items()
        if (result := results.get(line))
    ]
    names = {"copy": "Copy", FLOOR: "Floor"}
    return table(["Problem", "ms", *(names.get(peer, peer) for peer in peers), "Guess"], rows)


def operators_of(run):
    return [family for family in families_of(run) if not family.is_model]


def model_report(run):
    """It leads the manual's page. The other reports leave the models out."""
    results, models = run["results"], [family for family in families_of(run) if family.is_model]
    peers = ["PyTorch", "ONNX Runtime"] if run.get("images") else ["PyTorch"]
    rows = [
        [
            f"`{line}`",
            figure(milliseconds(result)),
            *(figure(ratio(result, peer)) for peer in peers),
            ", ".join(f"{family.targets[peer]:g}" for peer in peers),
        ]
        for line, family in family_of_each(models).items()
        if (result := results.get(line))
    ]
    headings = ["Model", "ms", *(f"Beside {peer}" for peer in peers), "Target"]
    return f"{setup_text(run['setup'])}\n\n{table(headings, rows)}"


def full_report(run):
    results = run["results"]
    parts = [
        "![Each large problem's speed beside the fastest peer](comparison.svg)",
        target_table(results, operators_of(run)),
        guess_text(results),
        problem_table(results, operators_of(run)),
        "† Small, or of a type that has no target. It counts in no mean.",
    ]
    return "\n\n".join(parts)


def failure_notes(run):
    return [f"Failed, and in no mean: `{line}`: {why}" for line, why in run["failures"].items()]


def gpu_summary(run):
    results, more_rows = run["results"], []
    if ratios := guess_ratios(results):
        name = f"The guess's time, on {len(ratios)} of {len(results)} problems"
        verdict = "Met" if geometric_mean(ratios) <= GPU_SLOWEST_GUESS else "Missed"
        more_rows = [target_row(name, "tuned", ratios, f"{GPU_SLOWEST_GUESS} at most", verdict)]
    parts = [setup_text(run["setup"]), target_table(results, families_of(run), more_rows)]
    if not ratios:
        parts.append("No problem was tuned.")
    return "\n\n".join(parts + failure_notes(run))


def gpu_report(run):
    return f"{gpu_summary(run)}\n\n{problem_table(run['results'], families_of(run), ['PyTorch', 'copy'])}"


def by_batch(results, family):
    """The family's means at each batch, and those of its problems that have no target."""
    groups = [[line for line in family.large if batch_of(line) == batch] for batch in BATCHES]
    groups += [[line for line in family.others if (RELAXED in line) == is_so] for is_so in (0, 1)]
    known = [[ratio(results[line], BEST) for line in lines if line in results] for lines in groups]
    return [figure(geometric_mean(ratios)) if ratios else "" for ratios in known]


def image_summary(run):
    results = run["results"]
    layers = [family for family in IMAGE_FAMILIES if BEST in family.targets]
    headings = ["Family", "Layers", *(f"Batch {batch}" for batch in BATCHES), "NCHW", "Relaxed"]
    rows = [[f.name, str(len(f.large) // len(BATCHES)), *by_batch(results, f)] for f in layers]
    parts = [
        target_table(results, operators_of(run)),
        paragraph(
            f"These means are beside {BEST}. The last two are over a few layers, "
            "and have no target."
        ),
        table(headings, rows),
        guess_text(results),
    ]
    return "\n\n".join(parts + failure_notes(run))


def image_report(run):
    return (
        f"{image_summary(run)}\n\n{problem_table(run['results'], operators_of(run), IMAGE_PEERS)}"
    )


def headline(run):
    """A line for each family, beside the peers alone."""
    rows = {}
    for score in scores(run["results"], sorted(FAMILIES, key=lambda family: not family.is_model)):
        if score.rival != FLOOR:
            mean = f"{score.mean:.{2 if score.mean < 1.2 else 1 if score.mean < 10 else 0}f}"
            rows.setdefault(score.family.name, []).append(f"{mean}x {score.rival}")
    return table(
        ["Model or operators", "Speed"], [[name, ", ".join(row)] for name, row in rows.items()]
    )
