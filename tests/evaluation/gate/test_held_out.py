from dataclasses import replace

from wordpin.corpus.vocabulary import UNK, Vocabulary
from wordpin.evaluation.gate import held_out
from wordpin.generation.bundle import Bundle


def test_text_that_is_easy_to_predict_buys_no_gain(champion, unseen):
    class KnowsTheSpam:
        info, scored_at_most = champion.writer.info, None

        def bits(self, texts):
            return champion.writer.bits(texts) * [
                0.01 if text.startswith("buy") else 1 for text in map(str.lower, texts)
            ]

    spam = [["buy", "the", word, "today", "."] for word in champion.writer.parts.vocabulary.words[10:30]]
    scores = held_out.compare(champion.writer, KnowsTheSpam(), unseen, spam)["all_held_out"]
    assert (scores["gain"], scores["easy_sentences_left_out"]) == (0, 20)


def test_knowing_fewer_words_is_no_way_to_win(bundle, champion, unseen):
    forgetful = Bundle.load(bundle)
    parts, music = forgetful.writer.parts, champion.writer.parts.vocabulary.ids["music"]
    # It reads "music" as <unk>, and predicts that better than the champion predicts the word.
    parts.network.embedding.weight[UNK] = parts.network.embedding.weight[music]
    parts.network.output.bias[UNK] = parts.network.output.bias[music] + 0.5
    parts.network.output.bias[music] = -30
    words = [word.replace("music", "musak") for word in parts.vocabulary.words]
    vocabulary = Vocabulary(words, parts.vocabulary.counts, words)
    writer = replace(forgetful.writer, parts=replace(parts, vocabulary=vocabulary))
    assert held_out.compare(champion.writer, writer, unseen, [])["champion_held_out"]["gain"] < -0.01


def test_a_slow_writer_is_judged_on_the_plainest_sentences_wherever_they_stand(champion, unseen):
    scored = []

    class Slow:
        info, scored_at_most = champion.writer.info, len(unseen)

        def bits(self, texts):
            scored.extend(texts)
            return champion.writer.bits(texts)

    cluttered = [["$", str(price), "(", "w", "/", "Zorblatt", "FRIES", ")"] for price in range(40)]
    held_out.compare(Slow(), Slow(), cluttered + unseen, cluttered + unseen)
    assert scored and not any("Zorblatt" in text for text in scored)
