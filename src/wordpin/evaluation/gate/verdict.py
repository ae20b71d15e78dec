"""Applies the gate's rules: a challenger must be no worse by any measure, and better by at least one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wordpin.corpus.prepare.personal import NONE_FOUND
from wordpin.corpus.removed import FILE as REMOVED
from wordpin.evaluation.gate import held_out, writing
from wordpin.evaluation.gate.answers import ANSWERED_BY, Decision
from wordpin.evaluation.gate.requests import requests_for
from wordpin.evaluation.settings import Gate
from wordpin.generation.bundle import Bundle
from wordpin.generation.exclusions import exclusions_of
from wordpin.text.spelling import fold

# Slow writers get FEW_REQUESTS, so that comparing two pretrained ones takes under three minutes on two cores.
REQUESTS, FEW_REQUESTS = 60, 30
SEED_NOISE = 0.01  # the held-out gain that a new seed alone can give, which the bootstrap does not cover
# For each figure of the models' sentences, this gives the setting that limits its loss, and the message for a loss.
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


def judge(
    champion: Bundle,
    challenger: Bundle,
    old: held_out.Tokens,
    new: held_out.Tokens,
    gate: Gate,
    earlier: Sequence[Decision] = (),
) -> Verdict:
    """Decides whether to promote the challenger.

    `old` and `new` are the held-out sentences of the two models' corpora. Answers in the `earlier` decisions are
    reused.
    """
    is_slow = any(model.writer.scored_at_most is not None for model in (champion, challenger))
    requests = requests_for(champion, old, gate.requests or (FEW_REQUESTS if is_slow else REQUESTS))
    is_same_text = champion.manifest.splits == challenger.manifest.splits
    seed_noise = SEED_NOISE if is_same_text else 0
    looks = writing.looks(champion, challenger, requests, old, earlier)
    if 0 in (champion.writer.scored_at_most, challenger.writer.scored_at_most):
        if not requests:
            return Verdict(False, "the champion's held-out sentences are too few to make requests from", {}, [])
        # An endpoint does not say how likely held-out text is, so no gain can be measured, and none is asked for.
        scores: dict[str, Any] = {}
        found = list(_lost_labels(champion, challenger, gate))
        merit: str | None = "it writes no worse, and an endpoint cannot be judged on held-out text"
    else:
        scores = held_out.compare(champion.writer, challenger.writer, old, new, gate.min_sentences)
        if (count := scores["champion_held_out"]["sentences"]) < gate.min_sentences or not requests:
            reason = f"only {count} of the champion's held-out sentences are new to both, which is too few to judge by"
            return Verdict(False, f"{reason} (min_sentences)", scores, [])
        is_removal = _is_removal(champion, challenger)
        losses = _held_out_losses(scores, gate, "max_removal_loss" if is_removal else "max_loss")
        found = [*_lost_labels(champion, challenger, gate), *losses]
        merit = _merit(scores["all_held_out"], gate, seed_noise, is_removal)
    # Better writing counts as a merit only if the training text is the same, since easy new text would inflate fluency.
    seeks_gain = not merit and is_same_text
    for look in looks:
        is_refused = found or not (merit or seeks_gain)  # one look is still taken, to show why
        if is_refused or _is_settled(look.scores, gate, seeks_gain):
            break
    if seeks_gain and (gains := _writing_gains(look.scores, gate)):
        merit = f"it writes better from the same text: {', '.join(gains)}"
    found = [*_writing_losses(look.scores, gate), *found]
    reason = "; ".join(found) or merit or _no_gain(scores["all_held_out"], gate)
    facts = {"writing": look.scores, "requests": len(look.samples), ANSWERED_BY: look.answered_by}
    return Verdict(bool(merit) and not found, reason, scores | facts, look.samples)


def _merit(score: dict[str, float], gate: Gate, seed_noise: float, is_removal: bool) -> str | None:
    """Returns the reason to promote the challenger that the held-out scores give, or None."""
    gain = score["gain"]
    if score["gain_low"] > gate.min_gain and gain > gate.min_gain + seed_noise:
        return f"it is {gain:.2%} better on held-out text, and writes no worse"
    return f"it leaves out newly excluded text, at a cost of {max(-gain, 0):z.2%}" if is_removal else None


def _no_gain(score: dict[str, float], gate: Gate) -> str:
    """Explains why the gain on held-out text is not enough."""
    doubt = "no more than another seed can give" if score["gain_low"] > gate.min_gain else "not above min_gain"
    return (
        "it is not clearly better: its gain on held-out text is {gain:.2%}, and may be from {gain_low:.2%} to "
        "{gain_high:.2%}, which is {doubt}"
    ).format(**score, doubt=doubt)


def _is_removal(champion: Bundle, challenger: Bundle) -> bool:
    """Returns whether the challenger's text has changed because `exclude` grew or more personal data is left out."""
    old, new = (exclusions_of(each.manifest) for each in (champion, challenger))
    before, now = ((each.manifest.splits, each.manifest.files.get(REMOVED)) for each in (champion, challenger))
    added, checks = new.beyond(old), challenger.manifest.checks
    has_any = any(check.name == "personal_data" and not check.found.endswith(NONE_FOUND) for check in checks)
    return bool(added.excluded or (has_any and any(added))) and now != before


