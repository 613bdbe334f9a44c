"""Charts as PNG data addresses, which a page and Prefect's Markdown can both hold."""

import base64
import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

COLOURS = {"ngram-1": "#c9ced6", "kneser-ney": "#8792a2", "lstm": "#6fa8e8", "blend": "#1757a6"}
LEGEND_LINES = 10

drawn = mpl.rc_context(
    {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "font.size": 11,
        "legend.frameon": False,
        "text.parse_math": False,  # A dollar sign in a section's name is a dollar sign.
    }
)


def _canvas(width: float, height: float) -> Axes:
    return Figure((width, height), layout="constrained").subplots()


def _address(axes: Axes) -> str:
    buffer, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # The tables spell any name that the font cannot.
        figure.savefig(buffer, format="png", dpi=150)
    return "data:image/png;base64," + base64.b64encode(buffer.getvalue()).decode()


def _short(names: Sequence[str] | Mapping[str, Any]) -> list[str]:
    return [name if len(name) <= 20 else f"{name[:19]}…" for name in names]


@drawn
def accuracy_chart(sections: Mapping[str, Any]) -> str:
    axes, places = _canvas(6.4, 1.2 + 0.75 * len(sections)), np.arange(len(sections))
    for index, (model, colour) in enumerate(COLOURS.items()):
        figures = [own["models"][model] for own in sections.values()]
        top1 = np.array([own["top1"] for own in figures])
        bounds = np.array([own["top1_interval"] or [own["top1"]] * 2 for own in figures]).T
        errors = {"xerr": np.abs(bounds - top1), "error_kw": {"linewidth": 0.8}}
        axes.barh(places + 0.2 * (index - 1.5), top1, 0.19, color=colour, label=model, **errors)
    axes.set_yticks(places, _short(sections))
    axes.set_ylim(len(sections) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.set_xlabel("Top-1 accuracy, with 95% intervals")
    axes.figure.legend(loc="outside upper center", ncols=4)
    return _address(axes)


@drawn
def curves_chart(histories: Mapping[str, Sequence[Mapping[str, Any]]], figure: str) -> str:
    """One validation figure, `loss` or `accuracy`, epoch by epoch."""
    axes = _canvas(4.8, 3.6)
    lines = [
        axes.plot([e["number"] for e in history], [e[f"validation_{figure}"] for e in history], marker=".")[0]
        for history in histories.values()
    ]
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    if figure == "accuracy":
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set(xlabel="Epoch", ylabel=f"Validation {figure}")
    if len(lines) <= LEGEND_LINES:
        axes.legend(lines, _short(histories), fontsize=8, ncols=1 + (len(lines) > 4))
    return _address(axes)


@drawn
def style_chart(sections: Mapping[str, Any]) -> str:
    """Colour compares the models on one text, since some text is easier for all of them."""
    texts = list(next(iter(sections.values()))["on_sections"])
    top1 = 100 * np.array([[own["on_sections"][text]["top1"] for text in texts] for own in sections.values()])
    lead, side = top1 - top1.mean(axis=0), min(4 + 0.4 * len(texts), 16)
    axes, reach = _canvas(side + 0.6, side - 1.2), max(float(np.abs(lead).max()), 0.5)
    image = axes.imshow(lead, cmap="RdBu", vmin=-1.6 * reach, vmax=1.6 * reach, aspect="auto")
    axes.figure.colorbar(image, label="Points above the column's mean", shrink=0.8)
    if len(texts) <= 12:
        for (row, column), value in np.ndenumerate(top1):
            axes.text(column, row, f"{value:.1f}", ha="center", va="center")
    axes.set_xticks(range(len(texts)), _short(texts), rotation=35, ha="right")
    axes.set_yticks(range(len(sections)), _short(sections))
    axes.set(xlabel="Test text", ylabel="LSTM")
    return _address(axes)
