"""Whether a retrain may go on from the serving model."""

from typing import NamedTuple

import numpy as np

from sentcast.errors import DamagedError
from sentcast.settings.schema import Settings
from sentcast.store.outputs import Output, fingerprint
from sentcast.store.registry import Registry

# Measured from the last training from scratch, so that warm starts do not pile up for ever.
MOST_GROWTH = 1.25


class Start(NamedTuple):
    recipe: str  # A fingerprint of the text and the settings.
    ancestor: Output | None

    @classmethod
    def choose(cls, vocabulary: Output, embeddings: Output, settings: Settings) -> "Start":
        recipe = fingerprint([vocabulary.digest, embeddings.digest, settings.model_dump(mode="json")])
        return cls(recipe, _ancestor(vocabulary, settings, recipe))


def _ancestor(vocabulary: Output, settings: Settings, recipe: str) -> Output | None:
    """The base network to start from, or None to start from scratch.

    Every document that it trained on must still be a training document. Then none of them is
    scored as held out, and a document that was deleted from the corpus is really forgotten.
    """
    store = vocabulary.store
    registries = [Registry(store, section) for section in vocabulary.facts["sections"]]
    for version in (version for registry in registries for version in registry.versions()):
        if version.recipe == recipe:  # Nothing has changed, so choose as then, and find every step cached.
            return Output.find(store, version.ancestor) if version.ancestor else None
    serving = next(filter(None, map(Registry.serving, registries)), None)
    if not (settings.warm_start and serving and serving.settings == settings.model_dump(mode="json")):
        return None
    base = Output.find(store, serving.outputs["base"]["path"])
    if not base or vocabulary.facts["targets"] > MOST_GROWTH * base.facts["targets_from_scratch"]:
        return None
    try:
        trained = serving.output(store, "vocabulary").arrays("ledger")["keys"]
        base.read("weights.npz")
    except DamagedError:
        return None
    current = vocabulary.arrays("ledger")["keys"]
    return base if settings.split == "documents" and np.isin(trained, current).all() else None
