"""A section's whole model, loaded from the stored outputs that make it up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from sentcast.models.blend import Blend
from sentcast.models.followers import Followers
from sentcast.models.gate import Gate
from sentcast.models.lstm import Lstm
from sentcast.settings.schema import Architecture
from sentcast.store.outputs import Output
from sentcast.store.registry import Version
from sentcast.store.store import Store
from sentcast.text.vocabulary import Vocabulary

T = TypeVar("T")

# Sections share a vocabulary and an n-gram table. Each is in memory once, for as long as it is in use.
_shared: WeakValueDictionary[str, Any] = WeakValueDictionary()


def _share(checksum: str, load: Callable[[], T]) -> T:
    loaded = _shared.get(checksum)
    if loaded is None:
        loaded = _shared[checksum] = load()
    return loaded


def load_vocabulary(output: Output) -> Vocabulary:
    return _share(output.files["vocabulary.json"], lambda: Vocabulary(**output.json("vocabulary")))


def load_followers(output: Output, name: str) -> Followers:
    return _share(output.files[f"{name}.npz"], lambda: Followers(**output.arrays(name)))


def load_lstm(network: Output, section: str) -> Lstm:
    architecture = Architecture(**network.facts["architecture"])
    return Lstm(network.arrays("weights"), architecture, network.facts["sections"].index(section))


@dataclass(frozen=True)
class Model:
    section: str
    vocabulary: Vocabulary
    blend: Blend
    phrase_threshold: float

    @classmethod
    def load(cls, section: str, outputs: Mapping[str, Output]) -> "Model":
        gate = Gate(**outputs["blend"].arrays("gate"))
        blend = Blend(load_lstm(outputs["network"], section), load_followers(outputs["ngrams"], "punctuated"), gate)
        return cls(section, load_vocabulary(outputs["vocabulary"]), blend, outputs["blend"].facts["phrase_threshold"])

    @classmethod
    def of_version(cls, store: Store, version: Version) -> "Model":
        return cls.load(version.section, {role: version.output(store, role) for role in version.outputs})
