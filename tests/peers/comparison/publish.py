"""Writes a run's report into a folder, or into the manual."""

import re
import sys

from problems import family_of_each
from tables import (
    families_of,
    full_report,
    gpu_report,
    gpu_summary,
    guess_text,
    headline,
    image_report,
    image_summary,
    is_gpu_setup,
    model_report,
    target_table,
)


def write_chart(run, path):
    from chart import draw_chart  # A GPU's report has no chart, and so needs no Matplotlib.

    draw_chart(run, path)


def write_report(run, folder):
    """Returns its summary."""
    page = folder / ("images.md" if run.get("images") else "comparison.md")
    if is_gpu_setup(run["setup"]):
        report, summary = gpu_report(run), gpu_summary(run)
    elif run.get("images"):
        report = f"{model_report(run)}\n\n{image_report(run)}"
        summary = f"{model_report(run)}\n\n{image_summary(run)}"
    else:
        results = run["results"]
        report = f"{model_report(run)}\n\n{full_report(run)}"
        summary = f"{target_table(results)}\n\n{guess_text(results)}"
        write_chart(run, folder / "comparison.svg")
    page.write_text(report + "\n")
    return f"\n{summary}\n\nThe whole report is {page}"


def replace_block(page, what, text):
    marks = rf"(<!-- compare.sh writes {what} from here -->\n).*?(<!-- to here -->)"
    new, count = re.subn(
        marks, lambda found: f"{found[1]}\n{text}\n\n{found[2]}", page.read_text(), flags=re.DOTALL
    )
    if count != 1:
        sys.exit(f"{page} has lost the comments that mark the place of its figures.")
    page.write_text(new)


def publish(run, root):
    if any(line not in run["results"] for line in family_of_each(families_of(run))):
        sys.exit("The last run left out some problems, so it cannot be published.")
    page = root / "docs/figures.md"
    if run.get("images"):
        replace_block(page, "ResNet", model_report(run))
        replace_block(page, "the layers", image_summary(run))
        return
    replace_block(page, "the language models", model_report(run))
    replace_block(page, "the operators", full_report(run))
    replace_block(root / "README.md", "the headline", headline(run))
    write_chart(run, root / "docs/comparison.svg")
