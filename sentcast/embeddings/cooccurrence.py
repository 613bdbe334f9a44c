"""Word vectors from the corpus itself: a sparse SVD of positional PPMI counts."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import svds

from sentcast.text.stream import Targets

CONTEXT_WORDS = 1500
OFFSETS = (1, 2)


def corpus_vectors(training: Targets, vocabulary_size: int, dimensions: int) -> np.ndarray:
    """Each word described by the frequent words just before and just after it."""
    stream, blocks = training.stream, []
    for offset in OFFSETS:
        rows = training.rows[stream.position[training.rows] >= offset]
        later, earlier = stream.word[rows], stream.word[rows - offset]
        blocks += [_ppmi(later, earlier, vocabulary_size), _ppmi(earlier, later, vocabulary_size)]
    matrix = sparse.hstack(blocks, format="csr")
    if vocabulary_size > 4 * dimensions and matrix.nnz:
        left, values, _ = svds(matrix, dimensions, tol=0.05, return_singular_vectors="u", rng=0)
    else:  # ARPACK needs a matrix much larger than the rank that it is asked for.
        left, values, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    strongest = np.argsort(-values)[:dimensions]
    vectors = np.zeros((vocabulary_size, dimensions), np.float32)
    vectors[:, : len(strongest)] = left[:, strongest] * np.sqrt(values[strongest])
    return vectors


def _ppmi(words: np.ndarray, neighbours: np.ndarray, vocabulary_size: int) -> sparse.coo_array:
    frequent = neighbours < CONTEXT_WORDS
    pairs = (words[frequent], neighbours[frequent])
    shape = (vocabulary_size, min(vocabulary_size, CONTEXT_WORDS))
    counts = sparse.csr_array((np.ones(len(pairs[0]), np.float32), pairs), shape=shape).tocoo()
    # The power of 0.75 keeps rare neighbours from looking more telling than they are (Levy et al.).
    of_word, of_neighbour = counts.sum(axis=1), counts.sum(axis=0) ** 0.75
    counts.data = np.maximum(
        0, np.log(counts.data * of_neighbour.sum() / of_word[counts.row] / of_neighbour[counts.col])
    )
    return counts
