"""All that training needs to go on after a kill, as one file that is replaced whole each epoch."""

import json
import zipfile
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from sentcast.progress import Epoch
from sentcast.store.outputs import pack, unpack
from sentcast.store.store import Store


@dataclass
class Checkpoint:
    weights: dict[str, np.ndarray]
    best: dict[str, np.ndarray]
    average: dict[str, np.ndarray] = field(default_factory=dict)
    optimizer: list[Any] = field(default_factory=list)  # Arrays, or live variables, which `save` copies one at a time.
    history: list[Epoch] = field(default_factory=list)

    def save(self, store: Store, path: str) -> None:
        slots = {str(index): slot for index, slot in enumerate(self.optimizer)}
        groups = {"weights": self.weights, "best": self.best, "average": self.average, "optimizer": slots}
        arrays = {f"{group}/{name}": array for group, named in groups.items() for name, array in named.items()}
        store.write(path, pack(arrays | {"history": json.dumps(list(map(asdict, self.history)))}))

    @classmethod
    def load(cls, store: Store, path: str) -> "Checkpoint | None":
        """None if there is none, or if it is damaged: training then starts again."""
        try:
            arrays = unpack(store.read(path) or b"")
        except (zipfile.BadZipFile, ValueError, EOFError):
            return None
        weights, best, average, optimizer = (
            {name.partition("/")[2]: array for name, array in arrays.items() if name.startswith(f"{group}/")}
            for group in ("weights", "best", "average", "optimizer")
        )
        history = [Epoch(**epoch) for epoch in json.loads(str(arrays["history"]))]
        return cls(weights, best, average, list(optimizer.values()), history)
