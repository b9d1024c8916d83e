"""From seconds to ratios, and from those to the targets. A ratio above 1 is in our favour."""

from dataclasses import dataclass
from statistics import geometric_mean, median

from problems import BEST, FLOOR, Family
from rounds import speedup

PEERS = "PyTorch", "oneDNN", "CLBlast"
IMAGE_PEERS = "PyTorch", "oneDNN", "tinygrad", "ONNX Runtime"
SLOWEST_GUESS = 1.2


def ratio(result, rival):
    """None if the rival cannot do the problem."""
    if rival == FLOOR:
        return result.get("floor_share")
    seconds = result["seconds"]
    names = ("oneDNN", "PyTorch") if rival == BEST else (rival,)
    ratios = [speedup(seconds["Ocellus"], seconds[name]) for name in names if name in seconds]
    return min(ratios, default=None)


def guess_ratio(result):
    """The guess's time over the tuned choice's, or None if the problem was not tuned."""
    return ratio(result, "guess") or (1.0 if result["is_tuned"] else None)


def guess_ratios(results):
    return [known for result in results.values() if (known := guess_ratio(result))]


def milliseconds(result):
    return 1e3 * median(result["seconds"]["Ocellus"])


def progress_line(line, result):
    rivals = [name for name in (*result["seconds"], FLOOR) if name != "Ocellus"]
    ratios = [f"{known:.2f}x {name}" for name in rivals if (known := ratio(result, name))]
    return f"{line}: {milliseconds(result):.3f} ms, {', '.join(ratios)}"


@dataclass
class Score:
    """One target of a family, with the ratio of each large problem."""

    family: Family
    rival: str
    target: float
    ratios: list

    @property
    def mean(self):
        return geometric_mean(self.ratios)

    @property
    def verdict(self):
        if self.mean < self.target:
            return "Missed"
        low = sum(ratio < self.family.least_share * self.target for ratio in self.ratios)
        return f"Missed on {low} of {len(self.ratios)} shapes" if low else "Met"


def scores(results, families):
    for family in families:
        for rival, target in family.targets.items():
            ratios = [ratio(results[line], rival) for line in family.large if line in results]
            if ratios := [known for known in ratios if known]:
                yield Score(family, rival, target, ratios)
