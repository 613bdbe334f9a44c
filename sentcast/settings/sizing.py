"""The settings that are fitted to the corpus, and to the kind of training."""

from sentcast.settings.schema import Settings, Training
from sentcast.text.windows import width_of

FINE_TUNE_RATE = 0.15
WARM_START_RATE = 0.3
WARM_START_SHARE = 6
STEPS_AN_EPOCH = 150


def sized(settings: Training, targets: int) -> Training:
    """With `units` and `batch_size` filled in, for this many training words."""
    units = 128 if targets < 50_000 else 256 if targets < 400_000 else 384
    # Large batches are faster, but a small corpus needs enough steps. Sizes are powers of two.
    batch_targets = min(4096, max(256, 1 << (targets // STEPS_AN_EPOCH).bit_length() >> 1))
    batch_size = batch_targets if settings.targets == "last" else max(1, batch_targets // width_of(settings))
    return settings.model_copy(
        update={"units": settings.units or units, "batch_size": settings.batch_size or batch_size}
    )


def for_fine_tuning(settings: Settings) -> Training:
    return _shortened(settings, settings.fine_tune_epochs, FINE_TUNE_RATE)


def for_warm_start(settings: Settings) -> Training:
    return _shortened(settings, max(1, settings.epochs // WARM_START_SHARE), WARM_START_RATE)


def _shortened(settings: Settings, epochs: int, rate: float) -> Training:
    return settings.only(Training).model_copy(update={"epochs": epochs, "learning_rate": settings.learning_rate * rate})
