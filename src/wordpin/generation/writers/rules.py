"""The numbers that decide sentences, besides the user's settings. A bundle stores them, so its digest covers them.

A bundle that lacks one gets its default, so a change of a default needs a new version of the rules.
"""

import math
from dataclasses import dataclass

from wordpin.generation.constraints.decoding_plan import EffortLevel


@dataclass(frozen=True, kw_only=True)
class SearchRules:
    """Of the generator's search, whatever the writer. Charges are in the units of a draft's score."""

    spare_rounds: int = 12  # a search may take these, and one more for each sentence that it finds
    spare_tokens: int = 4  # beyond the pinned words, where a request names no length
    reranked: int = 4  # drafts for each sentence kept
    reranker_weight: float = 6.0  # converts a mean log-probability to score units: 2 * sqrt(typical length)
    shared_pair: float = 1.0  # the charge for each pair of words that a recent sentence has too
    same_place: float = 0.3  # and for each recent sentence with the first pin in the same place
    label_credit: float = 0.0  # for the log-probability of the labels, unless a draft's own score has it
    memory: int = 20  # how many sentences count as recent
    quick_share: float = 0.4  # of the drafts, and of those that the critic reads, at that effort
    careful_share: float = 2.5
    criticised: int = 20  # of a round's best drafts
    sense_weight: float = 3.0  # of the log of the probability that a draft is usable
    told: int = 10  # of the best after that, are asked how well they give their word away
    telling_weight: float = 0.35
    good_sense: float = 0.8  # a Gibbs chain stops there
    gibbs_chains: int = 3  # that take a step together
    gibbs_steps: int = 3
    gibbs_steps_for_positions: int = 9  # where several pins have one
    gibbs_block: int = 3  # words that are redrawn together, at most
    gibbs_offers: int = 30  # of the masked model's likeliest tokens
    gibbs_proposals: int = 3  # for each block
    gibbs_temperature: float = 0.7
    gibbs_gain: float = 0.1  # that a proposal must bring
    gibbs_cost: float = 1.0  # a mended draft gets the writer's best score less this, if its own is lower

    def at_effort(self, count: int, effort: EffortLevel) -> int:
        return math.ceil(count * {"quick": self.quick_share, "normal": 1, "careful": self.careful_share}[effort])


@dataclass(frozen=True, kw_only=True)
class GruRules(SearchRules):
    """Charges are in nats. They were set on dev; docs/writers.md has the method."""

    gibbs_steps: int = 0  # it has chains of its own, which keep to the corpus's words
    gibbs_steps_for_positions: int = 0
    criticised: int = 12
    sense_weight: float = 6.0
    telling_weight: float = 0.4
    rarity_credit: float = 0.65
    unseen_trigram: float = 0.6
    unseen_ending: float = 2.0
    repeated_word: float = 7.0
    function_words: int = 12  # the commonest tokens, which may come twice
    label_weight: float = 4.0
    polished: int = 16  # drafts from which Gibbs chains start
    rescue_sweeps: int = 2
    gibbs_candidates: int = 8
    gibbs_guidance: float = 8
    layout_steps: int = 5000  # of the search for room for all pins
    smoothing: float = 3  # occurrences, where a word's usual place is estimated
    smoothing_share: float = 0.1


@dataclass(frozen=True, kw_only=True)
class PretrainedRules(SearchRules):
    """Charges are in nats. They were set on dev; docs/writers.md has the method."""

    spare_rounds: int = 4
    reranker_weight: float = 3.0
    shared_pair: float = 0.6
    same_place: float = 0.05
    top_words: int = 40  # of the likeliest, from which the next is drawn
    top_continuations: int = 12  # and of the subword tokens that carry a word on
    pin_pull: float = 3.0  # the bonus for a pinned word, when there is only just room left for it
    more_drafts: float = 0.75  # of `drafts`, for each further pin, and twice that for a position or an allow list
    most_drafts: float = 3.0  # times `drafts`
    orders: int = 24  # of the pins, that a round tries
    cooling: float = 0.55  # times the temperature, for several pins. They bring variety enough, and sense is scarce
    quick_cooling: float = 0.75  # the same at quick effort, when there are few drafts to choose from
    free_range: int = 3  # of lengths, from which the model may choose its own
    usual_length: int = 8  # tokens that it writes without being asked to
    strain_limit: float = 3.0  # a draft is given up when it is this much more strained than the best
    pruned_from: int = 8  # subword tokens. From there on, a draft is pruned if its score is far behind the leaders'
    pruning_margin: float = 0.6
    strain_weight: float = 0.12
    ending_weight: float = 0.12  # of the last token's log-probability: a sentence that is cut short ends badly
    token_cost: float = 0.07  # a mean alone rewards padding that is easy to predict: "I don't think there's any"
    rarity_credit: float = 0.9  # for the mean log rank of the words that are not pinned
    repeated_word: float = 0.7
    echoed_pin: float = 1.5  # for a word that starts as a pinned one does: "possible to possibly"
    stem_letters: int = 4
    label_credit: float = 2.0
    label_repeats: int = 4  # in the prompt. Training shows a label once, and more drafts have it if it is stressed
    repeatable_words: int = 40  # the commonest tokens, which may come twice
    resample_threshold: float = 0.5  # the share of a round's drafts, below which the least strained are copied
    ranks_a_letter: int = 12  # a word that the corpus lacks is ranked by its length, so a made-up one earns little
    longest_word: int = 16  # letters, after which a word of the model's own may not go on
    short_word: int = 4  # letters. Among several pins one so short, such as "the", may come before its place too


@dataclass(frozen=True, kw_only=True)
class EndpointRules(SearchRules):
    """Charges are in nats."""

    spare_rounds: int = 4
    kept_share: float = 0.375  # of a round's drafts
    reranker_weight: float = 3.0
    shared_pair: float = 0.6
    same_place: float = 0.0
    label_credit: float = 2.0
    surprise_weight: float = 0.1  # of the log-probability of a draft's least likely token
    most_surprise: float = 30.0  # OpenAI gives -9999 for a token that it has no figure for
    tokens_a_word: int = 3  # subword tokens that an answer may take
    preamble_tokens: int = 30
    least_thinking: int = 512  # further tokens, once a round has been cut off before any sentence
    most_thinking: int = 8192
