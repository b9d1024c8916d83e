"""Whether a contender computed what our call from C did, which has met the reference by then."""

import torch

# Of the largest result. Peers round the terms of 16-bit formulas, and their sums, to 16 bits.
TOLERANCES = {torch.float32: 1e-4, torch.float16: 4e-3, torch.bfloat16: 3e-2}


def greatest_magnitude(tensor):
    return torch.maximum(tensor.amax(), -tensor.amin())


def error_of_values(ours, theirs):
    if not ours.is_floating_point():
        return 0 if torch.equal(ours, theirs) else float("inf")
    tolerance = TOLERANCES[ours.dtype]
    ours, theirs = ours.float(), theirs.float().reshape(ours.shape)
    if (error := greatest_magnitude(ours - theirs)).isfinite():
        return error / (tolerance * greatest_magnitude(ours))
    if not torch.equal(ours.isfinite(), theirs.isfinite()):
        return float("inf")
    largest = ours.nan_to_num(0, 0, 0).abs_().max()
    return (ours - theirs).nan_to_num_(0, 0, 0).abs_().max() / (tolerance * largest)


def error_of_samples(ours, theirs):
    """The generators differ, so it compares the means of the samples and of their squares.

    The allowance is six standard errors, and a rounding of the type.
    """
    rounding = torch.finfo(ours.dtype).eps if ours.is_floating_point() else 0
    errors = []
    for power in 1, 2:
        (spread, mean), (_, other) = (torch.std_mean(t.double() ** power) for t in (ours, theirs))
        allowance = 6 * spread * (2 / ours.numel()) ** 0.5 + 2 * rounding * abs(mean)
        errors.append(abs(mean - other) / allowance)
    return torch.stack(errors).max()


def require_agreement(operator, ours, theirs, peer):
    for name, result in theirs.items():
        tensor = result.cpu()
        if operator == "random_permutation":
            error = error_of_values(ours[name].sort().values, tensor.sort().values)
        elif operator == "dropout" or operator.startswith("random_"):
            error = error_of_samples(ours[name], tensor)
        else:
            error = error_of_values(ours[name], tensor)
        if not error <= 1:
            raise RuntimeError(f"{peer} disagrees on {name}, by {error:.3g} times the allowance")
