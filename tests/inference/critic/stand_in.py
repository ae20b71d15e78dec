"""A critic with tastes that a test can state."""

import re

from wordpin.inference.critic.critic import Assessment


class StandIn:
    digest = "stand-in"

    def __init__(self, odds=lambda text: 3.0, tag=lambda before, word: "noun", cloze=lambda text: 0.0, offered=()):
        self.masked, self.texts_read = self, []
        self._odds, self._tag, self._cloze, self._offered = odds, tag, cloze, offered

    def read(self, texts):
        self.texts_read += texts
        return [Assessment(self._odds(text), self._tags(text)) for text in texts]

    def _tags(self, text):
        return [(word.end(), self._tag(text[: word.start()].split(), word[0])) for word in re.finditer(r"\w+", text)]

    def cloze_scores(self, texts, hidden):
        return [self._cloze(f"{text[:start]}_{text[end:]}") for text, (start, end) in zip(texts, hidden, strict=True)]

    def offers(self, sentences, hidden, count):
        return [[(word, -1.0) for word in self._offered] for _ in sentences]
