"""The hyperparameters of the search and of each writer's decoding, as opposed to the user's settings.

A bundle stores them by name, and its digest covers them, so a field cannot be renamed. A bundle that lacks a field gets
its default, so changing a default needs a new `receipts.RULES_VERSION`.

Two stored names are this project's own. A draft's `strain` is its negative log weight in sequential Monte Carlo (see
`pretrained.drafting`). Its `telling` is its cloze score: the log-probability that a masked language model guesses its
pinned word (see `generation.ranking`).
"""

import math
from dataclasses import dataclass, field, replace
from typing import Any, Self

from wordpin.generation.constraints.decoding_plan import DecodingPlan, EffortLevel


@dataclass(frozen=True, kw_only=True)
class SearchRules:
    """The rules that apply to every writer. Penalties and bonuses are in the units of a draft's score."""

    spare_rounds: int = 12  # a search may take these, and one more for each sentence that it finds
    spare_tokens: int = 4  # the room beyond the pinned words, when a request gives no length
    reranked: int = 4  # the drafts that the reranker scores, for each sentence that a round may keep
    reranker_weight: float = 6.0  # converts a mean log-probability to score units: 2 * sqrt(typical length)
    shared_pair: float = 1.0  # the penalty for each bigram that a recent sentence has too
    same_place: float = 0.3  # the penalty for each recent sentence whose first pin is in the same position
    label_credit: float = 0.0  # the weight of the labels' log-probability, unless a draft's own score has it
    memory: int = 20  # how many sentences count as recent
    quick_share: float = 0.4  # scales the numbers of drafts written and read, at quick effort
    careful_share: float = 2.5  # the same at careful effort
    criticised: int = 20  # how many of a round's best drafts the critic reads
    sense_weight: float = 3.0  # the weight of the log-probability that a draft is usable
    told: int = 10  # how many of the best of those get a cloze score
    telling_weight: float = 0.35  # the weight of the cloze score
    good_sense: float = 0.8  # a Gibbs chain stops at this sense score
    gibbs_chains: int = 3  # the chains that take a step together
    gibbs_steps: int = 3
    gibbs_steps_for_positions: int = 9  # replaces gibbs_steps when several pins have a position
    gibbs_block: int = 3  # the most words that are resampled together
    gibbs_offers: int = 30  # proposals are sampled from this many of the masked model's likeliest tokens
    gibbs_proposals: int = 3  # the proposals for each block
    gibbs_temperature: float = 0.7
    gibbs_gain: float = 0.1  # a proposal must raise the merit by this much to be accepted
    gibbs_cost: float = 1.0  # a changed draft scores at least the writer's best score less this
    several_pins: dict[str, Any] = field(default_factory=dict)  # the rules that differ for a request with several

    def for_plan(self, plan: DecodingPlan) -> Self:
        return replace(self, **self.several_pins) if len(plan.pins) > 1 else self

    def at_effort(self, count: int, effort: EffortLevel) -> int:
        """Scales a count by the request's effort."""
        return math.ceil(count * {"quick": self.quick_share, "normal": 1, "careful": self.careful_share}[effort])


@dataclass(frozen=True, kw_only=True)
class GruRules(SearchRules):
    """The word-level writer's rules. Penalties are in nats. They were tuned on sentences for dev words."""

    gibbs_steps: int = 0  # it has chains of its own, which keep to the corpus's words
    gibbs_steps_for_positions: int = 0
    criticised: int = 12
    sense_weight: float = 6.0
    telling_weight: float = 0.4
    rarity_credit: float = 0.65  # the share of a word's unigram surprisal that is credited back
    unseen_trigram: float = 0.6  # the penalty for each trigram that the corpus lacks
    unseen_ending: float = 2.0  # the same, for the trigrams at the end of a sentence
    repeated_word: float = 7.0
    function_words: int = 12  # the commonest tokens, which may come twice
    label_weight: float = 4.0
    polished: int = 16  # the number of drafts from which Gibbs chains start
    rescue_sweeps: int = 2  # the Gibbs sweeps for a round in which too few drafts have their labels
    gibbs_candidates: int = 8
    gibbs_guidance: float = 8
    layout_steps: int = 5000  # the limit on the search for a layout that fits all pins
    smoothing: float = 3  # the pseudo-count in the estimate of a word's usual position
    smoothing_share: float = 0.1


