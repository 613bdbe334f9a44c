"""Errors that a user can act on. The command line prints them without a traceback."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class SentcastError(Exception):
    """Says what is wrong and what to do next. Trying again unchanged would not help."""


class DamagedError(SentcastError):
    """A stored file is missing, or differs from what was written."""


class SectionsFailed(SentcastError):
    """Some sections of a run failed. The others are in the report."""

    def __init__(self, report: dict[str, Any]) -> None:
        super().__init__("\n".join(f"Section {name!r} failed. {why}" for name, why in report["failed"].items()))
        self.report = report


def unknown(kind: str, name: str, choices: Iterable[str]) -> SentcastError:
    """The error for a misspelt name, with the nearest valid one or else a list."""
    valid = sorted(choices)
    nearest = get_close_matches(name, valid, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(valid)}."
    return SentcastError(f"Unknown {kind} {name!r}. {hint}")


def is_transient(error: BaseException | None) -> bool:
    """Trouble with S3 or the network may pass. Bad input, a full disk or a bug will not."""
    if isinstance(error, SentcastError) or error is None:
        return False
    library = type(error).__module__.partition(".")[0]
    remote = isinstance(error, ConnectionError | TimeoutError) or library in ("botocore", "aiohttp")
    return remote or is_transient(error.__cause__)


def explain(error: object) -> str:
    """Any failure in one line."""
    if isinstance(error, SentcastError):
        return str(error)
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return (
            "The disk is full. No promoted model is lost: free some space (`sentcast models prune`) "
            "and run again to go on from here."
        )
    return f"{type(error).__name__}: {error}"
