"""Fitting a section's blend on validation text, and scoring every model on test text."""

from sentcast.evaluation import keystrokes
from sentcast.evaluation.figures import by_leak, lead_of, model_figures
from sentcast.evaluation.intervals import Bootstrap
from sentcast.evaluation.phrases import Phrases
from sentcast.evaluation.samples import sample_continuations
from sentcast.evaluation.scoring import score
from sentcast.models.baselines import LONGEST_CONTEXT, ConditionalGuess, RandomGuess
from sentcast.models.blend import Blend
from sentcast.models.kneser_ney import KneserNey
from sentcast.models.model import Model, load_followers, load_lstm, load_vocabulary
from sentcast.models.predictor import Predictor
from sentcast.serving.forecaster import Forecaster
from sentcast.settings.schema import Scoring
from sentcast.steps.split import SectionText
from sentcast.steps.step import Job, step
from sentcast.steps.style import read_excerpts
from sentcast.store.outputs import Output
from sentcast.text.split import Side

VALIDATION_WORDS = 30_000
NGRAM_MODELS = ("most-frequent", "ngram-1", "ngram-2", "ngram-3", "kneser-ney")


@step("blend", version=1)
def blend(job: Job, section: str, vocabulary: Output, network: Output, ngrams: Output, settings: Scoring) -> None:
    validation = SectionText(vocabulary, section).targets(Side.VALIDATION).first(VALIDATION_WORDS)
    fitted = Blend.fit(load_lstm(network, section), load_followers(ngrams, "punctuated"), validation)
    scores = score(fitted, validation)
    phrases = Phrases.of(scores, fitted.lstm, validation, load_vocabulary(vocabulary))
    job.write_arrays("gate", vars(fitted.gate))
    job.write_arrays("validation", {"hits": scores.hits()})
    job.facts = {
        "phrase_threshold": phrases.threshold_for(settings.phrase_precision),
        "validation_top1": scores.accuracy(),
    }


@step("evaluate", version=1)
def evaluate(job: Job, section: str, parts: dict[str, Output], baselines: Output, style: Output) -> None:
    """`parts` are the outputs that make up the served model."""
    model, text = Model.load(section, parts), SectionText(parts["vocabulary"], section)
    test, size, counts = text.targets(Side.TEST), len(model.vocabulary), load_followers(baselines, "counts")
    predictors: dict[str, Predictor] = {
        "random": RandomGuess(size),
        "most-frequent": ConditionalGuess(counts, size, 0),
        **{f"ngram-{n}": ConditionalGuess(counts, size, n) for n in range(1, LONGEST_CONTEXT + 1)},
        "kneser-ney": KneserNey(load_followers(parts["ngrams"], "plain"), size),
        "lstm": model.blend.lstm,
        "blend": model.blend,
    }
    scores = {}
    for name, predictor in predictors.items():
        scores[name] = score(predictor, test)
        job.observer.advance(len(scores) / (len(predictors) + 2))
    phrases = Phrases.of(scores["blend"], model.blend.lstm, test, model.vocabulary)

    bootstrap, leaked = Bootstrap(scores["blend"].document), text.leaked[text.sides == Side.TEST]
    rival = max(NGRAM_MODELS, key=lambda name: scores[name].accuracy())
    typed, forecaster = test.first(keystrokes.SAMPLE_WORDS), Forecaster(model)
    elsewhere = {
        name: score(model.blend.lstm, excerpt) for name, excerpt in read_excerpts(style, model.vocabulary).items()
    }
    job.facts = {
        "leak": parts["vocabulary"].facts["leak"][section],
        "unknown_share": float(1 - scores["blend"].known.mean()),
        "models": {name: model_figures(own, bootstrap) | by_leak(own, leaked) for name, own in scores.items()},
        "best_ngram": rival,
        "leads": {name: lead_of(scores[name], scores[rival], bootstrap) for name in ("lstm", "blend")},
        "phrases": phrases.figures(model.phrase_threshold),
        "keystroke_savings": {
            "words": len(typed.rows),
            **{
                name: keystrokes.keystroke_savings(predictors[name], typed, model.vocabulary)
                for name in ("kneser-ney", "blend")
            },
        },
        "samples": sample_continuations(forecaster, test),
        "continuations": {prompt: forecaster.generate(f"{prompt} ", words=14) for prompt in style.facts["prompts"]},
        "on_sections": {name: {"top1": own.accuracy(), "words": len(own.rank)} for name, own in elsewhere.items()},
    }
