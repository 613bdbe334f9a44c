"""What a user asks a run to do, checked before anything slow starts."""

import csv
import io
import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sentcast.errors import SentcastError
from sentcast.settings.resolve import resolve
from sentcast.settings.schema import Settings
from sentcast.store.store import Store, absolute

NAMED = {"corpus": ("bbc", "sample"), "embeddings": ("corpus", "glove")}


def located(kind: str, value: str) -> str:
    """A corpus or a vector file, named so that it means the same from any folder."""
    return value if value in NAMED[kind] else absolute(value)


def section_names(listed: str) -> tuple[str, ...]:
    """From `a,b`. A name with a comma in it goes in double quotes."""
    return tuple(name.strip() for name in next(csv.reader([listed]), []) if name.strip())


@dataclass(frozen=True)
class Request:
    corpus: str
    sections: tuple[str, ...]
    preset: str
    overrides: dict[str, Any]
    settings: Settings
    store: Store

    @classmethod
    def of(cls, corpus: str, sections: str, preset: str, store: str, settings: Mapping[str, Any] | None) -> "Request":
        """From a flow's parameters. A worker runs in a temporary folder, so no path may be relative."""
        resolved = resolve(preset, settings)
        for kind, value in (("corpus", corpus), ("store", store), ("embeddings", resolved.embeddings)):
            if value not in NAMED.get(kind, ()) and "://" not in value and not Path(value).is_absolute():
                raise SentcastError(
                    f"The {kind} {value!r} is a relative path, and a run does not start in your folder. "
                    "Give an absolute path, or an s3:// address."
                )
        return cls(
            located("corpus", corpus),
            section_names(sections),
            preset,
            dict(settings or {}),
            resolved,
            Store.at(store, patient=True),
        )

    def command(self) -> str:
        """The command line that does the same."""
        words = ["sentcast", "run", self.corpus]
        listed = io.StringIO()
        csv.writer(listed, lineterminator="").writerow(self.sections)
        words += ["--sections", listed.getvalue()] if self.sections else []
        words += ["--preset", self.preset] if self.preset != "default" else []
        for key, value in self.overrides.items():
            words += ["--set", f"{key}={value if isinstance(value, str) else json.dumps(value)}"]
        return shlex.join(words)
