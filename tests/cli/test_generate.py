import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def test_the_command_gives_what_python_gives(generate, generator):
    flags = ["--word", "music@2", "--word", "plot|cast", "--length", "8-12", "--label", "sentiment=positive"]
    flags += ["--ban", "warm", "--seed", "3", "-n", "4"]
    expected = generator.generate(
        {"music": 2, "plot|cast": None}, length=(8, 12), labels={"sentiment": "positive"}, ban="warm", seed=3, n=4
    )
    assert generate(*flags) == (0, "".join(f"{sentence}\n" for sentence in expected), "")
    assert generate(*flags, "--json").rows == [vars(sentence) for sentence in expected]


@pytest.mark.parametrize(
    "content", ["music\nthe plot@3\n", '\ufeffmusic ,\r\n\r\n"the\u00a0plot@3",', "music\rthe plot@3"]
)
def test_a_word_list_gives_each_word_what_it_gets_alone(generate, tmp_path, content):
    (tmp_path / "words.txt").write_bytes(content.encode())
    alone = [generate("--word", word).out for word in ("music", "the plot@3")]
    assert generate("--requests", tmp_path / "words.txt") == (0, "\n".join([*alone, ""]), "")


def test_json_requests_add_to_the_flags_and_a_bad_line_costs_only_itself(generate, tmp_path):
    lines = ['{"words": {"hero": 2}, "n": 2}', "musik", '{"word": "plot"}', '{"words": ', '{"length": 6, "seed": 4}']
    (tmp_path / "requests.jsonl").write_text("\n".join(lines))
    result = generate("--requests", tmp_path / "requests.jsonl", "--word", "was", "-n", "1", "--json")
    assert (result.status, len(result.rows)) == (2, 3)
    assert all("was" in row["tokens"] for row in result.rows)
    assert (result.rows[1]["tokens"][1], len(result.rows[2]["tokens"])) == ("hero", 6)
    for message in ("line 2: 'musik' is not in", "line 3: A request has no key 'word'", "line 4: This is not whole"):
        assert message in result.err


def test_an_allow_list_is_read_as_people_type_it(generate, tmp_path):
    (tmp_path / "allow.txt").write_bytes("\ufeffThe, WAS;is\r\nand\tdull,cheap\r\ndidn’t\r\nzebra\r\nplot".encode())
    result = generate("--word", "music", "--allow", tmp_path / "allow.txt", "--json", "-n", "10")
    used = {token for row in result.rows for token in row["tokens"]}
    assert {"the", "was", "dull", "cheap"} <= used
    assert used <= {"the", "was", "is", "and", "dull", "cheap", "didn't", "plot", "music", ",", ".", "!"}


def test_a_shortfall_prints_what_was_found_and_exits_1(generate):
    result = generate("--word", "the dull", "--length", "4", "-n", "200")
    assert result.status == 1
    assert f"Found {len(result.out.splitlines())} of 200" in result.err and result.out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--label", "positive"], "ATTR=VALUE"),
        (["--label", "sentiment=positive", "--label", "Sentiment=negative"], "two values"),
        (["--length", "long"], "a range such as"),
        (["--allow", "missing.txt"], "missing.txt cannot be read"),
        (["--requests", sys.executable], "not UTF-8"),
        (["--corpus", "other"], "one of: tiny"),
        (["--model", "."], "is not a generator"),
        (["--model", "models:/tiny@champion"], "no registry"),
    ],
)
def test_a_mistake_gets_one_message_and_exits_2(generate, flags, message):
    result = generate(*flags)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_several_corpora_need_a_name(wordpin, bundle, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("dvc.yaml").touch()
    assert "no generator here yet" in wordpin("generate").err
    for name in "ab":
        shutil.copytree(bundle, tmp_path / f"data/{name}/generator")
    assert (wordpin("generate").status, wordpin("generate", "--corpus", "b").status) == (2, 0)


@pytest.mark.parametrize(
    ("generating", "unwanted"), [(False, {"torch", "numpy", "polars"}), (True, {"mlflow", "polars", "transformers"})]
)
def test_commands_import_only_what_they_need(bundle, generating, unwanted):
    arguments = ["generate", "--model", bundle] if generating else ["--help"]
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("wordpin"), *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "wordpin.cli.main" in imported and not imported & unwanted
