import unicodedata
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentcast.text.tokenizer import Case, case_of, last_word, normalise, tokenize


def words_of(text):
    return [word.lower() for word in tokenize(text).words]


@pytest.fixture(scope="module")
def keras_tokenizer():
    from sentcast.training.backend import tf

    return tf.keras.preprocessing.text.Tokenizer


@given(st.text())
def test_text_is_rebuilt_from_its_tokens(text):
    assert tokenize(text).text() == normalise(text)


@given(text=st.text(st.characters(min_codepoint=32, max_codepoint=126) | st.sampled_from("\t\n£é")))
def test_words_are_those_of_keras(keras_tokenizer, text):
    keras = keras_tokenizer()
    keras.fit_on_texts([text])
    assert words_of(text) == [keras.index_word[index] for index in keras.texts_to_sequences([text])[0]]


@pytest.mark.parametrize(
    ("section", "windows", "num_words"),
    [
        ("business", 165_294, 12_675),
        ("entertainment", 125_015, 12_541),
        ("politics", 186_099, 11_963),
        ("sport", 165_786, 11_291),
        ("tech", 200_287, 12_676),
    ],
)
def test_bbc_has_the_articles_windows_and_vocabulary(data, section, windows, num_words):
    with zipfile.ZipFile(data / "bbc-fulltext.zip") as archive:
        names = [name for name in archive.namelist() if f"/{section}/" in name and name.endswith(".txt")]
        documents = [words_of(archive.read(name).decode(errors="replace")) for name in names]
    assert sum(len(words) - 10 for words in documents) == windows
    assert len({word for words in documents for word in words}) + 1 == num_words


def test_fancy_forms_give_the_same_tokens_as_plain_ones():
    fancy = "\ufeff“Don’t\u00a0go”—she said…\r\n" + unicodedata.normalize("NFD", "Café")
    assert tokenize(fancy) == tokenize('"Don\'t go"-she said...\nCafé')


def test_case_and_separators_are_kept():
    tokens = tokenize("Mr Blair, the BBC's iPod.")
    assert tokens.separators == ["", " ", ", ", " ", " ", "."]
    assert list(map(case_of, tokens.words)) == [Case.TITLE, Case.TITLE, Case.LOWER, Case.MIXED, Case.MIXED]


@pytest.mark.parametrize(("text", "word"), [("a ph", "ph"), ("a ", ""), ("", ""), ("“don’", "don’"), ("so—", "")])
def test_the_last_word_is_found_as_it_was_typed(text, word):
    assert last_word(text) == word
