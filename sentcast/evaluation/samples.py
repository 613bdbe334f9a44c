"""Continuations of held-out text, beside what the writer really wrote."""

import numpy as np

from sentcast.serving.forecaster import Forecaster
from sentcast.text.stream import Stream, Targets
from sentcast.text.vocabulary import UNKNOWN, Vocabulary

PROMPT_WORDS = 10
TRUE_WORDS = 12
SAMPLES = 3


def sample_continuations(forecaster: Forecaster, test: Targets) -> list[dict[str, str]]:
    """From the first stretches of known words in different documents: a report must not quote rare ones."""
    stream, vocabulary = test.stream, forecaster.model.vocabulary
    span = PROMPT_WORDS + TRUE_WORDS
    unknown = np.cumsum((stream.word == UNKNOWN) | (stream.position == 0) | (stream.separator == UNKNOWN))
    starts = np.flatnonzero(unknown[span:] == unknown[:-span]) + 1 if stream.size > span else np.zeros(0, int)
    opening = [index for index, separator in enumerate(vocabulary.separators) if separator in (". ", ".\n")]
    at_sentence = starts[np.isin(stream.separator[starts], opening)]
    starts = at_sentence if len(at_sentence) else starts
    samples = []
    for start in starts[np.unique(stream.document[starts], return_index=True)[1]][:SAMPLES]:
        middle = start + PROMPT_WORDS
        prompt = _spell(stream.take(slice(start, middle)), vocabulary)
        truth = _spell(stream.take(slice(middle, start + span)), vocabulary).rstrip()
        before = np.arange(start - stream.position[start], start)
        context = _spell(stream.take(before[stream.word[before] != UNKNOWN]), vocabulary)
        forecast = forecaster.generate(context + prompt, words=TRUE_WORDS)
        samples.append({"prompt": prompt, "forecast": forecast, "truth": truth})
    return samples


def _spell(stream: Stream, vocabulary: Vocabulary) -> str:
    return "".join(
        vocabulary.spell(word, case) + (vocabulary.separators[after] if after else " ")
        for word, case, after in zip(stream.word, stream.case, stream.following, strict=True)
    )
