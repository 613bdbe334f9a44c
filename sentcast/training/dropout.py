"""Dropout masks cut from a fixed random pattern. Drawing each mask afresh takes as long as a matrix product."""

import math
from typing import Any

import keras
import numpy as np
from keras import ops

Tensor = Any
SHIFTS = 1 << 16


class Dropout:
    """The masks of one pass. Each starts `shift` places into a pattern of its own. With no shift, nothing drops."""

    def __init__(self, shift: Tensor | None) -> None:
        self.shift, self.random = shift, np.random.default_rng(0)

    def __call__(self, x: Tensor, rate: float, shape: tuple[int, ...] | None = None) -> Tensor:
        if self.shift is None or not rate:
            return x
        shape = tuple(shape or x.shape)
        size = math.prod(shape)
        kept = self.random.random(size + SHIFTS, np.float32) >= rate
        pattern = (kept / (1 - rate)).astype(keras.backend.standardize_dtype(x.dtype))
        return x * ops.reshape(ops.slice(ops.convert_to_tensor(pattern), ops.reshape(self.shift, (1,)), (size,)), shape)
