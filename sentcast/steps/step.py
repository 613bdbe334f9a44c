"""A step is a plain function whose output is stored under a fingerprint of its arguments."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sentcast.memory import release_unused
from sentcast.progress import Observer
from sentcast.settings import schema
from sentcast.store.outputs import Draft, Output, fingerprint
from sentcast.store.store import Store

STEPS: dict[str, "Step"] = {}


@dataclass
class Job(Draft):
    """A step's first argument: where it writes, and whom it tells how far it has got."""

    observer: Observer = field(default_factory=Observer)


@dataclass(frozen=True)
class Step:
    """Raise `version` when the function comes to give another result for the same arguments."""

    name: str
    version: int
    function: Callable[..., None]

    def path(self, arguments: Mapping[str, Any]) -> str:
        described = encode(arguments, lambda output: output.digest)
        return f"steps/{self.name}/{fingerprint([self.version, described])}"

    def find(self, store: Store, arguments: Mapping[str, Any]) -> Output | None:
        return Output.find(store, self.path(arguments))

    def run(self, store: Store, arguments: Mapping[str, Any], observer: Observer) -> Output:
        job, started = Job(store, self.path(arguments), observer=observer), time.perf_counter()
        self.function(job, **arguments)
        release_unused()
        inputs = [output.path for output in references(arguments) if isinstance(output, Output)]
        job.record |= {"step": self.name, "inputs": inputs, "seconds": time.perf_counter() - started}
        return job.publish()


def step(name: str, version: int) -> Callable[[Callable[..., None]], Step]:
    def register(function: Callable[..., None]) -> Step:
        STEPS[name] = Step(name, version, function)
        return STEPS[name]

    return register


def encode(value: Any, refer: Callable[[Any], Any]) -> Any:
    """Arguments as JSON, with `refer(x)` in place of anything that is too large to pass by value."""
    if isinstance(value, Mapping):
        return {"items": {key: encode(item, refer) for key, item in value.items()}}
    if isinstance(value, schema.Group):
        return {"group": type(value).__name__, "settings": value.model_dump(mode="json")}
    return value if isinstance(value, str | int | float | None) else {"reference": refer(value)}


def decode(value: Any, follow: Callable[[Any], Any]) -> Any:
    match value:
        case {"items": items}:
            return {key: decode(item, follow) for key, item in items.items()}
        case {"group": group, "settings": settings}:
            return getattr(schema, group)(**settings)
        case {"reference": reference}:
            return follow(reference)
    return value


def references(arguments: Mapping[str, Any]) -> list[Any]:
    found: list[Any] = []
    encode(arguments, found.append)
    return found
