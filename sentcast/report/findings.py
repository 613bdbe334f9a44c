"""Gathers a run's stored results into the report's JSON, from which all its other forms are made."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sentcast.settings.request import Request
from sentcast.steps.promote import Candidate
from sentcast.store.outputs import Output, fingerprint
from sentcast.store.registry import Registry


@dataclass(frozen=True)
class Findings:
    content: dict[str, Any]

    @property
    def digest(self) -> str:
        return fingerprint(self.content)

    @classmethod
    def gather(
        cls,
        request: Request,
        decided: Sequence[tuple[Candidate, dict[str, Any]]],
        failed: Mapping[str, str],
        style: Output,
        outputs: Sequence[Output],
    ) -> "Findings":
        sections = {candidate.section: _section(candidate, decision, style) for candidate, decision in decided}
        seconds: Counter[str] = Counter()
        for output in outputs:
            seconds[output.record["step"]] += output.record["seconds"]
        first = decided[0][0]
        models = list(first.evaluation.facts["models"])
        content = {
            "corpus": request.corpus,
            "command": request.command(),
            "split": request.settings.split,
            "mean": {
                model: {
                    k: fmean(own["models"][model][k] for own in sections.values()) for k in ("top1", "top3", "top5")
                }
                for model in models
            },
            "sections": sections,
            "failed": dict(failed),
            "trainings": _trainings([candidate for candidate, _ in decided]),
            "seconds": dict(seconds),
            "settings": request.settings.model_dump(mode="json"),
            "versions": first.base.record["versions"],
        }
        return cls(content)


def _section(candidate: Candidate, decision: dict[str, Any], style: Output) -> dict[str, Any]:
    name, registry = candidate.section, Registry(style.store, candidate.section)
    return {
        **candidate.evaluation.facts,
        **candidate.split.facts["sections"][name],
        "vocabulary": candidate.parts["vocabulary"].facts["words"],
        "embeddings": candidate.embeddings.facts,
        "distinctive": {kind: style.facts[kind][name] for kind in ("words", "phrases")},
        "promotion": decision | {"serving": registry.pointer().serving},
        "versions": registry.listing(),
    }


def _trainings(candidates: Sequence[Candidate]) -> list[dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {}
    for candidate in candidates:
        shared = len(candidate.base.facts["sections"]) > 1
        for kind, network in (("base", candidate.base), ("fine-tune", candidate.parts["network"])):
            record = {key: value for key, value in network.record.items() if key not in ("inputs", "step", "versions")}
            about = {"name": "all sections" if shared and kind == "base" else candidate.section, "kind": kind}
            warm = {"warm_start": kind == "base" and candidate.start.ancestor is not None}
            found.setdefault(network.path, about | warm | network.facts["architecture"] | record)
    return list(found.values())
