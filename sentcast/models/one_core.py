"""Keeps a suggestion's small matrix products on one core.

BLAS threads wait for each other by spinning. Where another thread or program wants the same cores,
that makes a suggestion many times slower, and on an idle machine a second thread gains little.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
# The thread count belongs to the whole process, so callers take turns, and each puts it back.
_turn = threading.Lock()


@contextmanager
def on_one_core() -> Iterator[None]:
    with _turn, _controller().limit(limits=1, user_api="blas"):
        yield
