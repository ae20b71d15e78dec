"""The gate's rules. A challenger must be no worse in any way that is measured, and better in one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wordpin.corpus.removed import FILE as REMOVED
from wordpin.evaluation.settings import Gate
from wordpin.gate import held_out, writing
from wordpin.gate.requests import requests_for
from wordpin.generator.bundle import Bundle

# Each figure of the models' sentences: the setting that limits its loss, and what a loss means.
WRITING = {
    "met": ("max_met_loss", "it writes fewer of the sentences asked for"),
    "complete": ("max_met_loss", "it answers fewer requests in full"),
    "fluency": ("max_fluency_loss", "its sentences are less fluent"),
    "variety": ("max_variety_loss", "its sentences have fewer distinct word pairs"),
    "freshness": ("max_variety_loss", "more of its sentences repeat a stock phrase"),
    "label": ("max_label_loss", "fewer of its sentences have the label asked for, as the champion reads them"),
}


@dataclass(frozen=True)
class Verdict:
    is_promoted: bool
    reason: str
    scores: dict[str, Any]
    samples: list[dict[str, Any]]  # each request, with both models' sentences


def judge(champion: Bundle, challenger: Bundle, old: held_out.Tokens, new: held_out.Tokens, gate: Gate) -> Verdict:
    """`old` and `new` are the held-out sentences of the two models' corpora."""
    requests = requests_for(champion, old, gate.requests)
    if 0 in (champion.writer.scored_at_most, challenger.writer.scored_at_most):
        return _by_writing_alone(champion, challenger, requests, old, gate)
    scores: dict[str, Any] = held_out.compare(champion.writer, challenger.writer, old, new, gate.min_sentences)
    if (count := scores["champion_held_out"]["sentences"]) < gate.min_sentences or not requests:
        reason = f"only {count} of the champion's held-out sentences are new to both, which is too few to judge by"
        return Verdict(False, f"{reason} (min_sentences)", scores, [])
    scores["writing"], samples = writing.compare(champion, challenger, requests, old)
    removed = set(_excluded(challenger)).difference(_excluded(champion))
    before, now = ((each.manifest.splits, each.manifest.files.get(REMOVED)) for each in (champion, challenger))
    is_removal = bool(removed) and now != before
    found = [
        *_lost_labels(champion, challenger, gate),
        *_writing_losses(scores["writing"], gate),
        *_held_out_losses(scores, gate, "max_removal_loss" if is_removal else "max_loss"),
    ]
    if found:
        return Verdict(False, "; ".join(found), scores, samples)
    gain, low, high = (scores["all_held_out"][key] for key in ("gain", "gain_low", "gain_high"))
    if low > gate.min_gain:
        return Verdict(True, f"it is {gain:.2%} better on held-out text, and writes no worse", scores, samples)
    if is_removal:
        return Verdict(True, f"it leaves out newly excluded text, at a cost of {max(-gain, 0):z.2%}", scores, samples)
    # Only on the same text: new text that is easy to write would flatter a model's fluency.
    if champion.manifest.splits == challenger.manifest.splits and (gains := _writing_gains(scores["writing"], gate)):
        return Verdict(True, f"it writes better from the same text: {', '.join(gains)}", scores, samples)
    reason = (
        f"it is not clearly better: its gain on held-out text is {gain:.2%}, and may be from {low:.2%} to {high:.2%}"
    )
    return Verdict(False, f"{reason}, which is not above min_gain", scores, samples)


def _by_writing_alone(
    champion: Bundle, challenger: Bundle, requests: writing.Requests, old: held_out.Tokens, gate: Gate
) -> Verdict:
    """An endpoint does not say how likely held-out text is, so no gain can be measured, and none is asked for."""
    if not requests:
        return Verdict(False, "the champion's held-out sentences are too few to make requests from", {}, [])
    scores, samples = writing.compare(champion, challenger, requests, old)
    found = [*_lost_labels(champion, challenger, gate), *_writing_losses(scores, gate)]
    reason = "; ".join(found) or "it writes no worse, and an endpoint cannot be judged on held-out text"
    return Verdict(not found, reason, {"writing": scores}, samples)


def _excluded(model: Bundle) -> list[str]:
    return model.manifest.parameters.get("exclude", [])


def _lost_labels(champion: Bundle, challenger: Bundle, gate: Gate) -> Iterator[str]:
    for attribute, values in champion.manifest.attributes.items():
        if gate.keep_labels and (lost := set(values).difference(challenger.manifest.attributes.get(attribute, []))):
            yield f"it lacks the label {attribute}={min(lost)}, which keep_labels forbids"


def _writing_losses(scores: dict[str, dict[str, float]], gate: Gate) -> Iterator[str]:
    fluency, variety = scores.get("fluency"), scores.get("variety")
    is_noise = (
        fluency
        and variety
        and fluency["champion"] < (1 - gate.max_fluency_loss) * fluency["challenger"]
        and (variety["champion"] > variety["real"] or fluency["champion"] < fluency["real"])
    )
    for name, score in scores.items():
        setting, meaning = WRITING[name.partition("_")[0]]
        # Noise is varied, so a champion that writes it could never be mended.
        if is_noise and setting == "max_variety_loss":
            continue
        if score["loss"] > getattr(gate, setting) and score["loss_low"] > 0:
            yield f"{meaning} ({name} is {score['loss']:.0%} lower, above {setting})"


def _writing_gains(scores: dict[str, dict[str, float]], gate: Gate) -> list[str]:
    """A gain must exceed the limit for a regression."""
    return [
        f"{name} is {-score['loss']:.0%} higher"
        for name, score in scores.items()
        if score["loss_high"] < 0
        and 1 - score["champion"] / score["challenger"] > getattr(gate, WRITING[name.partition("_")[0]][0])
    ]


def _held_out_losses(scores: dict[str, Any], gate: Gate, setting: str) -> Iterator[str]:
    if (loss := -scores["champion_held_out"]["gain"]) > getattr(gate, setting):
        yield f"it is {loss:.2%} worse on the champion's held-out text, above {setting}"
    order = scores["word_order"]
    old_worth, new_worth = order["old_bits_per_character"], order["new_bits_per_character"]
    if order["new_sentences"] >= gate.min_sentences and new_worth < gate.min_word_order * old_worth:
        yield (
            f"the new text looks shuffled: its word order saves {new_worth:.2f} bits a character, against "
            f"{old_worth:.2f} in the old, which is under min_word_order"
        )
