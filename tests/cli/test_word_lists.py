"""The flags that name lists of allowed, banned and unsafe words."""

from pathlib import Path

from tests.helpers import NOUNS, PRAISE
from wordpin.generation.request import Request
from wordpin.generation.service import Service

EASY = [
    *NOUNS,
    *PRAISE["0"],
    *PRAISE["1"],
    "the",
    "was",
    "is",
    "and",
    "i",
    "thought",
    *(f"x{'y' * n}" for n in range(40)),
]


def test_allow_lists_add_up_and_a_long_one_is_stored_once(generate, wordpin):
    Path("a.txt").write_text("\n".join(EASY[:20]))
    Path("b.csv").write_text("word,level\nvery,B2\n" + "".join(f"{word},A1\n" for word in EASY[20:]))
    flags = ["--allow", "a.txt", "--allow", "b.csv", "--allow-column", "word", "--allow-where", "level=A1"]
    result = generate("--requests", "words.txt", *flags, "--json")
    assert len(result.rows) == 10 and result.out.count('"xyyy"') == 1
    assert result.rows[0]["receipt"]["request"]["allow"]["words"] == EASY
    lines = result.out.splitlines()
    Path("all.jsonl").write_text("\n".join(reversed(lines)))
    assert "10 of 10 sentences replayed" in wordpin("replay", "all.jsonl", "--model", "data/tiny/generator").out
    Path("some.jsonl").write_text(lines[1])
    assert "Give that line too" in wordpin("replay", "some.jsonl", "--model", "data/tiny/generator").err


def test_bans_come_from_a_file_and_a_file_is_no_ban(generate):
    Path("rude.txt").write_text("Words\n- dull\n- awful/clumsy\n")
    refused = generate("--ban", "rude.txt")
    assert refused.status == 2 and "--ban-file" in refused.err
    used = [
        {t for row in generate(*flags, "--json", "-n", 30).rows for t in row["tokens"]}
        for flags in ([], ["--ban-file", "rude.txt"])
    ]
    assert used[0] - used[1] >= {"dull", "awful", "clumsy"}


def test_safe_keeps_out_every_form_but_not_what_is_pinned(generate, generator):
    Path("mine.txt").write_text("villains\nhero\n")
    rows = generate("--word", "hero", "--safe-list", "mine.txt", "--json", "-n", 30).rows
    assert len(rows) == 30 and not any("villain" in row["tokens"] for row in rows)
    assert any("villain" in row["tokens"] for row in generate("--word", "hero", "--json", "-n", 30).rows)
    [sentence] = generator.generate("hero", safe=True, n=1)
    constraints = Service.load("data/tiny/generator").constraints_of(Request.of(sentence.receipt["request"]))
    assert "not safe" in constraints.fault("The hero was shot with two guns.")
    assert not constraints.fault("The hero had begun with some skill.")
