"""A corpus as it was read: texts by section, and what was passed over."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sentcast import limits
from sentcast.errors import SentcastError, unknown
from sentcast.store.outputs import fingerprint
from sentcast.text.tokenizer import has_words, normalise

ONLY_SECTION = "text"


@dataclass
class Corpus:
    sections: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    skipped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # Places, by reason.

    @cached_property
    def digest(self) -> str:
        """Of the texts and their sections, whatever files they came from."""
        return fingerprint({name: list(map(fingerprint, texts)) for name, texts in self.sections.items()})

    def add(self, section: str, text: str, place: str) -> None:
        if len(text) > limits.DOCUMENT_BYTES:
            raise too_large(place, "a document", limits.DOCUMENT_BYTES)
        text = text.rstrip("\0\r\n")  # Fixed-width exports pad with NULs.
        if "\0" in text:
            self.skip("not text", place)
        elif not has_words(text):
            self.skip("no words", place)
        else:
            self.sections[normalise(section).strip()].append(normalise(text).strip())

    def skip(self, reason: str, place: str) -> None:
        self.skipped[reason].append(place)

    def select(self, names: Sequence[str]) -> "Corpus":
        """The named sections, or all, in an order that does not depend on the files'."""
        for name in names:
            if normalise(name) not in self.sections:
                raise unknown("section", name, self.sections)
        chosen = sorted(set(map(normalise, names)) or self.sections)
        if len(chosen) > limits.SECTIONS:
            raise SentcastError(
                f"The corpus has {len(chosen):,} sections, and the limit is {limits.SECTIONS}. "
                "Choose some with --sections, or another column with --section-column."
            )
        return Corpus({name: sorted(self.sections[name]) for name in chosen}, self.skipped)

    def check_trainable(self) -> None:
        for name, texts in self.sections.items():
            words = sum(len(text.split(None, limits.SECTION_MIN_WORDS)) for text in texts[: limits.SECTION_MIN_WORDS])
            if words < limits.SECTION_MIN_WORDS:
                raise SentcastError(
                    f"Section {name!r} has only {words} of the {limits.SECTION_MIN_WORDS} words that training needs. "
                    "Add text, in a language with spaces between its words, or leave it out with --sections."
                )

    def describe(self) -> list[str]:
        counts = ", ".join(f"{name} {len(texts):,}" for name, texts in self.sections.items())
        total = sum(map(len, self.sections.values()))
        lines = [f"Read {total:,} document{'s' * (total != 1)}: {counts}."]
        for reason, places in self.skipped.items():
            lines.append(f"Skipped {len(places):,} ({reason}): {', '.join(places[:3])}{', ...' * (len(places) > 3)}")
        return lines


def too_large(place: str, subject: str, limit: int) -> SentcastError:
    return SentcastError(
        f"{place} is past the limit of {limit // limits.MB:,} MB for {subject}. Split it or use a part."
    )
