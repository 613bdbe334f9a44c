"""All that training needs to go on after a kill, as one file that is replaced whole each epoch."""

import json
import zipfile
from dataclasses import asdict, dataclass, field

import numpy as np

from sentcast.progress import Epoch
from sentcast.store.outputs import pack, unpack
from sentcast.store.store import Store


@dataclass
class Checkpoint:
    weights: dict[str, np.ndarray]
    best: dict[str, np.ndarray]
    optimizer: list[np.ndarray] = field(default_factory=list)
    history: list[Epoch] = field(default_factory=list)

    def save(self, store: Store, path: str) -> None:
        groups = {"weights": self.weights, "best": self.best, "optimizer": dict(enumerate(self.optimizer))}
        arrays = {f"{group}/{name}": array for group, named in groups.items() for name, array in named.items()}
        store.write(path, pack(arrays | {"history": json.dumps(list(map(asdict, self.history)))}))

    @classmethod
    def load(cls, store: Store, path: str) -> "Checkpoint | None":
        """None if there is none, or if it is damaged: training then starts again."""
        try:
            arrays = unpack(store.read(path) or b"")
        except (zipfile.BadZipFile, ValueError, EOFError):
            return None
        weights, best, optimizer = (
            {name.partition("/")[2]: array for name, array in arrays.items() if name.startswith(f"{group}/")}
            for group in ("weights", "best", "optimizer")
        )
        history = [Epoch(**epoch) for epoch in json.loads(str(arrays["history"]))]
        return cls(weights, best, list(optimizer.values()), history)
