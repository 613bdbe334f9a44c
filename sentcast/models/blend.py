"""The served model: the LSTM, Kneser-Ney's longer contexts and a cache of the document, behind a gate."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentcast.models.experts import Ballot, cache_ballot, ngram_ballot
from sentcast.models.followers import Followers
from sentcast.models.gate import Gate
from sentcast.models.lstm import Lstm
from sentcast.models.predictor import blocks
from sentcast.text.stream import Stream, Targets
from sentcast.text.vocabulary import UNKNOWN


class Opinions(NamedTuple):
    """What all the experts say about some rows, and what the gate may know of it."""

    lstm: np.ndarray
    ballots: tuple[Ballot, ...]
    scales: np.ndarray  # (rows, ballot experts): turns votes into probabilities; 0 for a silent expert.
    features: np.ndarray
    present: np.ndarray


def consult(lstm: Lstm, ngrams: Followers, stream: Stream, summaries: np.ndarray, rows: np.ndarray) -> Opinions:
    dense = lstm.distributions(summaries[rows])
    ballots = (cache_ballot(stream, summaries, rows, dense), ngram_ballot(stream, ngrams, rows, dense))
    tallies = [
        (b.votes.sum(axis=-1), b.votes.max(axis=-1), (b.votes @ b.lstm[:, :, None])[..., 0], b.strength)
        for b in ballots
    ]
    totals, peaks, agreement, strength = np.concatenate(tallies, axis=-1)
    present = totals > 1e-20
    scales = present / np.maximum(totals, 1e-20)
    context = np.stack([dense.max(axis=1), dense[:, UNKNOWN] + 1e-4, stream.position[rows] + 1], axis=1)
    features = np.concatenate(
        [np.log(context), present, peaks * scales, np.log(agreement * scales + 1e-4), np.log(strength + 0.1)],
        axis=1,
        dtype=np.float32,
    )
    with_lstm = np.concatenate([np.ones((len(rows), 1), bool), present], axis=1)
    return Opinions(dense, ballots, scales, features, with_lstm)


@dataclass(frozen=True)
class Blend:
    lstm: Lstm
    ngrams: Followers
    gate: Gate

    @classmethod
    def fit(cls, lstm: Lstm, ngrams: Followers, validation: Targets) -> "Blend":
        stream, summaries = validation.stream, lstm.read(validation.stream)
        evidence = []
        for rows in blocks(validation.rows):
            opinions = consult(lstm, ngrams, stream, summaries, rows)
            # An unknown word is right either as "unknown" or, from the cache, as itself.
            word, typed = stream.word[rows, None], stream.typed[rows, None]
            votes = [(b.votes * (b.words == typed)[:, None]).sum(axis=-1) for b in opinions.ballots]
            chances = np.c_[np.take_along_axis(opinions.lstm, word, 1), np.hstack(votes) * opinions.scales]
            evidence.append((opinions.features, opinions.present, chances))
        return cls(lstm, ngrams, Gate.fit(*map(np.concatenate, zip(*evidence, strict=True))))

    def predict(self, targets: Targets) -> Iterator[np.ndarray]:
        summaries = self.lstm.read(targets.stream)
        return (self.distributions(targets.stream, summaries, rows) for rows in blocks(targets.rows))

    def distributions(self, stream: Stream, summaries: np.ndarray, rows: np.ndarray) -> np.ndarray:
        opinions = consult(self.lstm, self.ngrams, stream, summaries, rows)
        weights = self.gate.weights(opinions.features, opinions.present)
        known = self.lstm.vocabulary_size
        width = max(known, int(opinions.ballots[0].words[0].max()) + 1)
        mixture = np.empty((len(rows), width), np.float32)
        np.multiply(opinions.lstm, weights[:, :1], out=mixture[:, :known])
        mixture[:, known:] = 0
        per_vote, row_starts = weights[:, 1:] * opinions.scales, np.arange(len(rows))[:, None] * width
        for ballot in opinions.ballots:
            experts = ballot.votes.shape[1]
            shares = per_vote[:, None, :experts] @ ballot.votes
            np.add.at(mixture.ravel(), (row_starts + ballot.words).ravel(), shares.ravel())
            per_vote = per_vote[:, experts:]
        return mixture
