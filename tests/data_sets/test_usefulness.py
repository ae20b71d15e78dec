import random

from wordpin.data_sets.usefulness import usefulness

VALUES = ["bad", "good"]


def test_right_labels_are_a_gain_and_wrong_ones_a_loss(labelled):
    draw = random.Random(0)

    def sentences(count, shown_as=VALUES):
        return [labelled(f"it was {VALUES[at % 2]}{draw.randrange(60)}", shown_as[at % 2]) for at in range(count)]

    real, test = sentences(20), sentences(400)
    [gain], [loss] = (
        usefulness(sentences(400, order), real, [], test, [20, 99], None) for order in (VALUES, VALUES[::-1])
    )
    assert gain["without"] == loss["without"] < 0.7 and gain["gain_low"] > 0.2 and loss["gain_high"] < -0.2
    assert gain["copies_gain_low"] <= 0 <= gain["copies_gain_high"] + 0.05 and "self_labelled_gain" not in gain
    assert not list(usefulness(test, real[:5], [], test, [20], None))


def test_the_rival_that_labels_real_text_itself_never_sees_that_texts_labels(labelled):
    draw = random.Random(0)
    real, test = (
        [labelled(f"it was {VALUES[at % 2]}{draw.randrange(60)}", VALUES[at % 2]) for at in range(400)] for _ in "ab"
    )
    [found] = usefulness(real[20:], real, [], test, [20], None)
    assert found["self_labelled"] == 380 and found["self_labelled_gain"] < 0.1 < 0.2 < found["gain"]


def test_one_rare_value_does_not_void_the_test(labelled):
    real = [labelled(f"it was {value}", value) for value in ["rare", *VALUES * 8]]
    [found] = usefulness(real, real, [], real, [99], None)
    assert found["without"] == 1
