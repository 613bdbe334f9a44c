"""The LSTM's steps through a window, with their gradient written out.

Automatic differentiation makes some thirty passes over the gates at each step, and sums the recurrent
weights' gradient step by step. Here a step is one product and one pass each way, and that sum is one product.
"""

from typing import Any

from keras import ops

from sentcast.training.backend import fused

Tensor = Any


@ops.custom_gradient
def recur(projected: Tensor, recurrent: Tensor, h: Tensor, c: Tensor, remembers: Tensor, mask: Tensor) -> Any:
    """Each step's output, and the last cell state. No gradient flows into the window before.

    `projected` is (steps, lanes, 4 * units): the inputs' part of the gates, in Keras's order.
    `remembers` is (steps, lanes, 1), and 0 where a lane forgets its state. `mask` drops what `h` feeds back.
    """
    keeps = ops.unstack(remembers)
    fed, feeds, steps, outputs = h * keeps[0] * mask, [], [], []
    for from_input, keep, keep_next in zip(ops.unstack(projected), keeps, [*keeps[1:], keeps[-1]], strict=True):
        feeds.append(fed)
        steps.append((from_input, ops.matmul(fed, recurrent), c, keep, keep_next, mask))
        h, c, fed = _forward(*steps[-1])
        outputs.append(h)

    def gradient(d_outputs: Tensor, _: Tensor) -> list[Tensor]:
        transposed, d_fed, d_c, d_steps = ops.transpose(recurrent), ops.zeros_like(c), ops.zeros_like(c), []
        for step, d_output in zip(steps[::-1], ops.unstack(d_outputs)[::-1], strict=True):
            d_gates, d_c = _backward(*step, d_output, d_fed, d_c)
            d_fed = ops.matmul(d_gates, transposed)
            d_steps.append(d_gates)
        flat = ops.concatenate(d_steps[::-1])
        d_recurrent = ops.matmul(ops.transpose(ops.concatenate(feeds)), flat)
        return [ops.reshape(flat, projected.shape), d_recurrent, None, None, None, None]

    return (ops.stack(outputs), c), gradient


@fused
def _forward(*step: Tensor) -> list[Tensor]:
    from_input, from_state, c, keep, keep_next, mask = _precise(step)
    admit, forget, candidate, emit = _gates(from_input + from_state)
    c = forget * keep * c + admit * candidate
    h = emit * ops.tanh(c)
    return [ops.cast(x, step[0].dtype) for x in (h, c, h * keep_next * mask)]


@fused
def _backward(*step: Tensor) -> tuple[Tensor, Tensor]:
    """Works the gates out again, which is faster than storing them."""
    from_input, from_state, c, keep, keep_next, mask, d_output, d_fed, d_c = _precise(step)
    admit, forget, candidate, emit = _gates(from_input + from_state)
    squashed = ops.tanh(forget * keep * c + admit * candidate)
    d_h = d_output + d_fed * keep_next * mask
    d_c += d_h * emit * (1 - squashed * squashed)
    d_gates = (
        d_c * candidate * admit * (1 - admit),
        d_c * keep * c * forget * (1 - forget),
        d_c * admit * (1 - candidate * candidate),
        d_h * squashed * emit * (1 - emit),
    )
    dtype = step[0].dtype
    return ops.concatenate([ops.cast(d, dtype) for d in d_gates], axis=-1), ops.cast(d_c * forget * keep, dtype)


def _precise(tensors: tuple[Tensor, ...]) -> list[Tensor]:
    return [ops.cast(tensor, "float32") for tensor in tensors]


def _gates(scores: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    admit, forget, candidate, emit = ops.split(scores, 4, axis=-1)
    return _sigmoid(admit), _sigmoid(forget), ops.tanh(candidate), _sigmoid(emit)


def _sigmoid(x: Tensor) -> Tensor:
    return ops.tanh(x / 2) / 2 + 0.5
