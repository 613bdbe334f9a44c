"""Keystroke savings: how much typing three suggestions spare a typist who always spots the right one."""

import numpy as np

from sentcast.models.predictor import Predictor, best_words, blocks
from sentcast.text.stream import Targets
from sentcast.text.vocabulary import UNKNOWN, Vocabulary

SHOWN = 3
SAMPLE_WORDS = 2000


def keystroke_savings(predictor: Predictor, targets: Targets, vocabulary: Vocabulary) -> float:
    """A word costs its letters and a separator. One key accepts a suggestion and its separator."""
    spared = 0
    for words, distributions in zip(blocks(targets.words), predictor.predict(targets), strict=True):
        for word, distribution in zip(words.tolist(), distributions, strict=True):
            if word != UNKNOWN:
                spared += _letters_spared(word, distribution, vocabulary)
    return spared / int((targets.stream.length[targets.rows] + 1).sum())


def _letters_spared(word: int, distribution: np.ndarray, vocabulary: Vocabulary) -> int:
    spelling = vocabulary.words[word]
    for typed in range(len(spelling)):
        among = vocabulary.starting_with(spelling[:typed]) if typed else None
        if word in best_words(distribution, SHOWN, among):
            return len(spelling) - typed
    return 0
