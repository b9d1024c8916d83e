"""Ordinary data. That of our checks has huge means and infinities, which peers do not expect."""

import torch
from problems import ADAMW


def fill_inputs(operator, scalars, inputs):
    if operator.startswith("random_"):  # Their parameters are ordinary already.
        return
    torch.manual_seed(0)
    for tensor in inputs.values():
        tensor.copy_(torch.randn(tensor.shape))
    if scalars.get("function") == "log":
        inputs["x"].abs_().add_(0.01)
    if "running_variance" in inputs:
        inputs["running_variance"].abs_().add_(0.5)
    if operator == "rotary":
        positions, frequencies = inputs["positions"], inputs["frequencies"]
        positions.copy_(torch.arange(positions.numel()).view(positions.shape))
        frequencies.copy_(10000 ** -(torch.arange(len(frequencies)) / len(frequencies)))
    if operator == "scatter":
        # PyTorch leaves open which of two equal indices wins, so only those that add may repeat.
        rows, count = len(inputs["y"]), len(inputs["indices"])
        drawn = torch.randint(rows, (count,)) if scalars["add"] else torch.randperm(rows)[:count]
        inputs["indices"].copy_(drawn)
    if operator == "softmax_backward":
        inputs["y"].copy_(inputs["y"].softmax(scalars["axis"]))
    if operator == "cross_entropy":
        inputs["targets"].random_(inputs["x"].shape[-1])
    if operator == "attention_backward":
        attend = torch.ops.aten._scaled_dot_product_flash_attention_for_cpu
        y, logsumexp = attend(*(inputs[name] for name in "qkv"), is_causal=bool(scalars["causal"]))
        inputs["y"].copy_(y)
        inputs["logsumexp"].copy_(logsumexp)
    if scalars.get("formula") == ADAMW:
        inputs["x3"].abs_().add_(0.5)
    if "rstd" in inputs:
        rows = inputs["x"].float()
        if "mean" in inputs:
            rows = rows - inputs["mean"].copy_(rows.mean(-1))[:, None]
        inputs["rstd"].copy_((rows.square().mean(-1) + 1e-5).rsqrt())
