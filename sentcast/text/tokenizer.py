"""Splits text into words as Keras's `Tokenizer` does, but keeps letter case and separators."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

KERAS_FILTERS = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~'
OTHER_PUNCTUATION = "¡¿،؛؟।॥、。，！？•"
PLAIN_FORMS = {
    **dict.fromkeys("‘’‚‛ʼ", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("\u00a0\u2007\u2009\u202f", " "),
    **dict.fromkeys("\ufeff\u200b\u00ad", ""),
    "…": "...",
    "\r": "\n",
}

_FANCY_FILTERS = "".join(fancy for fancy, plain in PLAIN_FORMS.items() if plain and plain[0] in KERAS_FILTERS)
_WORD = re.compile(f"([^\\s{re.escape(KERAS_FILTERS + OTHER_PUNCTUATION + _FANCY_FILTERS)}]+)")
_FANCY = re.compile(f"[{''.join(PLAIN_FORMS)}]")
_SPACE = re.compile(r"\s+")
_SENTENCE_END = re.compile(r"[.!?؟।。][\"')\]]*\s|\n")


class Case(IntEnum):
    LOWER = 0
    TITLE = 1
    UPPER = 2
    MIXED = 3


@dataclass(frozen=True)
class Tokens:
    """A text's words as typed. `separators[i]` stands before `words[i]`, and one more ends the text."""

    words: list[str]
    separators: list[str]

    def __len__(self) -> int:
        return len(self.words)

    def cut(self, start: int, stop: int) -> "Tokens":
        """Words `start` to `stop` as a text of their own."""
        return Tokens(self.words[start:stop], ["", *self.separators[start + 1 : stop + 1]])

    def text(self) -> str:
        return "".join(map(str.__add__, self.separators, [*self.words, ""]))


def normalise(text: str) -> str:
    """The text with plain quotes, dashes, spaces and line ends, and composed accents."""
    text = text.replace("\r\n", "\n")
    if text.isascii():
        return text.replace("\r", "\n")
    return unicodedata.normalize("NFC", _FANCY.sub(lambda match: PLAIN_FORMS[match[0]], text))


def tokenize(text: str) -> Tokens:
    parts = _WORD.split(normalise(text))
    return Tokens(parts[1::2], parts[0::2])


def has_words(text: str) -> bool:
    return bool(_WORD.search(normalise(text)))


def last_word(text: str) -> str:
    """The word that a text ends in, exactly as typed, or nothing if it ends in a separator."""
    match = _WORD.match(text[::-1])
    return match[0][::-1] if match else ""


def word_starts(text: str, reach: int) -> Iterator[int]:
    """Where the words begin in the last `reach` characters of a normalised text, from the last to the first."""
    backwards = text[: -reach - 2 : -1]
    return (len(text) - match.end() for match in _WORD.finditer(backwards) if match.end() <= reach)


def case_of(word: str) -> Case:
    if word == word.lower():
        return Case.LOWER
    if word == word.capitalize():
        return Case.TITLE
    return Case.UPPER if word.isupper() else Case.MIXED


def simplify(separator: str) -> str:
    """A separator with each run of white space as one space, or as one line break if it holds any."""
    if separator == " ":
        return separator
    return _SPACE.sub(lambda run: "\n" if "\n" in run[0] else " ", separator)


def ends_sentence(separator: str) -> bool:
    return bool(_SENTENCE_END.search(separator))
