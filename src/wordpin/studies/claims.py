"""Tests the two papers' claims against one run's figures, and sets that run's settings beside the papers'."""

from collections.abc import Iterator, Mapping
from typing import Any

from wordpin.models.sampling.settings import SamplingSettings
from wordpin.studies.coupled.metrics import ACCURACIES
from wordpin.tables import Metrics, Table, with_interval

SUPPORTED, CONTRADICTED, UNDECIDED = "supported", "contradicted", "undecided"
CLAIMS_NOTE = (
    "Each verdict is for this run alone, with one seed. A claim is undecided where the 95% intervals overlap. The next "
    "table says how the run differs from the paper's."
)
GIBBS_NOTE = (
    "The valid ratio counts all samples, and is judged by the discriminators that steer them. This BLEU rewards stock "
    "phrases, so real sentences, the method random, score low on it."
)
SETTINGS_NOTE = "The settings that matter most, and whether this run departs from the paper in each."
LEAST_ACCURACY = 0.96  # the lowest position accuracy that the paper reports
PAPERS_SAMPLING = SamplingSettings(calibrated=False)
SAMPLING_NAMES = {
    "guidance": "guidance: the exponent of the discriminators' probabilities",
    "calibrated": "calibrated discriminators",
    "sweeps": "sweeps over a sentence",
    "burn_in": "sweeps of burn-in",
    "candidates": "candidate words at each step",
    "threshold": "probability that a valid sample exceeds",
    "length": "tokens in a sentence",
    "beam_size": "beam size",
    "rejection_samples": "samples for each sentence of rejection",
}

Claim = tuple[str, str, str]  # the claim, the verdict and the evidence
Settings = Mapping[str, Any]


def coupled_claims(metrics: Metrics) -> Table:
    def gain(claim: str, ours: str, other: str, key: str = "gain") -> Iterator[Claim]:
        return _compared(claim, metrics, key, ours, other, "Gain over sep in nats")

    best_other = max(metrics.keys() - {"pos_hidden"}, key=lambda name: (metrics[name].get("gain", 0), name))
    claims = [
        *gain("Coupling by the last state predicts text better", "hidden", "sep"),
        *gain("Coupling by the soft outputs predicts text better", "weighted", "sep"),
        *gain("Coupling beats reading the first half again", "hidden", "asyn"),
        *gain("Positions help, as the paper measures it", "pos", "sep"),
        *gain("Positions help, once the given position is paid for (our test)", "pos", "sep", "gain_adjusted"),
        *gain("pos_hidden predicts text best", "pos_hidden", best_other),
        *_accuracy_claim(metrics),
        *_compared("Coupling gives more real phrases", metrics, "overlap_4", "hidden", "sep", "Real 4-grams, %", 100),
    ]
    return Table("Claims of Coupled-RNN", ["claim", "verdict", "evidence"], claims, note=CLAIMS_NOTE)


def gibbs_claims(metrics: Metrics, sampling: Settings | None) -> Table:
    def against(claim: str, key: str, other: str, name: str, scale: float = 1) -> Iterator[Claim]:
        return _compared(claim, metrics, key, "gibbs", other, name, scale)

    claims = [
        *against("More valid samples than rejection sampling", "valid_ratio", "rejection", "Valid ratio"),
        *against(
            "Finished sentences that show their labels better than rejection's (our test)",
            "outside_agreement",
            "rejection",
            "Naive Bayes agrees",
        ),
        *against("Likelier samples than rejection", "log_likelihood_per_word", "rejection", "Log-likelihood a word"),
        *against("Higher BLEU than beam search, as the paper measures it", "bleu", "beam", "BLEU x 1000", 1000),
        *against(
            "Higher BLEU than beam search, at equal length (our test)", "bleu", "beam_same_length", "BLEU x 1000", 1000
        ),
        *against("Higher BLEU than rejection", "bleu", "rejection", "BLEU x 1000", 1000),
        *_compared(
            "Sentences as diverse as real ones", metrics, "self_bleu", "random", "gibbs", "Self-BLEU (sameness)"
        ),
    ]
    note = f"{CLAIMS_NOTE} {GIBBS_NOTE}"
    if departure := departure_of(sampling):
        claims = [(claim, f"{verdict}, for our variant", evidence) for claim, verdict, evidence in claims]
        claims.append(("The published valid ratio, with the paper's sampler", "not tested", departure))
        note = f"{departure} So these verdicts are about our variant, and not the paper's sampler. {note}"
    return Table("Claims of Gibbs sampling", ["claim", "verdict", "evidence"], claims, note=note)


