"""A softmax over a few candidates in place of the whole vocabulary: the largest saving in training."""

from typing import Any

import numpy as np
from keras import ops

from sentcast.training.backend import fused

Tensor = Any


class Sampler:
    """Half of the candidates are the most frequent words. The rest are drawn, and stand in for all others."""

    def __init__(self, counts: np.ndarray, candidates: int) -> None:
        exact = len(counts) if not candidates or len(counts) < 1.5 * candidates else candidates // 2
        self.head, self.draws = np.arange(exact), candidates - exact if exact < len(counts) else 0
        weights = (counts[exact:] + 1.0) ** 0.75
        self.expected = weights * self.draws / max(weights.sum(), 1)
        self.cumulative = np.cumsum(self.expected)

    def draw(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Word ids, and the log of how often each is expected among them (the log-Q correction)."""
        # One draw from each stratum has less variance than as many independent draws.
        drawn = self.cumulative[:-1].searchsorted(np.arange(self.draws) + random.random(self.draws))
        ids = np.r_[self.head, len(self.head) + drawn].astype(np.int32)
        return ids, np.r_[np.zeros(len(self.head)), np.log(self.expected[drawn])].astype(np.float32)


@fused
def cross_entropy(
    scores: Tensor, bias: Tensor, candidates: Tensor, own_scores: Tensor, labels: Tensor, weights: Tensor
) -> tuple[Tensor, list[Tensor]]:
    """The weighted loss of each label against the other candidates.

    Also gives its gradients for `scores`, `bias` and `own_scores`, which come from the same pass
    over the (targets, candidates) matrix that automatic differentiation would make several times.
    """
    rivals = ops.where(candidates[None] == labels[:, None], -1e9, ops.cast(scores, "float32") + bias)
    top = ops.maximum(ops.max(rivals, axis=1), own_scores)
    rival_odds, own_odds = ops.exp(rivals - top[:, None]), ops.exp(own_scores - top)
    total = ops.sum(rival_odds, axis=1) + own_odds
    d_scores = rival_odds * (weights / total)[:, None]
    loss = ops.sum(weights * (ops.log(total) + top - own_scores))
    return loss, [ops.cast(d_scores, scores.dtype), ops.sum(d_scores, axis=0), weights * (own_odds / total - 1)]


@fused
def exact_totals(scores: Tensor, bias: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """Over the whole vocabulary: the summed loss, the hits and the targets, each for known words and for all."""
    scores = ops.cast(scores, "float32") + bias
    own = ops.take_along_axis(scores, labels[:, None], axis=1)[:, 0]
    hits = ops.cast(own >= ops.max(scores[:, 1:], axis=1), "float32")
    parts = ops.stack([ops.logsumexp(scores, axis=1) - own, hits, ops.ones_like(own)]) * weights
    return ops.stack([ops.sum(parts * ops.cast(labels > 0, "float32"), axis=1), ops.sum(parts, axis=1)])
