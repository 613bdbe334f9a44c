"""The promoted model of every section, kept up to date with the store."""

import logging
import time

from sentcast.errors import explain
from sentcast.models.model import Model
from sentcast.serving.forecaster import Forecaster
from sentcast.store.registry import Registry
from sentcast.store.store import Store

POLL_SECONDS = 1
log = logging.getLogger("sentcast")


class Shelf:
    """A new version is loaded beside the old one and then swapped in, so no request waits or fails."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.forecasters: dict[str, Forecaster] = {}
        self.problems: set[str] = set()

    def refresh(self) -> None:
        """Whatever cannot be read now stays as it is, and is tried again next time."""
        problems = set()
        try:
            registries = Registry.all(self.store)
        except Exception as error:
            problems, registries = {explain(error)}, []
        for registry in registries:
            try:
                self._refresh(registry)
            except Exception as error:
                problems.add(explain(error))
        for problem in problems - self.problems:
            log.warning("%s", problem)
        self.problems = problems

    def _refresh(self, registry: Registry) -> None:
        number, current = registry.pointer().serving, self.forecasters.get(registry.section)
        if number is not None and not (current and current.version == number):
            fresh = Forecaster(Model.of_version(self.store, registry.version(number)), number)
            fresh.suggest("a")  # Builds its indexes before a user has to wait for them.
            self.forecasters = dict(sorted((self.forecasters | {registry.section: fresh}).items()))
            log.info("Serving version %d of %s", number, registry.section)

    def follow(self) -> None:
        while True:
            time.sleep(POLL_SECONDS)
            self.refresh()
