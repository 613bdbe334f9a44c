import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentcast.models.baselines import ConditionalGuess, RandomGuess, count_ngrams
from sentcast.models.kneser_ney import KneserNey, estimate
from sentcast.models.predictor import best_words, ranks_of
from tests.invented import texts
from tests.stored import distributions, every_word

MODELS = ["random", "most-frequent", "ngram-1", "ngram-2", "ngram-3", "kneser-ney", "lstm", "blend"]
WORDS = st.sampled_from(["The", "old", "cow", "sees", "a", "Doctor", "Zork", "quux", "BBC", "not", "far", "from"])
TEXTS = st.lists(
    st.tuples(WORDS, st.sampled_from([" ", " ", ". ", ", ", "?!\n"])).map("".join), min_size=1, max_size=40
)


@pytest.fixture(scope="module")
def predictors(farm):
    known, blend = farm.model.vocabulary, farm.model.blend
    training = every_word(known, texts()["farm"])
    guesses = [ConditionalGuess(count_ngrams(training), len(known), length) for length in range(4)]
    models = [RandomGuess(len(known)), *guesses, KneserNey(estimate(training), len(known)), blend.lstm, blend]
    return dict(zip(MODELS, models, strict=True))


@pytest.mark.parametrize("model", MODELS)
@given(start=TEXTS, ending=TEXTS, other=TEXTS)
def test_changing_later_words_never_changes_an_earlier_prediction(farm, predictors, model, start, ending, other):
    one, two = (
        distributions(predictors[model], every_word(farm.model.vocabulary, ["".join(start + rest)]))[: len(start) + 1]
        for rest in (ending, other)
    )
    width = min(one.shape[1], two.shape[1])
    np.testing.assert_allclose(one[:, :width], two[:, :width], atol=2e-5)
    assert not one[:, width:].any() and not two[:, width:].any()


@pytest.mark.parametrize("model", MODELS)
@given(documents=st.lists(TEXTS.map("".join), min_size=1, max_size=5))
def test_distributions_sum_to_one(farm, predictors, model, documents):
    found = distributions(predictors[model], every_word(farm.model.vocabulary, documents))
    assert (found >= 0).all()
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("model", MODELS[1:])
def test_one_document_never_informs_another(farm, predictors, model):
    text, known = "Doctor Zork sees a cow. Doctor Zork sees a goat.", farm.model.vocabulary
    alone = distributions(predictors[model], every_word(known, [text]))
    among = distributions(predictors[model], every_word(known, ["Doctor Quux sees a hen", text]))
    np.testing.assert_allclose(alone, among[5:], atol=2e-5)


@given(st.lists(st.integers(0, 3), min_size=2, max_size=12), st.data())
def test_a_rank_is_a_place_among_the_best_words(counts, data):
    distribution, word = np.array(counts, np.float32), data.draw(st.integers(0, len(counts) - 1))
    expected = sorted((i for i in range(1, len(counts)) if counts[i]), key=lambda i: -counts[i])[:5]
    assert best_words(distribution, 5).tolist() == expected
    assert ranks_of(distribution[None], np.array([word]), 5)[0] == (expected.index(word) if word in expected else 5)
