"""Streams Parquet windows into batches, holding only a bounded buffer of them unpacked."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq

from sentcast.settings.schema import Windowing
from sentcast.text.windows import COLUMNS, NO_LABEL, read_row_group

BUFFER_ROW_GROUPS = 48
CARRIED_WINDOWS = 8
LABEL = COLUMNS.index("label")


class Batch(NamedTuple):
    inputs: np.ndarray  # (steps, lanes, 3)
    section: np.ndarray  # (steps, lanes)
    labels: np.ndarray  # (steps, lanes, 3)
    continues: bool  # Whether each lane goes on from the batch before, and so keeps its state.

    def shards(self, count: int) -> list[tuple[np.ndarray, ...]]:
        """The three arrays for each of `count` groups of lanes, or of fewer if there are few lanes."""
        count = min(count, self.inputs.shape[1])
        return list(zip(*(np.array_split(array, count, axis=1) for array in self[:3]), strict=True))


class Windows:
    """The windows of several sections, each file with its section's index."""

    def __init__(self, files: Sequence[tuple[int, bytes]], windowing: Windowing) -> None:
        opened = [(section, pq.ParquetFile(io.BytesIO(data))) for section, data in files]
        self.groups = [(section, file, index) for section, file in opened for index in range(file.num_row_groups)]
        self.count = sum(file.metadata.num_rows for _, file in opened)
        self.windowing = windowing

    def _read(self, groups: Sequence[int] | np.ndarray) -> np.ndarray:
        """(windows, steps, columns), with the section as a last column."""
        return np.concatenate(
            [
                np.pad(read_row_group(file, index), ((0, 0), (0, 0), (0, 1)), constant_values=section)
                for section, file, index in (self.groups[group] for group in groups)
            ]
        )

    def label_counts(self, words: int) -> np.ndarray:
        labels = (self._read([group])[..., LABEL] for group in range(len(self.groups)))
        return np.sum([np.bincount(group[group != NO_LABEL], minlength=words) for group in labels], axis=0)

    def batches(self, lanes: int, random: np.random.Generator | None = None) -> Iterator[Batch]:
        """One epoch, with each label once: shuffled if `random` is given, else in order."""
        order = random.permutation(len(self.groups)) if random else np.arange(len(self.groups))
        for groups in np.array_split(order, -(-len(order) // BUFFER_ROW_GROUPS)):
            windows = self._read(groups)
            if random and self.windowing.targets == "every":
                # These windows adjoin, so they can be cut anew, and a word gets another context each epoch.
                shift = random.integers(windows[..., 0].size) * windows.shape[-1]
                windows = np.roll(windows, shift)
            for places, continues in self._lay_out(len(windows), lanes, random):
                batch = windows[places % len(windows)].transpose(1, 0, 2)
                batch[:, places >= len(windows), LABEL:-1] = NO_LABEL
                yield Batch(batch[..., :LABEL], batch[..., -1], batch[..., LABEL:-1], continues)

    def _lay_out(self, count: int, lanes: int, random: np.random.Generator | None) -> Iterator[tuple[np.ndarray, bool]]:
        """The window in each lane of each batch. Places past `count` fill the last lanes."""
        batches = -(-count // lanes)
        run = 1 if self.windowing.context else min(CARRIED_WINDOWS, batches)
        whole = batches // run * run * lanes
        # A lane reads a run of adjoining windows. What is left over makes one round of shorter runs.
        runs, rest = np.arange(whole).reshape(-1, run), np.arange(whole, batches * lanes).reshape(lanes, -1)
        for round_ in [*(random.permutation(runs) if random else runs).reshape(-1, lanes, run), rest]:
            yield from ((places, step > 0) for step, places in enumerate(round_.T))
