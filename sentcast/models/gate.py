"""The blend's weights: a small network that decides, word by word, which experts to trust."""

from dataclasses import dataclass

import numpy as np

from sentcast.models.predictor import softmax

HIDDEN = 16
PENALTY = 6.0
LSTM_HEAD_START = 3.0


@dataclass(frozen=True)
class Gate:
    mean: np.ndarray
    scale: np.ndarray
    hidden: np.ndarray  # (features + 1, HIDDEN); the last row is the bias.
    output: np.ndarray  # (HIDDEN + features + 1, experts); expert 0 is the LSTM.

    def weights(self, features: np.ndarray, present: np.ndarray) -> np.ndarray:
        """(rows, experts), summing to 1 over the experts that are `present`."""
        return self._forward(features, present)[1]

    def _forward(self, features: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        layer = np.ones((len(features), len(self.output)), np.float32)
        layer[:, HIDDEN:-1] = (features - self.mean) * self.scale
        layer[:, :HIDDEN] = np.tanh(layer[:, HIDDEN:] @ self.hidden)
        scores = layer @ self.output
        scores[:, 0] += LSTM_HEAD_START
        return layer, softmax(np.where(present, scores, -np.inf))

    @classmethod
    def fit(cls, features: np.ndarray, present: np.ndarray, chances: np.ndarray) -> "Gate":
        """Maximises the likelihood of held-out words, given each expert's probability for them.

        The penalty does not grow with the text, so with little of it the gate stays with the LSTM.
        """
        from scipy.optimize import minimize

        rows, inputs = len(features), features.shape[1] + 1
        mean, scale = features.mean(axis=0), 1 / (features.std(axis=0) + np.float32(0.05))

        def unpack(flat: np.ndarray) -> "Gate":
            hidden, output = np.split(flat.astype(np.float32), [inputs * HIDDEN])
            return cls(mean, scale, hidden.reshape(inputs, HIDDEN), output.reshape(HIDDEN + inputs, -1))

        def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
            gate = unpack(flat)
            layer, weights = gate._forward(features, present)
            parts = weights * chances
            total = parts.sum(axis=1, keepdims=True) + 1e-30
            d_scores = weights - parts / total
            d_hidden = d_scores @ gate.output[:HIDDEN].T * (1 - layer[:, :HIDDEN] ** 2)
            gradient = np.r_[(layer[:, HIDDEN:].T @ d_hidden).ravel(), (layer.T @ d_scores).ravel()]
            loss = PENALTY / 2 * flat @ flat - np.log(total).sum(dtype=np.float64)
            return loss / rows, (gradient + PENALTY * flat) / rows

        start = np.random.default_rng(0).normal(0, 0.05, inputs * HIDDEN + (HIDDEN + inputs) * chances.shape[1])
        return unpack(minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 120}).x)
