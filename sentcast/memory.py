"""The process's memory: how much it has needed, and giving back what it no longer does."""

import resource
import sys


def peak_memory() -> int:
    """Resident bytes, libraries included."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def release_unused() -> None:
    """Allocators keep freed pages, each for itself, so one step's leavings would add to the next one's peak."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()  # Trims malloc's heaps, and so NumPy's.
