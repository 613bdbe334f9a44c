"""The article's recipe in plain Keras: one-hot labels, a full softmax, and one target for each window."""

import os
import time
from typing import Any, NamedTuple

import numpy as np

from sentcast.memory import peak_memory

CONTEXT = 10
BATCH = 2048


class Result(NamedTuple):
    seconds: list[float]  # Of each epoch, without its validation.
    accuracies: list[float]
    targets: int
    peak_memory: int


def train_recipe(train: np.ndarray, validation: np.ndarray, matrix: np.ndarray, epochs: int, patience: int) -> Result:
    """A window is a row of `CONTEXT` word ids and then the next. Id 0 is an unknown word, and never a hit."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # The matrix library that sentcast asks for, to be fair.
    import keras

    keras.utils.set_random_seed(0)
    words, dimensions = matrix.shape
    model = keras.Sequential(
        [
            keras.layers.Embedding(words, dimensions, weights=[matrix]),
            keras.layers.LSTM(256, dropout=0.1, recurrent_dropout=0.1),
            keras.layers.Dropout(0.2),
            keras.layers.Dense(128, activation="relu"),
            keras.layers.Dense(words, activation="softmax"),
        ]
    )
    model.compile(optimizer="adam", loss="categorical_crossentropy", metrics=["accuracy"])
    one_hot = np.zeros((len(train), words), np.int8)
    one_hot[np.arange(len(train)), train[:, -1]] = 1
    seconds: list[float] = []
    accuracies: list[float] = []

    class Stopwatch(keras.callbacks.Callback):
        def on_epoch_begin(self, epoch: int, logs: Any = None) -> None:
            self.started = time.perf_counter()

        def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
            seconds.append(time.perf_counter() - self.started)
            batches = np.array_split(validation[:, :-1], len(validation) // BATCH + 1)
            guesses = np.concatenate([model.predict_on_batch(batch)[:, 1:].argmax(axis=1) + 1 for batch in batches])
            accuracies.append(float((guesses == validation[:, -1]).mean()))
            print(f"recipe, epoch {epoch + 1}: {seconds[-1]:.1f} s, top-1 {accuracies[-1]:.4f}", flush=True)
            model.stop_training = epoch - np.argmax(accuracies) >= patience

    model.fit(train[:, :-1], one_hot, BATCH, epochs, verbose=0, callbacks=[Stopwatch()])
    return Result(seconds, accuracies, len(train), peak_memory())
