"""Reading a corpus: where it comes from, and the shapes that its files have."""
