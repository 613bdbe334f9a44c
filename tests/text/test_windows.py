import io

import numpy as np
import pyarrow.parquet as pq
import pytest

from sentcast.settings.schema import Windowing
from sentcast.text.stream import Targets
from sentcast.text.tokenizer import tokenize
from sentcast.text.vocabulary import Vocabulary
from sentcast.text.windows import NO_LABEL, write_windows
from sentcast.training.batches import Windows


def vocabulary_of(*owned, min_documents=1):
    return Vocabulary.build(
        [(owner, tokenize(text)) for owner, text in owned], min_documents=min_documents, max_words=9999
    )


def written(targets, windowing):
    buffer = io.BytesIO()
    write_windows(buffer, targets, windowing)
    return buffer.getvalue()


def test_a_word_needs_two_documents_and_copies_count_once():
    known = vocabulary_of((1, "the pin the pin the cat"), (1, "the pin"), (2, "The cat"), min_documents=2)
    assert known.words == ["<unk>", "the", "cat"]


def test_the_articles_windows_hold_the_context_and_one_integer_label():
    known = vocabulary_of((0, "a b c d e"))
    targets = Targets(known.encode([tokenize("a b c d e")]), np.array([3, 4]))
    table = pq.read_table(io.BytesIO(written(targets, Windowing(context=3, targets="last"))))
    assert table["word"].to_pylist() == [[1, 2, 3], [2, 3, 4]]
    assert table["label"].to_pylist() == [[NO_LABEL, NO_LABEL, 4], [NO_LABEL, NO_LABEL, 5]]


@pytest.mark.parametrize("windowing", [Windowing(), Windowing(context=10), Windowing(context=10, targets="last")])
@pytest.mark.parametrize("lanes", [1, 7, 64])
def test_an_epoch_has_each_training_target_once_and_no_held_out_one(windowing, lanes):
    text = " ".join(f"w{index:04}" for index in range(3000))
    stream = vocabulary_of((0, text)).encode([tokenize(text)])
    targets = Targets(stream, np.flatnonzero(np.random.default_rng(0).random(3000) < 0.8))
    batches = list(Windows([(0, written(targets, windowing))], windowing).batches(lanes, np.random.default_rng(1)))
    labels = np.concatenate([batch.labels[..., 0].ravel() for batch in batches])
    previous = np.concatenate([batch.inputs[..., 0].ravel() for batch in batches])
    assert sorted(labels[labels != NO_LABEL]) == targets.words.tolist()
    assert (previous + 1 == labels)[labels != NO_LABEL].all()