@dataclass(frozen=True, kw_only=True)
class PretrainedRules(SearchRules):
    """The pretrained writer's rules. Penalties are in nats. They were tuned on sentences for dev words."""

    spare_rounds: int = 4
    reranker_weight: float = 3.0
    shared_pair: float = 0.6
    same_place: float = 0.05
    drafts: int = 30  # these two apply unless the user's settings give them
    temperature: float = 0.8
    top_words: int = 40  # a word's first token is sampled from this many of the likeliest
    top_continuations: int = 12  # the same for the subword tokens that continue a word
    pin_pull: float = 3.0  # the bonus for a pinned word, when there is only just room left for it
    more_drafts: float = 0.75  # the extra share of `drafts` for each further pin; twice for a position, list or gloss
    most_drafts: float = 3.0  # the limit on a round's drafts, as a multiple of `drafts`
    orders: int = 24  # the most orders of the pins that a round tries
    cooling: float = 0.55  # scales the temperature for several pins, which bring enough variety by themselves
    quick_cooling: float = 0.75  # the same at quick effort, when there are few drafts to choose from
    free_range: int = 3  # the model may choose its own length if the allowed range is at least this wide
    usual_length: int = 8  # the number of tokens that the model writes without being told a length
    strain_limit: float = 3.0  # a particle is dropped when its log weight is this far below the best
    pruned_from: int = 8  # after this many subword tokens, a draft is pruned if its score is far behind
    pruning_margin: float = 0.6  # how far behind the leaders' score that is
    strain_weight: float = 0.12  # the weight of the negative log weight in a draft's score
    ending_weight: float = 0.12  # the weight of the last token's log-probability, which is low after a cut
    token_cost: float = 0.07  # the penalty per token, since a mean alone rewards predictable padding
    rarity_credit: float = 0.9  # the bonus for the mean log frequency rank of the words that are not pinned
    repeated_word: float = 0.7
    echoed_pin: float = 1.5  # the penalty for a word with a pinned word's stem: "possible to possibly"
    stem_letters: int = 4
    label_credit: float = 2.0
    guidance: float = 3.0  # the weight, in sampling, of a word's log odds for the request's labels
    evidence_weight: float = 0.5  # the weight of their sum in a draft's score
    enough_evidence: float = 2.5  # the cap on that sum, after which a draft is no longer steered
    meaning_weight: float = 0.4  # the weight of the log of how much likelier a gloss makes a draft
    enough_meaning: float = 4.0  # the cap on that, or drafts would do no more than repeat the gloss
    label_repeats: int = 4  # how often the prompt repeats a label. Training shows it once, but stress helps
    repeatable_words: int = 40  # the commonest tokens, which may come twice
    resample_threshold: float = 0.5  # particles are resampled when less than this share of them is left
    ranks_a_letter: int = 12  # a word that the corpus lacks is ranked by its length, so a made-up one earns little
    longest_word: int = 16  # letters, after which a word of the model's own may not go on
    short_word: int = 4  # letters. Among several pins one so short, such as "the", may come before its place too


# For the starter, and writers that are tuned from it. Its own likelihood is a good judge, so with one pin the
# critic reads fewer drafts and counts for less. The weights were chosen by blind grades for dev requests.
STARTER_RULES = PretrainedRules(
    drafts=16,
    temperature=0.7,
    cooling=1.0,
    more_drafts=0.9,
    most_drafts=7,
    token_cost=0.09,
    strain_weight=0.25,
    ending_weight=0.05,
    rarity_credit=0.45,
    pruning_margin=0.4,
    criticised=9,
    sense_weight=1.3,
    told=8,
    telling_weight=0.25,
    good_sense=0.65,
    gibbs_cost=0.6,
    shared_pair=0.25,
    meaning_weight=0.25,
    label_credit=6.0,
    label_repeats=1,
    several_pins={"more_drafts": 1.4, "token_cost": 0.05, "criticised": 24, "sense_weight": 2.5, "good_sense": 0.8},
)


@dataclass(frozen=True, kw_only=True)
class EndpointRules(SearchRules):
    """The endpoint writer's rules. Penalties are in nats."""

    spare_rounds: int = 4
    kept_share: float = 0.375  # the share of a round's drafts that may be kept
    reranker_weight: float = 3.0
    shared_pair: float = 0.6
    same_place: float = 0.0
    label_credit: float = 2.0
    surprise_weight: float = 0.1  # the weight of the log-probability of a draft's least likely token
    most_surprise: float = 30.0  # clips a token's surprisal, since OpenAI reports -9999 for a missing figure
    tokens_a_word: int = 3  # the subword tokens that a reply may take for each word
    preamble_tokens: int = 30
    least_thinking: int = 512  # the extra tokens for reasoning, once a round was cut off before any sentence
    most_thinking: int = 8192
