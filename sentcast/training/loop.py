"""Epochs, early stopping, and a checkpoint after each epoch."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sentcast.errors import SentcastError
from sentcast.memory import release_unused
from sentcast.progress import Epoch, Observer
from sentcast.settings.schema import Training
from sentcast.text.vocabulary import UNKNOWN
from sentcast.training.averaging import snapshot_steps, with_snapshot
from sentcast.training.batches import Windows
from sentcast.training.checkpoint import Checkpoint
from sentcast.training.learner import Learner
from sentcast.training.sampled_softmax import Sampler

WARM_UP_STEPS = 20
DECAYING_SHARE = 0.7


def run_epochs(
    progress: Checkpoint,
    train: Windows,
    validation: Windows,
    settings: Training,
    observer: Observer,
    *,
    pretrained: bool,
) -> Iterator[Checkpoint]:
    """Trains on from `progress`, and yields a checkpoint of it after each epoch.

    All of an epoch's randomness comes from the seed and its number, so a resumed run ends with the
    weights of an unbroken one. `pretrained` weights stay the best unless an epoch betters them.
    """
    learner = Learner.of(settings, progress.weights)
    if progress.optimizer:
        learner.restore_optimizer(progress.optimizer)
    counts = train.label_counts(len(progress.weights["word_bias"]))
    sampler = Sampler(counts, settings.candidates)
    lanes, history = min(settings.batch_size, train.count), progress.history
    batches = math.ceil(train.count / lanes)
    steps = settings.epochs * batches
    snapshots = snapshot_steps(steps, settings.averaging)

    def measure(weights: dict[str, np.ndarray]) -> tuple[float, float]:
        learner.assign(weights)
        # If no training word is unknown, the loss on unknown words only grows, and would stop training early.
        return learner.measure(validation.batches(256 if settings.context else 16), known_only=not counts[UNKNOWN])

    if pretrained and not history:
        history.append(Epoch(0, None, *measure(progress.weights), 0))
    for number in range(history[-1].number + 1 if history else 1, settings.epochs + 1):
        if history and history[-1].number - best_epoch(history, settings).number >= settings.patience:
            break
        random, losses, started = np.random.default_rng([settings.seed, number]), [], time.perf_counter()
        for step, batch in enumerate(train.batches(lanes, random), (number - 1) * batches):
            losses.append(learner.learn(batch, sampler, learning_rate(step, steps, settings), random))
            if step in snapshots:
                progress.average = with_snapshot(progress.average, snapshots.index(step), learner.weights())
            observer.advance(min(1, (step + 1) / steps))
        seconds = time.perf_counter() - started
        release_unused()
        progress.weights = learner.weights()

        # The average lags behind while the network still learns fast. The last weights go last, to train on.
        rivals = [progress.average, progress.weights] if progress.average else [progress.weights]
        results = [Epoch(number, float(np.mean(losses)), *measure(weights), seconds) for weights in rivals]
        if not math.isfinite(results[-1].validation_loss):
            raise SentcastError(f"Training diverged in epoch {number}. Lower learning_rate.")
        history.append(best_epoch(results, settings))
        if best_epoch(history, settings) is history[-1]:
            progress.best = rivals[results.index(history[-1])]
        yield replace(progress, optimizer=learner.optimizer.variables)


def best_epoch(history: Sequence[Epoch], settings: Training) -> Epoch:
    return min(history, key=lambda e: e.validation_loss if settings.monitor == "loss" else -e.validation_accuracy)


def learning_rate(step: int, steps: int, settings: Training) -> float:
    """Rises, holds, and then falls in a line to zero."""
    if settings.schedule == "constant":
        return settings.learning_rate
    rising = (step + 1) / min(WARM_UP_STEPS, 1 + steps / 10)
    return settings.learning_rate * max(0, min(rising, 1, (1 - step / steps) / DECAYING_SHARE))
