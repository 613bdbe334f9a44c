"""Training a network: from scratch, or on from another, as in a fine-tune or a warm start."""

import platform
from dataclasses import asdict
from importlib.metadata import version

from sentcast.memory import peak_memory
from sentcast.models.model import load_vocabulary
from sentcast.settings.schema import Architecture, Training
from sentcast.settings.sizing import sized
from sentcast.steps.step import Job, step
from sentcast.store.outputs import Output

PACKAGES = ("sentcast", "tensorflow", "keras", "numpy", "scipy", "pyarrow", "prefect")


@step("train", version=3)
def train(
    job: Job,
    vocabulary: Output,
    embeddings: Output,
    windows: dict[str, Output],
    settings: Training,
    start: Output | None,
) -> None:
    """`windows` are those of the sections to learn from: all of the vocabulary's, or one."""
    from sentcast.training import backend
    from sentcast.training.batches import Windows
    from sentcast.training.carry_over import carry_over
    from sentcast.training.checkpoint import Checkpoint
    from sentcast.training.loop import best_epoch, run_epochs
    from sentcast.training.network import initial_weights

    device, known, sections = backend.device(), load_vocabulary(vocabulary), vocabulary.facts["sections"]
    from_scratch = start.facts["targets_from_scratch"] if start else vocabulary.facts["targets"]
    settings = sized(settings, from_scratch)
    training, validation = (
        Windows([(sections.index(section), windows[section].read(name)) for section in sorted(windows)], settings)
        for name in ("train.parquet", "validation.parquet" if len(windows) == 1 else "validation-share.parquet")
    )
    labels = {"words": known.words, "separators": known.separators, "sections": sections}

    checkpoint_path = f"{job.path}/checkpoint.npz"
    if progress := Checkpoint.load(job.store, checkpoint_path):
        job.record["resumed_after"] = progress.history[-1].number
        job.observer.say(f"Resuming from the checkpoint of epoch {progress.history[-1].number}")
    else:
        matrix = embeddings.arrays("matrix")["matrix"]
        weights = initial_weights(settings, matrix, training.label_counts(len(known)), len(sections))
        if start:
            weights = carry_over(start.arrays("weights"), start.json("labels"), weights, labels)
        progress = Checkpoint(weights, weights)
    for checkpoint in run_epochs(progress, training, validation, settings, job.observer, pretrained=bool(start)):
        checkpoint.save(job.store, checkpoint_path)
        job.observer.say(str(progress.history[-1]))

    job.write_arrays("weights", progress.best)
    job.write_json("labels", labels)
    job.scraps.append(checkpoint_path)
    job.facts = {
        "architecture": settings.only(Architecture).model_dump(mode="json"),
        "sections": sections,
        "targets_from_scratch": from_scratch,
    }
    job.record |= {
        "history": list(map(asdict, progress.history)),
        "best_epoch": best_epoch(progress.history, settings).number,
        "targets": sum(output.facts["train"]["targets"] for output in windows.values()),
        "parameters": sum(array.size for array in progress.best.values()),
        "batch_size": settings.batch_size,
        "device": device,
        "precision": backend.compute_dtype(settings.precision),
        "peak_memory": peak_memory(),
        "versions": {"python": platform.python_version(), **{name: version(name) for name in PACKAGES}},
    }
