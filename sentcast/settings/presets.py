"""Named bundles of settings."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "quick": {
        "dimensions": 64,
        "units": 128,
        "max_words": 8000,
        "candidates": 512,
        "epochs": 3,
        "input_dropout": 0,
        "weight_dropout": 0,
        "dropout": 0,
        "weight_decay": 0.1,
    },
    # The best network of the article's third stage, trained as the article trains it.
    "in-his-shoes": {
        "split": "windows",
        "shared": False,
        "min_documents": 1,
        "dimensions": 100,
        "context": 10,
        "targets": "last",
        "units": 256,
        "head": "dense",
        "punctuation": False,
        "input_dropout": 0.1,
        "recurrent_dropout": 0.1,
        "weight_dropout": 0,
        "dropout": 0.2,
        "learning_rate": 0.001,
        "schedule": "constant",
        "averaging": 0,
        "weight_decay": 0,
        "batch_size": 2048,
        "epochs": 500,
        "patience": 25,
        "monitor": "accuracy",
        "warm_start": False,
    },
}
