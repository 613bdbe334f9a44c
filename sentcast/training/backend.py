"""Starts TensorFlow quietly, and says what it will train on. Import this before Keras."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from numpy._core._multiarray_umath import __cpu_features__

from sentcast.errors import SentcastError

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")
# A pooling allocator: otherwise each step's large tensors go back to the system and fault in again.
os.environ.setdefault("TF_CPU_ALLOCATOR_USE_BFC", "true")
if __cpu_features__.get("AVX2"):
    # By itself TensorFlow takes oneDNN only on newer processors, but its products are faster on these too.
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")


@contextmanager
def _native_output_held_back() -> Iterator[None]:
    """TensorFlow's C++ greets before it reads its log level. Its words are shown only if it fails."""
    sys.stderr.flush()
    original = os.dup(2)
    with tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), 2)
        try:
            yield
        except BaseException:
            held.seek(0)
            os.write(original, held.read())
            raise
        finally:
            os.dup2(original, 2)
            os.close(original)


with _native_output_held_back():
    import tensorflow as tf

    GPUS = tf.config.list_physical_devices("GPU")

tf.get_logger().setLevel("ERROR")

# A step's operations are too small to split well between cores, so each core takes a shard of the batch.
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
SHARDS = 1 if GPUS else min(CORES, 4)
if SHARDS == CORES:
    with suppress(RuntimeError):  # The program has already started TensorFlow with threads of its own.
        tf.config.threading.set_intra_op_parallelism_threads(1)
        tf.config.threading.set_inter_op_parallelism_threads(CORES)


def device() -> str:
    """The name of the GPU, or "CPU"."""
    if GPUS:
        return f"GPU ({tf.config.experimental.get_device_details(GPUS[0]).get('device_name', 'unnamed')})"
    if os.environ.get("SENTCAST_REQUIRE_GPU", "").lower() not in ("", "0", "false", "no"):
        raise SentcastError(
            "This worker is told to require a GPU (SENTCAST_REQUIRE_GPU), but TensorFlow sees none. "
            "Check the NVIDIA driver, and that sentcast is installed with its `gpu` extra."
        )
    return "CPU"


def compute_dtype(precision: str) -> str:
    if precision != "auto":
        return precision
    if GPUS:
        native = tf.config.experimental.get_device_details(GPUS[0]).get("compute_capability", (0,)) >= (8,)
    else:
        native = __cpu_features__.get("AVX512BF16", False)
    return "bfloat16" if native else "float32"


def traced(function: Callable[..., Any]) -> Callable[..., Any]:
    """As one graph. On a CPU, XLA's matrix products are slower than oneDNN's, so only a GPU compiles it."""
    return tf.function(function, autograph=False, jit_compile=bool(GPUS))


def fused(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compiled by XLA on any device: for elementwise work, which it turns into one pass over memory."""
    return tf.function(function, autograph=False, jit_compile=True)
