"""What to register with Prefect."""

from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from sentcast.errors import SentcastError


@dataclass(frozen=True)
class Plan:
    parameters: dict[str, Any]  # The defaults of `train-all`.
    cron: str
    timezone: str
    cpu_slots: int
    image: str = ""  # With images the pools are Kubernetes pools, and else process pools.
    gpu_image: str = ""

    def __post_init__(self) -> None:
        try:
            ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError):
            raise SentcastError(f"Unknown time zone {self.timezone!r}. Give a name such as Europe/London.") from None
        if self.gpu_image and not (self.image and self.parameters["store"].startswith("s3://")):
            raise SentcastError("Kubernetes pools need --image and an s3:// store, since pods share no folder.")
