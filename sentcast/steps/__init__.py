"""The cached steps of the pipeline: each reads stored outputs and writes one more."""
