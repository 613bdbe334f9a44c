"""A network with its optimiser: one step of learning, and one of measuring."""

from collections.abc import Iterable, Mapping
from functools import lru_cache

import keras
import numpy as np
import tensorflow as tf
from keras import ops

from sentcast.settings.schema import Training
from sentcast.text.windows import NO_LABEL
from sentcast.training.backend import compute_dtype, fused, traced
from sentcast.training.batches import Batch
from sentcast.training.network import Network, State, Tensor
from sentcast.training.sampled_softmax import cross_entropy, exact_totals

STYLE_WEIGHT = 0.3
Shapes = tuple[tuple[str, tuple[int, ...]], ...]


class Learner:
    def __init__(self, settings: Training, shapes: Shapes) -> None:
        self.settings, self.dtype = settings, compute_dtype(settings.precision)
        self.network = Network(settings, dict(shapes), self.dtype)
        self.trained = self.network.trainable_weights
        self.optimizer = keras.optimizers.AdamW(weight_decay=settings.weight_decay, beta_2=0.99)
        self.optimizer.exclude_from_weight_decay(var_names=["bias", "style", "sections", "cases", "separators"])
        self.optimizer.build(self.trained)
        self.state: State = []
        self._learn, self._measure = traced(self._learn_graph), traced(self._measure_graph)
        self._update = fused(lambda gradients: self.optimizer.apply(gradients, self.trained))

    @classmethod
    def of(cls, settings: Training, weights: Mapping[str, np.ndarray]) -> "Learner":
        """With these weights and a fresh optimiser. Fine-tunes in one process share their traced graphs."""
        graph_settings = settings.model_copy(update={"epochs": 1, "learning_rate": 1})
        learner = _cached(graph_settings, tuple(sorted((name, array.shape) for name, array in weights.items())))
        learner.assign(weights)
        learner.restore_optimizer(np.zeros(slot.shape, slot.dtype) for slot in learner.optimizer.variables)
        return learner

    def assign(self, weights: Mapping[str, np.ndarray]) -> None:
        for name, array in weights.items():
            self.network.named[name].assign(array)

    def weights(self) -> dict[str, np.ndarray]:
        return {name: np.array(variable) for name, variable in self.network.named.items()}

    def optimizer_state(self) -> list[np.ndarray]:
        return [np.array(slot) for slot in self.optimizer.variables]

    def restore_optimizer(self, state: Iterable[np.ndarray]) -> None:
        for slot, value in zip(self.optimizer.variables, state, strict=True):
            slot.assign(value)

    def seed_dropout(self, seed: int) -> None:
        self.network.seeds.state.assign([seed, 0])

    def learn(self, batch: Batch, candidates: np.ndarray, log_expected: np.ndarray, rate: float) -> float:
        """Returns the mean loss on the words, as the sampled softmax estimates it."""
        labels = batch.labels[-1:] if self.settings.targets == "last" else batch.labels
        arrays = (batch.inputs, batch.section, labels, candidates, log_expected, np.array(rate, np.float32))
        loss, self.state = self._learn(*arrays, self._state_for(batch))
        return float(loss)

    def measure(self, batches: Iterable[Batch]) -> tuple[float, float]:
        """The exact loss and top-1 accuracy."""
        totals = np.zeros(3)
        for batch in batches:
            labels = batch.labels[-1:] if self.settings.context else batch.labels
            found, self.state = self._measure(batch.inputs, batch.section, labels, self._state_for(batch))
            totals += found
        return float(totals[0] / totals[2]), float(totals[1] / totals[2])

    def _state_for(self, batch: Batch) -> State:
        return self.state if batch.continues else self.network.zero_state(batch.inputs.shape[1])

    def _learn_graph(
        self,
        inputs: Tensor,
        section: Tensor,
        labels: Tensor,
        candidates: Tensor,
        log_expected: Tensor,
        rate: Tensor,
        state: State,
    ) -> tuple[Tensor, State]:
        network = self.network
        (words, cases, separators), weights = _flatten(labels)
        weights /= ops.maximum(ops.sum(weights), 1)
        with tf.GradientTape() as tape:
            summaries, state = network(inputs, section, state, last=self.settings.targets == "last", training=True)
            vectors = network.fast(network.rows(network.output_name, candidates))
            scores = tf.matmul(summaries, vectors, transpose_b=True)
            bias = network.rows("word_bias", candidates) - log_expected
            own_vectors = network.rows(network.output_name, words)
            own_bias = network.rows("word_bias", words)
            own_scores = ops.sum(ops.cast(summaries, "float32") * own_vectors, axis=1) + own_bias
            style_loss = sum(
                ops.sum(weights * ops.sparse_categorical_crossentropy(truth, logits, from_logits=True))
                for truth, logits in zip((cases, separators), network.style(summaries, words), strict=True)
            )
        loss, upstream = cross_entropy(scores, bias, candidates, own_scores, words, weights)
        gradients = tape.gradient(
            [scores, bias, own_scores, style_loss], self.trained, [*upstream, ops.array(STYLE_WEIGHT)]
        )
        self.optimizer.learning_rate.assign(rate)
        self._update([tf.convert_to_tensor(gradient) for gradient in gradients])
        return loss, state

    def _measure_graph(self, inputs: Tensor, section: Tensor, labels: Tensor, state: State) -> tuple[Tensor, State]:
        network = self.network
        (words, _, _), weights = _flatten(labels)
        summaries, state = network(inputs, section, state, last=bool(self.settings.context))
        # In float32: bfloat16 would round rival words to ties, and flatter the accuracy.
        scores = tf.matmul(ops.cast(summaries, "float32"), network.named[network.output_name], transpose_b=True)
        return exact_totals(scores, network.named["word_bias"].value, words, weights), state


_cached = lru_cache(maxsize=1)(Learner)


def _flatten(labels: Tensor) -> tuple[list[Tensor], Tensor]:
    """The three kinds of label, and a weight of 1 where there is one."""
    flat = ops.reshape(labels, (-1, 3))
    return ops.unstack(ops.maximum(flat, 0), axis=1), ops.cast(flat[:, 0] != NO_LABEL, "float32")
