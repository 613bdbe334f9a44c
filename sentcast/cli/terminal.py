"""What a person sees in the terminal: results on stdout, progress on stderr."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table as RichTable
from rich.text import Text

from sentcast.progress import Observer
from sentcast.report.tables import Table

LABEL_WIDTH = 28

# Markup is off: a bracket in a user's text is a bracket.
results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
notes = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def print_table(table: Table, justify: Literal["left", "right"] = "right") -> None:
    console = Console(markup=False, emoji=False, width=None if results.is_terminal else 160)
    narrow = console.width < 110 and len(table.header) > 6
    shown = RichTable(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0 if narrow else 1), show_edge=False)
    for index, name in enumerate(table.header):
        shown.add_column(
            name.replace("-", "-\n") if narrow else name, justify=justify if index else "left", overflow="fold"
        )
    for row, cells in enumerate(table.rows):
        shown.add_row(
            *(Text(cell, "bold" if (row, column) in table.strong else "") for column, cell in enumerate(cells))
        )
    results.print(f"\n{table.title}", style="bold")
    console.print(shown, "")


class StepLine(Observer):
    """A bar while a step works, and one line when it is over."""

    def __init__(self, label: str) -> None:
        columns = (BarColumn(), TaskProgressColumn(), TextColumn("ETA"), TimeRemainingColumn())
        title = TextColumn("  {task.description}", markup=False)
        self.bar = Progress(
            title, *columns, console=notes, transient=True, disable=not notes.is_terminal, refresh_per_second=2
        )
        self.task = self.bar.add_task(label.ljust(LABEL_WIDTH), total=None)
        self.label, self.cached = label, False

    def advance(self, share: float) -> None:
        self.bar.update(self.task, total=1, completed=share)

    def say(self, message: str) -> None:
        notes.print(f"  {self.label}: {message}", style="dim")

    def found_cached(self) -> None:
        self.cached = True


@contextmanager
def step_line(label: str) -> Iterator[Observer]:
    line, started = StepLine(label), time.perf_counter()
    try:
        with line.bar:
            yield line
    except Exception:
        notes.print(Text.assemble(("✗ ", "red"), label.ljust(LABEL_WIDTH), " Failed"))
        raise
    outcome = "Cached" if line.cached else f"{time.perf_counter() - started:.1f} s"
    notes.print(Text.assemble(("✓ ", "green"), label.ljust(LABEL_WIDTH), (f" {outcome}", "dim")))
