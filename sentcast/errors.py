"""Errors that a user can act on. The command line prints them without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class SentcastError(Exception):
    """Says what is wrong and what to do next. Trying again unchanged would not help."""


class DamagedError(SentcastError):
    """A stored file is missing, or differs from what was written."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> SentcastError:
    """The error for a misspelt name, with the nearest valid one or else a list."""
    valid = sorted(choices)
    nearest = get_close_matches(name, valid, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(valid)}."
    return SentcastError(f"Unknown {kind} {name!r}. {hint}")
