"""Reaching into the store of the tests' own run."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.programs import inputs_of
from sentcast.store.outputs import Output
from sentcast.store.registry import Registry
from sentcast.text.stream import Targets
from sentcast.text.tokenizer import tokenize


def input_of(output, step, **facts):
    return next(found for found in inputs_of(output, step) if facts.items() <= found.facts.items())


def evaluation_of(store, section):
    return Output.open(store, Registry(store, section).serving().evaluation)


def add_version(store, section="farm", **changes):
    """One more version, with the files of the first."""
    registry = Registry(store, section)
    return registry.add(replace(registry.version(1), evaluation=f"steps/evaluate/{len(registry.numbers())}", **changes))


def damage(store, pattern):
    paths = list(Path(store.url).glob(pattern))
    assert paths
    for path in paths:
        path.write_bytes(path.read_bytes()[:-20])


def every_word(vocabulary, texts):
    stream = vocabulary.encode(map(tokenize, texts))
    return Targets(stream, np.arange(stream.size))


def distributions(predictor, targets):
    """One matrix, however many unknown words each block of rows has met."""
    blocks = list(predictor.predict(targets))
    width = max(block.shape[1] for block in blocks)
    return np.vstack([np.pad(block, ((0, 0), (0, width - block.shape[1]))) for block in blocks])
