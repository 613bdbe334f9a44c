"""Next-word forecasting that a team can train on its own text.

>>> forecaster = sentcast.load("tech", store="runs")
>>> forecaster.suggest("Sales of mobile ph", k=1)
[Suggestion(word='phones', probability=0.63)]
"""

import os
from typing import TYPE_CHECKING, Any

from sentcast.errors import SentcastError

if TYPE_CHECKING:
    from sentcast.serving.forecaster import Forecaster, Phrase, Suggestion

__all__ = ["Forecaster", "Phrase", "SentcastError", "Suggestion", "load"]


def load(section: str, store: str | os.PathLike[str] | None = None, version: int | None = None) -> "Forecaster":
    """The promoted model of a section, or the version with this number.

    `store` is a folder or an `s3://` address; by default `SENTCAST_STORE`, or else `./runs`.
    Raises `SentcastError` if there is no such model.
    """
    from sentcast.models.model import Model
    from sentcast.serving.forecaster import Forecaster
    from sentcast.store.registry import Registry
    from sentcast.store.store import Store

    registry = Registry.open(Store.at(store), section)
    chosen = registry.chosen(version)
    return Forecaster(Model.of_version(registry.store, chosen), chosen.number)


def __getattr__(name: str) -> Any:
    # These classes bring in NumPy, which `sentcast --help` should not wait for.
    if name in __all__:
        from sentcast.serving import forecaster

        return getattr(forecaster, name)
    raise AttributeError(f"module 'sentcast' has no attribute {name!r}")
