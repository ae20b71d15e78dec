"""The numbers that decide sentences, besides the user's settings. A bundle stores them, so its digest covers them.

A bundle that lacks one gets its default: never change one. Pass `write_bundle` other rules instead.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SearchRules:
    """Of the generator's search, whatever the writer. Charges are in the units of a draft's score."""

    spare_rounds: int = 12  # a search may take these, and one more for each sentence that it finds
    spare_tokens: int = 4  # beyond the pinned words, where a request names no length
    reranked: int = 4  # drafts for each sentence kept
    reranker_weight: float = 6.0  # a mean times the root of a usual length is on our scale; it then counts double
    shared_pair: float = 1.0  # the charge for each pair of words that a recent sentence has too
    same_place: float = 0.3  # and for each recent sentence with the first pin in the same place
    memory: int = 20  # how many sentences count as recent


@dataclass(frozen=True, kw_only=True)
class GruRules(SearchRules):
    """Charges are in nats. They were set on dev; docs/writers.md has the method."""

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
    shared_pair: float = 0.3
    same_place: float = 0.05
    top_words: int = 40  # of the likeliest, from which the next is drawn
    top_endings: int = 4  # and of the pieces that carry a word on
    pin_pull: float = 3.0  # the bonus for a pinned word, when there is only just room left for it
    more_drafts: float = 0.5  # of `drafts`, for each further pin, and twice that for a position or an allow list
    most_drafts: float = 4.0  # times `drafts`
    free_range: int = 3  # of lengths, from which the model may choose its own
    usual_length: int = 8  # tokens that it writes without being asked to
    strain_limit: float = 3.0  # a draft is given up when it is this much more strained than the best
    strain_weight: float = 0.12
    ending_weight: float = 0.12  # of the last piece's log-probability: a sentence that is cut short ends badly
    piece_cost: float = 0.07  # a mean alone rewards padding that is easy to predict: "I don't think there's any"
    rarity_credit: float = 0.6  # for the mean log rank of the words that are not pinned
    repeated_word: float = 0.7
    echoed_pin: float = 0.7  # for a word that starts as a pinned one does: "possible to possibly"
    stem_letters: int = 4
    label_weight: float = 2.0
    function_words: int = 40  # the commonest tokens, which may come twice
    fewest_share: float = 0.5  # of a round's drafts, below which the least strained are copied
    ranks_a_letter: int = 12  # a word that the corpus lacks is ranked by its length, so a made-up one earns little
    longest_word: int = 16  # letters, after which a word of the model's own may not go on
    short_word: int = 4  # letters. Among several pins one so short, such as "the", may come before its place too
