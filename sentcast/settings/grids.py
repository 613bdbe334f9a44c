"""The settings that a sweep tries: the article's three stages, or a user's own."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from sentcast import limits
from sentcast.errors import SentcastError
from sentcast.settings.resolve import read_toml, resolve
from sentcast.settings.schema import Settings

Changes = dict[str, Any]
# These change the validation text, or act only after a trial's training.
NOT_SWEPT = {"split", "text_column", "section_column", "shared", "fine_tune_epochs", "warm_start", "phrase_precision"}


def _rows(names: str, rows: list[tuple[Any, ...]], **fixed: Any) -> list[Changes]:
    return [dict(zip(names.split(), row, strict=True)) | fixed for row in rows]


# The article gives no layer size before its third stage. These take the smaller of the two that it tries there.
ARTICLE: dict[str, list[Changes]] = {
    "stage-1": _rows(
        "layers bidirectional trainable_embeddings context",
        [
            (1, False, False, 50),
            (2, False, False, 50),
            (1, True, False, 50),
            (2, True, False, 50),
            (1, False, True, 50),
            (1, True, True, 50),
            (2, True, True, 20),
            (1, False, True, 20),
        ],
        units=64,
        input_dropout=0,
        recurrent_dropout=0,
    ),
    "stage-2": _rows(
        "context input_dropout recurrent_dropout",
        [(context, rate, rate) for context in (50, 20) for rate in (0.1, 0.2, 0.5)],
        units=64,
    ),
    "stage-3": _rows(
        "layers units dropout",
        [
            (1, 64, [0.2]),
            (1, 256, [0.2]),
            (1, 256, [0.5]),
            (2, 64, [0.2, 0.5]),
            (2, 256, [0.2, 0.5]),
            (2, 256, [0.5, 0.5]),
        ],
        context=10,
    ),
}


@dataclass(frozen=True)
class Trial:
    stage: str
    changes: Changes
    settings: Settings  # As `run --config` should get them, without the sweep's epoch budget.
    budgeted: Settings


@dataclass(frozen=True)
class Grid:
    """A stage is a list of trials, or a table of lists of which every combination is tried."""

    stages: dict[str, Any]
    preset: str = "default"

    @classmethod
    def named_or_read(cls, grid: str) -> "Grid":
        if grid == "article" or grid in ARTICLE:
            return cls(ARTICLE if grid == "article" else {grid: ARTICLE[grid]}, "in-his-shoes")
        return cls(read_toml(Path(grid)))

    def trials(self, preset: str, overrides: Mapping[str, Any], epochs: int) -> list[Trial]:
        trials: list[Trial] = []
        for stage, changes in self._changes():
            if len(trials) == limits.SWEEP_TRIALS:
                raise SentcastError(f"The grid has more than {limits.SWEEP_TRIALS} trials. Try fewer values.")
            if fixed := changes.keys() & NOT_SWEPT:
                raise SentcastError(
                    f"A sweep cannot compare values of {min(fixed)}. Give it with --set, for all trials."
                )
            chosen = {**overrides, **changes}
            budget = min(epochs, changes.get("epochs", epochs)) if isinstance(changes.get("epochs", 0), int) else epochs
            trials.append(Trial(stage, changes, resolve(preset, chosen), resolve(preset, chosen | {"epochs": budget})))
        if not trials:
            raise SentcastError("The grid has no trials.")
        return trials

    def _changes(self) -> Iterator[tuple[str, Changes]]:
        for stage, grid in self.stages.items():
            if isinstance(grid, dict):
                choices = [values if isinstance(values, list) else [values] for values in grid.values()]
                yield from ((stage, dict(zip(grid, values, strict=True))) for values in product(*choices))
            elif isinstance(grid, list) and all(isinstance(changes, dict) for changes in grid):
                yield from ((stage, changes) for changes in grid)
            else:
                raise SentcastError(f"In the grid, {stage!r} must stand under a stage's heading, such as [sizes].")
