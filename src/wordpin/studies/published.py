"""The results that the two papers report, under our metric names. Likely misprints are kept as printed."""

from wordpin.tables import Metrics


def _by_column(rows: list[str], **columns: list[float]) -> Metrics:
    return {row: {key: values[place] for key, values in columns.items()} for place, row in enumerate(rows)}


def _merged(*tables: Metrics) -> Metrics:
    return {row: {k: v for table in tables for k, v in table.get(row, {}).items()} for table in tables for row in table}


# Song and others. Their perplexities do not follow from their NLL, so only the latter can be compared.
# Their Tables 2 to 4 are shown beside our results for both corpora.
_VARIANTS = ["sep", "asyn", "hidden", "weighted", "pos", "pos_hidden", "pos_weighted"]
_GENERATED = _merged(
    _by_column(
        ["pos", "pos_hidden", "pos_weighted"],
        position_accuracy_record_greedy=[1, 1, 1],
        position_accuracy_record_sampled=[1, 0.99995, 1],
        position_accuracy_random_greedy=[0.96623, 0.99353, 0.9987],
        position_accuracy_random_sampled=[0.99442, 0.98975, 0.99757],
    ),
    _by_column(
        _VARIANTS,
        overlap_3=[0.6759, 0.5825, 0.6889, 0.6924, 0.6678, 0.6686, 0.6707],
        overlap_4=[0.3139, 0.3222, 0.3384, 0.3407, 0.3008, 0.3059, 0.3096],
        overlap_5=[0.1053, 0.1111, 0.1198, 0.1207, 0.0932, 0.0959, 0.0961],
        overlap_6=[0.0281, 0.0303, 0.0336, 0.0358, 0.0253, 0.0257, 0.0261],
        length=[10.84, 12.63, 12.81, 12.67, 15.93, 15.94, 16.46],
    ),
)
_BOOKS = _by_column(
    _VARIANTS,
    nll_train=[61.25, 60.92, 60.21, 60.19, 59.80, 59.52, 59.65],
    nll_dev=[62.26, 62.06, 61.32, 61.31, 60.68, 60.55, 60.66],
    nll_test=[62.45, 62.24, 61.44, 61.46, 60.87, 60.73, 60.86],
    ppl_test=[14.44, 14.40, 13.90, 13.92, 13.54, 13.47, 13.53],
)
_YELP = _by_column(
    _VARIANTS,
    nll_train=[65.57, 65.19, 64.20, 64.24, 64.24, 63.75, 63.87],
    nll_dev=[66.70, 66.34, 65.48, 65.49, 65.26, 64.81, 64.91],
    nll_test=[66.08, 66.41, 65.57, 65.57, 65.37, 64.92, 64.99],
    ppl_test=[13.63, 13.46, 13.00, 13.02, 12.94, 12.61, 12.70],
)
COUPLED = {"books": _merged(_BOOKS, _GENERATED), "yelp": _merged(_YELP, _GENERATED)}
RATINGS = _by_column(
    [f"{variant}, {length}" for variant in ("sep", "asyn", "pos_hidden") for length in ("short", "long")],
    C1=[0.686, 0.303, 0.703, 0.511, 0.705, 0.558],
    C2=[0.128, 0.230, 0.152, 0.224, 0.161, 0.217],
    C3=[0.186, 0.467, 0.145, 0.265, 0.134, 0.225],
)

# Su and others.
_METHODS = ["random", "gibbs", "beam", "rejection"]
GIBBS = {
    "sst2": _merged(
        {"lm": {"ppl_test": 72.83}, "conditional_lm": {"ppl_test": 66.64}, "candidates": {"pseudo_ppl_test": 46.02}},
        {"discriminator_sentiment": {"accuracy": 0.738}},
        _by_column(_METHODS, bleu=[4.338e-3, 2.060e-3, 1.290e-3, 0.384e-3]),
        _by_column(_METHODS, bleu_no_penalty=[5.888e-3, 8.302e-3, 6.059e-3, 4.029e-3]),
        _by_column(["random", "gibbs", "rejection"], valid_ratio=[0.5, 0.846, 0.478]),
    ),
    "products": _merged(
        {"lm": {"ppl_test": 88.01}, "conditional_lm": {"ppl_test": 109.33}, "candidates": {"pseudo_ppl_test": 64.64}},
        {"discriminator_sentiment": {"accuracy": 0.784}, "discriminator_domain": {"accuracy": 0.866}},
        _by_column(_METHODS, bleu=[2.093e-3, 1.476e-3, 0.218e-3, 0.369e-3]),
        _by_column(_METHODS, bleu_no_penalty=[2.854e-3, 4.750e-3, 4.556e-3, 3.323e-3]),
        _by_column(["random", "gibbs", "rejection"], valid_ratio=[0.125, 0.682, 0.114]),
    ),
}
