"""The words and separators that a model knows, most frequent first."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sentcast.text.stream import Stream
from sentcast.text.tokenizer import Case, Tokens, case_of, simplify

UNKNOWN = 0
SEPARATORS = 64
LONGEST_SEPARATOR = 8


@dataclass(frozen=True)
class Vocabulary:
    """Id 0 stands for any other word or separator. `mixed` spells words such as "iPod"."""

    words: list[str]
    separators: list[str]
    mixed: dict[str, str]

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def build(cls, owned: Iterable[tuple[int, Tokens]], *, min_documents: int, max_words: int) -> "Vocabulary":
        """From documents, each with its owner. A word's documents count once for each owner."""
        forms: Counter[str] = Counter()
        gaps: Counter[str] = Counter()
        owners: defaultdict[str, set[int]] = defaultdict(set)
        for owner, tokens in owned:
            forms.update(tokens.words)
            gaps.update(map(simplify, tokens.separators))
            for form in set(tokens.words):
                holders = owners[form.lower()]
                if len(holders) < min_documents:
                    holders.add(owner)
        counts: Counter[str] = Counter()
        for form, count in forms.items():
            if len(owners[form.lower()]) >= min_documents:
                counts[form.lower()] += count
        words = _by_count(counts)[:max_words]
        separators = [gap for gap in _by_count(gaps) if len(gap) <= LONGEST_SEPARATOR][: SEPARATORS - 1]
        mixed = {form.lower(): form for form in reversed(_by_count(forms)) if case_of(form) is Case.MIXED}
        return cls(["<unk>", *words], ["<other>", *separators], {w: mixed[w] for w in words if w in mixed})

    @cached_property
    def ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self.words)}

    @cached_property
    def separator_ids(self) -> dict[str, int]:
        return {separator: index for index, separator in enumerate(self.separators)}

    def encode(self, documents: Iterable[Tokens]) -> Stream:
        return Stream.join([self.encode_more(tokens, {}, 0) for tokens in documents])

    def encode_more(self, tokens: Tokens, strangers: dict[str, int], position: int) -> Stream:
        """Words from `position` on. `strangers` numbers the document's unknown words, and gains the new ones."""
        size, ids = len(self), self.ids
        typed = [
            ids.get(word) or strangers.setdefault(word, size + len(strangers)) for word in map(str.lower, tokens.words)
        ]
        separators = [
            self.separator_ids.get(gap) or self.separator_ids.get(simplify(gap), UNKNOWN) for gap in tokens.separators
        ]
        columns = [
            [word if word < size else UNKNOWN for word in typed],
            typed,
            list(map(case_of, tokens.words)),
            separators[:-1],
            separators[1:],
            range(position, position + len(typed)),
            list(map(len, tokens.words)),
        ]
        return Stream(*np.array(columns, np.int32))

    def starting_with(self, prefix: str) -> np.ndarray:
        """The ids of the words that complete a lower-case prefix."""
        words, ids = self._alphabetical
        return ids[bisect_left(words, prefix) : bisect_left(words, prefix + "\U0010ffff")]

    @cached_property
    def _alphabetical(self) -> tuple[list[str], np.ndarray]:
        words = sorted(self.words[1:])
        return words, np.array([self.ids[word] for word in words])

    def spell(self, word: int, case: int) -> str:
        plain = self.words[word]
        if case == Case.LOWER:
            return plain
        if case == Case.UPPER:
            return plain.upper()
        return self.mixed.get(plain, plain.capitalize()) if case == Case.MIXED else plain.capitalize()


def _by_count(counts: Mapping[str, int]) -> list[str]:
    return sorted(counts, key=lambda item: (-counts[item], item))
