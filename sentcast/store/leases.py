"""Leases keep pruning and running flows apart. Each side takes its own, then looks for the other's."""

import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sentcast.store.store import Store

RENEW_SECONDS = 60
EXPIRY_SECONDS = 900


def live_leases(store: Store, kind: str) -> list[str]:
    names = [name for name in store.names("leases") if name.startswith(kind)]
    return [name for name in names if float(store.read(f"leases/{name}") or 0) > time.time() - EXPIRY_SECONDS]


@contextmanager
def lease(store: Store, kind: str) -> Iterator[None]:
    """Held while the block runs. That of a killed process expires."""
    path, released = f"leases/{kind}-{uuid.uuid4().hex}", threading.Event()

    def renew() -> None:
        while not released.wait(RENEW_SECONDS):
            with suppress(Exception):  # An outage of the store shows in the work itself; renewal goes on.
                store.write(path, str(time.time()).encode())

    store.write(path, str(time.time()).encode())
    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        released.set()
        with suppress(Exception):
            store.delete(path)


@contextmanager
def in_use(store: Store) -> Iterator[None]:
    """Nothing is pruned while the block runs."""
    with lease(store, "run"):
        while live_leases(store, "prune"):
            time.sleep(1)
        yield
