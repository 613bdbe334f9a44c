"""A step's output: files named by their checksums, and a manifest that is written last."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import numpy as np

from sentcast.errors import DamagedError
from sentcast.store.store import Store

MANIFEST = "manifest.json"


def fingerprint(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def pack(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def _stored_name(name: str, checksum: str) -> str:
    # Two runs may work on one step at once. With this name, neither can overwrite the other's file.
    return f"{checksum[:12]}-{name}"


@dataclass(frozen=True)
class Output:
    """`facts` are small results that later steps may use. `record` says how the step went."""

    store: Store = field(repr=False)
    path: str
    files: dict[str, str] = field(repr=False)
    facts: dict[str, Any] = field(repr=False)
    record: dict[str, Any] = field(repr=False)

    def __hash__(self) -> int:
        return hash((self.path, *self.files.values()))

    @classmethod
    def find(cls, store: Store, path: str) -> "Output | None":
        manifest = store.read_json(f"{path}/{MANIFEST}")
        if manifest is None:
            return None
        return cls(store, path, manifest["files"], manifest["facts"], manifest["record"])

    @classmethod
    def open(cls, store: Store, path: str) -> "Output":
        output = cls.find(store, path)
        if output is None:
            raise DamagedError(f"{store.locate(path)} is missing. Run the training again, or roll back.")
        return output

    @property
    def digest(self) -> str:
        return fingerprint([self.files, self.facts])

    def read(self, name: str) -> bytes:
        path = f"{self.path}/{_stored_name(name, self.files[name])}"
        data = self.store.read(path)
        if data is None or sha256(data).hexdigest() != self.files[name]:
            raise DamagedError(
                f"{self.store.locate(path)} is damaged or missing. Restore it from a backup, or delete its "
                "folder and run the training again."
            )
        return data

    def json(self, name: str) -> Any:
        return json.loads(self.read(f"{name}.json"))

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return unpack(self.read(f"{name}.npz"))


@dataclass
class Draft:
    """An output being written. Nothing counts until `publish`."""

    store: Store
    path: str
    files: dict[str, str] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    record: dict[str, Any] = field(default_factory=dict)
    scraps: list[str] = field(default_factory=list)  # Paths that are needed only until it is published.

    def write(self, name: str, data: bytes) -> None:
        self.files[name] = sha256(data).hexdigest()
        self.store.write(f"{self.path}/{_stored_name(name, self.files[name])}", data)

    def write_json(self, name: str, value: Any) -> None:
        self.write(f"{name}.json", json.dumps(value, ensure_ascii=False).encode())

    def write_arrays(self, name: str, arrays: Mapping[str, Any]) -> None:
        self.write(f"{name}.npz", pack(arrays))

    def publish(self) -> Output:
        """If another run has finished the same step first, its output stands and is returned."""
        manifest = {"files": self.files, "facts": self.facts, "record": self.record}
        self.store.create_json(f"{self.path}/{MANIFEST}", manifest)
        for path in self.scraps:
            self.store.delete(path)
        return Output.open(self.store, self.path)
