"""64-bit hashes of words and runs of words, the same on every machine."""

from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2b

import numpy as np

MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
CACHED_HASHES = 1 << 14  # So few at a time stay in the processor's cache.


def hash_text(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little")


@lru_cache(maxsize=1 << 18)
def _hash_word(word: str) -> int:
    return hash_text(word.lower())


def hash_words(words: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(_hash_word, words), np.uint64)


def mix(hashes: np.ndarray, symbols: np.ndarray) -> np.ndarray:
    """The hashes of runs that are one symbol longer."""
    mixed = (hashes + symbols) * MULTIPLIER
    return mixed ^ (mixed >> np.uint64(29))


def hash_runs(hashes: np.ndarray, length: int) -> np.ndarray:
    """One hash for each run of `length` consecutive items."""
    runs = np.zeros(max(len(hashes) - length + 1, 0), np.uint64)
    for start in range(0, len(runs), CACHED_HASHES):
        block = runs[start : start + CACHED_HASHES]
        for offset in range(start, start + length):
            block[:] = mix(block, hashes[offset : offset + len(block)])
    return runs


def distinct(hashes: np.ndarray) -> np.ndarray:
    """The hashes sorted, each once. On millions of them, sorting beats `np.unique`'s hash table."""
    ordered = np.sort(hashes)
    return ordered[starts_of_runs(ordered)]


def starts_of_runs(ordered: np.ndarray) -> np.ndarray:
    """The indices at which a sorted array takes a new value."""
    return np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1]][: len(ordered)])


def contains(ordered: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    """Whether a sorted array holds each hash."""
    if not len(ordered):
        return np.zeros(len(hashes), bool)
    return ordered.take(ordered.searchsorted(hashes), mode="clip") == hashes
