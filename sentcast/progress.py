"""How a long step tells the terminal or a dashboard how far it has got."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Epoch:
    """Epoch 0, if there is one, measures the weights that training started from."""

    number: int
    loss: float | None
    validation_loss: float
    validation_accuracy: float
    seconds: float  # Spent training, without the validation.

    def __str__(self) -> str:
        loss = "" if self.loss is None else f"loss {self.loss:.3f}, "
        return (
            f"Epoch {self.number}: {loss}validation loss {self.validation_loss:.3f}, "
            f"validation top-1 {self.validation_accuracy:.3f} ({self.seconds:.0f} s)"
        )


class Observer:
    """Does nothing. A subclass shows what it is told."""

    def advance(self, share: float) -> None:
        """This share of the work is done."""

    def say(self, message: str) -> None:
        """Something worth a line in a log has happened."""

    def found_cached(self) -> None:
        """There was nothing to do."""
