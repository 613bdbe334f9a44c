"""A sweep's results: the article's tables, with trials ranked on validation accuracy."""

import json
import math
from collections.abc import Mapping, Sequence
from statistics import median_low
from typing import Any

from sentcast.report.tables import Table
from sentcast.settings.grids import Trial
from sentcast.store.outputs import Output


def rank_trials(results: Sequence[tuple[Trial, Sequence[Output] | str]]) -> dict[str, Any]:
    """Each trial comes with its networks, one for each family of sections, or with why it failed."""
    rows = [{"stage": trial.stage, "changes": trial.changes, **_figures(found)} for trial, found in results]
    ranked = sorted((index for index, row in enumerate(rows) if "history" in row), key=lambda i: -rows[i]["accuracy"])
    for rank, index in enumerate(ranked, 1):
        rows[index]["rank"] = rank
    stages: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        stages.setdefault(row.pop("stage"), []).append(row)
    winner = results[ranked[0]][0]
    return {
        "stages": stages,
        "epochs": max(trial.budgeted.epochs for trial, _ in results),
        "winner": winner.settings.model_dump(mode="json"),
    }


def _figures(networks: Sequence[Output] | str) -> dict[str, Any]:
    if isinstance(networks, str):
        return {"failure": networks}
    histories = [network.record["history"] for network in networks]
    best = [history[network.record["best_epoch"] - 1] for history, network in zip(histories, networks, strict=True)]
    return {
        "loss": _mean(best)["validation_loss"],
        "accuracy": _mean(best)["validation_accuracy"],
        "history": [_mean(epochs) for epochs in zip(*histories, strict=False)],
    }


def _mean(epochs: Sequence[Mapping[str, float]]) -> dict[str, float]:
    return {key: sum(epoch[key] for epoch in epochs) / len(epochs) for key in epochs[0]}


def stage_table(name: str, trials: Sequence[Mapping[str, Any]]) -> Table:
    """With a column for each setting that differs between the trials."""
    keys = list(dict.fromkeys(key for trial in trials for key in trial["changes"]))
    varied = [
        key for key in keys if any(t["changes"].get(key) != trials[0]["changes"].get(key) for t in trials)
    ] or keys
    header = ["trial", *varied, "validation loss", "validation accuracy", "seconds an epoch", "rank"]
    rows = [
        [str(number), *(_setting(trial["changes"], key) for key in varied), *_outcome(trial)]
        for number, trial in enumerate(trials, 1)
    ]
    best = min(range(len(trials)), key=lambda index: trials[index].get("rank", math.inf))
    return Table(name, header, rows, {(best, header.index("validation accuracy"))})


def _setting(changes: Mapping[str, Any], key: str) -> str:
    return json.dumps(changes[key]).strip('["]') if key in changes else "–"


def _outcome(trial: Mapping[str, Any]) -> list[str]:
    if "rank" not in trial:
        return ["failed", "–", "–", "–"]
    seconds = median_low(epoch["seconds"] for epoch in trial["history"])
    return [f"{trial['loss']:.4f}", f"{trial['accuracy']:.4f}", f"{seconds:.1f}", str(trial["rank"])]
