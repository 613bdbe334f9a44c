"""Training windows as Parquet: one row a window, one list of integers a column."""

from collections.abc import Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sentcast.settings.schema import Windowing
from sentcast.text.inputs import context_rows, inputs_of
from sentcast.text.stream import Targets

COLUMNS = ("word", "case", "separator", "label", "label_case", "label_separator")
NO_LABEL = -1
WINDOW_WORDS = 32
ROW_GROUP_WORDS = 65_536


def width_of(windowing: Windowing) -> int:
    return windowing.context or WINDOW_WORDS


def cut_windows(targets: Targets, windowing: Windowing) -> Iterator[np.ndarray]:
    """Blocks of (windows, width, columns). Only targets get a label, so no other word enters the loss."""
    stream, rows = targets
    width = width_of(windowing)
    is_target = np.zeros(stream.size, bool)
    is_target[rows] = True
    last = windowing.targets == "last"
    anchors = rows if last else np.arange(0, stream.size, width)
    for start in range(0, len(anchors), ROW_GROUP_WORDS // width):
        block = anchors[start : start + ROW_GROUP_WORDS // width]
        steps = context_rows(stream, block, width) if last else block[:, None] + np.arange(width)
        labelled = np.arange(width) == width - 1 if last else steps < stream.size
        steps = np.minimum(steps, stream.size - 1)
        labels = np.stack([stream.word[steps], stream.case[steps], stream.following[steps]], axis=-1)
        labels[~(labelled & is_target[steps])] = NO_LABEL
        yield np.concatenate([inputs_of(stream, steps), labels], axis=-1).astype(np.int32)


def write_windows(file: IO[bytes], targets: Targets, windowing: Windowing) -> int:
    """Returns the number of windows."""
    width, count = width_of(windowing), 0
    schema = pa.schema([(name, pa.list_(pa.int32(), width)) for name in COLUMNS])
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for block in cut_windows(targets, windowing):
            lists = [pa.FixedSizeListArray.from_arrays(column.ravel(), width) for column in block.transpose(2, 0, 1)]
            writer.write_table(pa.table(lists, schema=schema))
            count += len(block)
    return count


def read_row_group(file: pq.ParquetFile, index: int) -> np.ndarray:
    """(windows, width, columns)."""
    table = file.read_row_group(index)
    columns = [table[name].combine_chunks().flatten().to_numpy() for name in COLUMNS]
    return np.stack(columns, axis=-1).reshape(table.num_rows, -1, len(COLUMNS))
