from wordpin.data_sets import figures

VALUES = ["bad", "good"]


def test_the_figures_show_a_shortcut(labelled):
    rows = [labelled("it isn't warm", "bad")] * 6 + [labelled("it is cold", "bad")] * 2
    rows += [labelled("it is warm", "good")] * 2 + [labelled("no label", None)]
    assert figures.balance(rows, VALUES) == {
        "bad": {"share": 0.8, "negated": 0.75},
        "good": {"share": 0.2, "negated": 0},
    }
    assert figures.predictive_tokens(rows, VALUES)["bad"][0] == {"token": "isn't", "share": 0.75, "share_elsewhere": 0}
    contrast = figures.contrast(["soup", "soup", "dire", "dire"], ["bad", "good", "bad", "bad"])
    assert contrast == {"words": 2, "contrasted": 0.5}
