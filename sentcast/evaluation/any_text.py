"""Scores a stored model on text from anywhere."""

from typing import Any

import numpy as np

from sentcast.corpus.corpus import Corpus
from sentcast.evaluation.figures import model_figures
from sentcast.evaluation.intervals import Bootstrap
from sentcast.evaluation.scoring import score
from sentcast.models.kneser_ney import KneserNey
from sentcast.models.model import Model, load_followers
from sentcast.models.predictor import Predictor
from sentcast.progress import Observer
from sentcast.store.registry import Version
from sentcast.store.store import Store
from sentcast.text.documents import Hashed, documents_of
from sentcast.text.shingles import seen_share
from sentcast.text.stream import Targets


def evaluate_on(corpus: Corpus, store: Store, version: Version, observer: Observer) -> dict[str, Any]:
    """`trained_share` is the share of the text's 8-word runs that were in the model's training text."""
    model = Model.of_version(store, version)
    documents = documents_of([text for texts in corpus.sections.values() for text in texts], cut=False)
    stream, hashed = model.vocabulary.encode(document.tokens for document in documents), Hashed.of(documents)
    targets, bootstrap = Targets(stream, np.arange(stream.size)), Bootstrap(stream.document)
    predictors: dict[str, Predictor] = {
        "kneser-ney": KneserNey(load_followers(version.output(store, "ngrams"), "plain"), len(model.vocabulary)),
        "lstm": model.blend.lstm,
        "blend": model.blend,
    }
    models = {}
    for name, predictor in predictors.items():
        models[name] = model_figures(score(predictor, targets), bootstrap)
        observer.advance(len(models) / len(predictors))
    seen = seen_share(hashed, version.output(store, "vocabulary").arrays("ledger")["hashes"])
    return {
        "section": version.section,
        "version": version.number,
        "documents": len(documents),
        "words": stream.size,
        "unknown_share": float((stream.word == 0).mean()),
        "trained_share": float(np.average(seen, weights=hashed.lengths)),
        "models": models,
    }
