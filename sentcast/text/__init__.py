"""From documents to integers: tokens, duplicates, the split, the vocabulary and windows."""