def departure_of(sampling: Settings | None) -> str:
    """Says how the sampler differs from the paper's in what raises the valid ratio, or returns ""."""
    if not sampling:
        return "This run's settings were not recorded."
    if (sampling["guidance"], sampling["calibrated"]) == (PAPERS_SAMPLING.guidance, PAPERS_SAMPLING.calibrated):
        return ""
    kind = "calibrated" if sampling["calibrated"] else "uncalibrated"
    ours = f"This run used a guidance of {sampling['guidance']:g} and {kind} discriminators"
    return f"{ours}; the paper used a guidance of 1 and no calibration."


def coupled_settings(recipe: Settings, corpus: str, train_size: int) -> Table:
    model, training = recipe["model"], recipe["training"]
    return _settings(
        "Coupled-RNN",
        ("corpus", corpus, "BookCorpus and Yelp"),
        ("training sentences", _trained_on(training, train_size), "1,200,000"),
        ("hidden units", model["hidden_size"], 300),
        ("epochs", training["epochs"], "not stated"),
        ("softmax", model["output"], "full"),
        ("batch size", training["batch_size"], 32),
        ("learning rate", training["learning_rate"], 0.001),
    )


def gibbs_settings(sampling: Settings, recipe: Settings | None, corpus: str) -> Table:
    model = [("hidden units", recipe["model"]["hidden_size"], 200)] if recipe else []
    rows = [(name, sampling[key], getattr(PAPERS_SAMPLING, key)) for key, name in SAMPLING_NAMES.items()]
    return _settings("Gibbs sampling", ("corpus", corpus, "SST-2 and product reviews"), *rows, *model)


def _trained_on(training: Settings, train_size: int) -> str:
    return f"{min(training['sentences'] or train_size, train_size):,}"


def _settings(study: str, *rows: tuple[str, Any, Any]) -> Table:
    def shown(value: Any) -> str:
        return (
            "by the number of values"
            if value is None
            else {"True": "yes", "False": "no"}.get(str(value), str(value).removesuffix(".0"))
        )

    cells = [
        [name, shown(ours), shown(theirs), "" if theirs in (ours, "not stated") else "departs"]
        for name, ours, theirs in rows
    ]
    return Table(f"Settings of {study}", ["", "this run", "the paper", ""], cells, note=SETTINGS_NOTE)


def _compared(
    claim: str, metrics: Metrics, key: str, ours: str, other: str, name: str, scale: float = 1
) -> Iterator[Claim]:
    """Yields the verdict on the claim that `ours` has the higher figure, unless the run lacks one of the two."""
    first, second = metrics.get(ours, {}), metrics.get(other, {})
    if all(f"{key}_low" in own for own in (first, second)):
        is_above, is_below = first[f"{key}_low"] > second[f"{key}_high"], first[f"{key}_high"] < second[f"{key}_low"]
        shown = (f"{method} {with_interval(metrics[method], key, scale=scale)}" for method in (ours, other))
        yield claim, SUPPORTED if is_above else CONTRADICTED if is_below else UNDECIDED, f"{name}: {'; '.join(shown)}"


def _accuracy_claim(metrics: Metrics) -> Iterator[Claim]:
    measured = [(own, key) for own in metrics.values() for key in ACCURACIES if key in own]
    if measured:
        own, key = min(measured, key=lambda pair: pair[0][pair[1]])
        is_above, is_below = own[f"{key}_low"] >= LEAST_ACCURACY, own[f"{key}_high"] < LEAST_ACCURACY
        evidence = f"Lowest of all variants and conditions, %: {with_interval(own, key, scale=100, digits=1)}"
        verdict = SUPPORTED if is_above else CONTRADICTED if is_below else UNDECIDED
        yield f"The word lands on its position at least {LEAST_ACCURACY:.0%} of the time", verdict, evidence
