"""The matrix of word vectors that a network starts from."""