def _lost_labels(champion: Bundle, challenger: Bundle, gate: Gate) -> Iterator[str]:
    for attribute, values in champion.manifest.attributes.items():
        kept = set(map(fold, challenger.manifest.attributes.get(attribute, [])))
        if gate.keep_labels and (lost := [value for value in values if fold(value) not in kept]):
            yield f"it lacks the label {attribute}={min(lost)}, which keep_labels forbids"


def _is_settled(scores: dict[str, dict[str, float]], gate: Gate, seeks_gain: bool) -> bool:
    """Returns whether the gate can stop asking: one loss is clearly above its limit, or all are clearly within theirs.

    With `seeks_gain`, being within the limits settles it only once there is also a clear gain.
    """
    limited = [(scores[name], getattr(gate, setting)) for name, setting, _ in _checked_figures(scores, gate)]
    if any(score["loss_low"] > limit for score, limit in limited):
        return True
    is_safe = all(score["loss_high"] <= limit for score, limit in limited)
    return is_safe and (not seeks_gain or bool(_writing_gains(scores, gate)))


def _writing_losses(scores: dict[str, dict[str, float]], gate: Gate) -> Iterator[str]:
    """Yields a message for each loss that is above its limit and significantly above zero."""
    for name, setting, meaning in _checked_figures(scores, gate):
        if (loss := scores[name]["loss"]) > getattr(gate, setting) and scores[name]["loss_low"] > 0:
            yield f"{meaning} ({name} is {loss:.0%} lower, above {setting})"


def _checked_figures(scores: dict[str, dict[str, float]], gate: Gate) -> Iterator[tuple[str, str, str]]:
    """Yields the name of each figure that is held to a limit, with its setting and its message from WRITING."""
    fluency, variety = scores.get("fluency"), scores.get("variety")
    is_noise = (
        fluency
        and variety
        and fluency["champion"] < (1 - gate.max_fluency_loss) * fluency["challenger"]
        and (variety["champion"] > variety["real"] or fluency["champion"] < fluency["real"])
    )
    for name in scores:
        setting, meaning = WRITING[name.partition("_")[0]]
        # Noise is very varied, so a champion that writes noise could never be replaced if variety counted.
        if not (is_noise and setting == "max_variety_loss"):
            yield name, setting, meaning


def _writing_gains(scores: dict[str, dict[str, float]], gate: Gate) -> list[str]:
    """Describes each significant gain that is so large that the reverse change would exceed the limit for a loss."""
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
