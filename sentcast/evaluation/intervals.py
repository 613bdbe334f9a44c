"""95% intervals from a bootstrap over documents: the words of one document are not independent."""

import numpy as np

RESAMPLES = 1000


class Bootstrap:
    """Every figure is drawn from the same resamples, so a difference of two models is a paired one."""

    def __init__(self, document: np.ndarray) -> None:
        _, self.document = np.unique(document, return_inverse=True)
        count, random = int(self.document.max()) + 1, np.random.default_rng(0)
        self.draws = np.empty((RESAMPLES, count), np.float32)
        for draw in self.draws:
            draw[:] = np.bincount(random.integers(count, size=count), minlength=count)
        self.words = self._totals(np.ones(len(document)))

    def _totals(self, values: np.ndarray) -> np.ndarray:
        return self.draws @ np.bincount(self.document, values).astype(np.float32)

    def interval(self, values: np.ndarray) -> list[float] | None:
        """Of the mean of one value for each word. A single document gives none."""
        if self.draws.shape[1] < 2:
            return None
        return np.quantile(self._totals(values) / self.words, [0.025, 0.975]).tolist()
