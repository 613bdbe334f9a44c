"""Scores as the figures that a report shows."""

from typing import Any

import numpy as np

from sentcast.evaluation.intervals import Bootstrap
from sentcast.evaluation.scoring import Scores


def model_figures(scores: Scores, bootstrap: Bootstrap) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for k in (1, 3, 5):
        figures[f"top{k}"] = scores.accuracy(k)
        figures[f"top{k}_interval"] = bootstrap.interval(scores.hits(k))
    return figures | {"perplexity": scores.perplexity()}


def lead_of(model: Scores, rival: Scores, bootstrap: Bootstrap) -> dict[str, Any]:
    """How far one model's top-1 is above another's."""
    difference = model.hits().astype(float) - rival.hits()
    return {"top1": float(difference.mean()), "interval": bootstrap.interval(difference)}


def by_leak(scores: Scores, leaked: np.ndarray) -> dict[str, float | None]:
    parts = {"top1_leaked": scores.hits()[leaked], "top1_unleaked": scores.hits()[~leaked]}
    return {name: float(hits.mean()) if len(hits) else None for name, hits in parts.items()}
