"""Weight averaging (Izmailov et al.): the mean of late weights generalises better than the last ones."""

from collections.abc import Mapping

import numpy as np

SNAPSHOTS = 48


def snapshot_steps(steps: int, share: float) -> range:
    """Evenly spaced over the last `share` of training, and ending with its last step."""
    span = round(steps * share)
    return range(steps - 1, steps - 1 - span, -max(1, span // SNAPSHOTS))[::-1]


def with_snapshot(mean: Mapping[str, np.ndarray], count: int, weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The mean of `count` snapshots, and of one more."""
    return {name: old + (weights[name] - old) / (count + 1) for name, old in mean.items()} if count else weights
