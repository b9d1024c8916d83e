"""The training example's model and optimizer in PyTorch, with autograd."""

import optimizer
import torch
from torch.nn import functional


class TorchTrainer:
    """It starts from the weights that the example's model has now."""

    def __init__(self, model):
        self.config = config = model.config
        self.outer, *self.layers = groups = [
            {name: torch.from_numpy(w.numpy()).requires_grad_() for name, w in group.items()}
            for group in (model.weights.outer, *model.weights.layers)
        ]
        self.parameters = [weight for group in groups for weight in group.values()]
        self.optimizer = torch.optim.AdamW(
            self.parameters,
            betas=(optimizer.BETA1, optimizer.BETA2),
            eps=optimizer.EPSILON,
            weight_decay=optimizer.DECAY,
            fused=True,
        )
        frequencies = 10000.0 ** -(torch.arange(0, config.depth, 2) / config.depth)
        angles = torch.arange(config.length)[:, None] * frequencies
        self.cos, self.sin = angles.cos(), angles.sin()

    def norm(self, x, weight):
        return functional.rms_norm(x, weight.shape, weight, 1e-5)

    def rotate(self, x):
        a, b = x.chunk(2, -1)
        return torch.cat([a * self.cos - b * self.sin, a * self.sin + b * self.cos], -1)

    def layer(self, x, w):
        config = self.config
        heads = (self.norm(x, w["attention_norm"]) @ w["qkv"]).unflatten(-1, (-1, config.depth))
        q, k, v = heads.transpose(1, 2).split([config.heads, *[config.key_heads] * 2], 1)
        y = functional.scaled_dot_product_attention(
            self.rotate(q), self.rotate(k), v, is_causal=True, enable_gqa=True
        )
        x = x + y.transpose(1, 2).flatten(2) @ w["attention_out"]
        gate, up = (self.norm(x, w["feed_norm"]) @ w["gate_up"]).chunk(2, -1)
        return x + (functional.silu(gate) * up) @ w["down"]

    def step(self, passages, rate):
        passages = torch.from_numpy(passages).long()
        x = functional.embedding(passages[:, :-1], self.outer["embedding"])
        for weights in self.layers:
            x = self.layer(x, weights)
        logits = self.norm(x, self.outer["norm"]) @ self.outer["head"]
        loss = functional.cross_entropy(logits.flatten(0, 1), passages[:, 1:].flatten())
        self.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.parameters, optimizer.GREATEST_NORM)
        self.optimizer.param_groups[0]["lr"] = rate
        self.optimizer.step()
        return loss.item()
