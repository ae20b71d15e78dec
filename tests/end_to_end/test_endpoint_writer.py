import itertools
import json
import random
import re

import polars as pl

from tests.generation.writers.endpoint.chat_server import KEY, REPORTED, chat_server, reply
from tests.helpers import NOUNS, PRAISE
from wordpin.generation.bundle import Bundle

SETTINGS = "    studies: false\n    generator:\n      writer: endpoint\n      endpoint: {sentences: 400}\n"


def obliging(body):
    """Sentences with the words that the last message quotes, and of both sentiments."""
    asked = re.findall(r'"(\w+)"', body["messages"][-1]["content"].partition(".")[0])
    draw, texts = random.Random(json.dumps(body)), []
    for praise in itertools.islice(itertools.cycle(PRAISE.values()), body["n"]):
        words = " or ".join(asked or [draw.choice(NOUNS)])
        texts.append("Their {} was {} {} and {} today.".format(draw.choice(NOUNS), words, *draw.sample(praise, 2)))
    return reply(*texts)


def examples_in(body):
    return [message["content"] for message in body["messages"] if message["role"] == "assistant"]


def test_a_project_writes_through_an_endpoint_with_its_own_examples_and_checks(
    project, wordpin, monkeypatch, embedding_model
):
    project.edit(
        "params.yaml", "    generator:\n      writer: gru\n", f"{SETTINGS}      embedding: {embedding_model}\n"
    )
    project.upgrade()
    unset = project.run("dvc", "repro", "register", check=False)
    assert unset.returncode and "Set OPENAI_BASE_URL" in unset.stderr
    with chat_server(monkeypatch) as server:
        server.answer = obliging
        project.repro()
        assert {body["model"] for body in server.bodies} == {"listed"}
        assert project.json("metrics/tiny/summary.json")["constraints_met"] == 1
        assert_examples_suit_the_request_and_are_traced(project, wordpin, server)
        assert_a_copy_is_refused_and_a_forgotten_text_is_not_sent(project, wordpin, server)
        assert_the_gate_judges_it_by_its_writing(project, server)
        server.bodies.clear()
        assert wordpin("report").status == 0 and not server.bodies
    stored = (path for path in project.folder.rglob("*") if path.is_file())
    assert not [path for path in stored if KEY.encode() in path.read_bytes()]


def assert_examples_suit_the_request_and_are_traced(project, wordpin, server):
    flags = ["--model", "data/tiny/generator", "--word", "music", "--label", "sentiment=negative", "-n", 2, "--json"]
    result = wordpin("generate", *flags)
    assert [row["receipt"]["endpoint"]["model"] for row in result.rows] == [REPORTED] * 2
    assert all(set(row["tokens"]) & set(PRAISE["0"]) for row in result.rows)
    examples = examples_in(server.bodies[-1])
    assert len(examples) == 4 and all(any(word in text for word in PRAISE["0"]) for text in examples)
    (project.folder / "out.jsonl").write_text(result.out)
    assert "2 were not regenerated, and meet their constraints" in wordpin("replay", "out.jsonl").out
    assert wordpin("trace", "out.jsonl", "--json").rows[0]["nearest"]
    assert "learned by examples" in wordpin("lineage", "--sentence", examples[0]).out
    assert wordpin("verify").status == 0


def assert_a_copy_is_refused_and_a_forgotten_text_is_not_sent(project, wordpin, server):
    flags = ["generate", "--model", "data/tiny/generator", "--word", "music", "--length", "3-20", "-n", 1]
    server.answer = lambda body: reply(*[text for text in examples_in(body) if "music" in text][:1] * body["n"])
    assert "were training sentences" in wordpin(*flags).err
    server.answer = obliging
    wordpin(*flags)
    sent, table = examples_in(server.bodies[-1])[0], pl.read_parquet("data/tiny/splits/train.parquet")
    assert sent in table["text"] and wordpin("forget", sent).status in (0, 1)
    wordpin(*flags)
    assert len(examples_in(server.bodies[-1])) == 4 and sent not in examples_in(server.bodies[-1])


def assert_the_gate_judges_it_by_its_writing(project, server):
    from wordpin.evaluation.gate.verdict import judge
    from wordpin.evaluation.settings import Gate
    from wordpin.lineage.versions import held_out_of

    folder, gate = project.folder / "data/tiny", Gate(requests=6, max_variety_loss=1)
    held_out = held_out_of(folder / "splits/dev.parquet")
    champion, challenger = Bundle.load(folder / "generator"), Bundle.load(folder / "generator")
    assert judge(champion, challenger, held_out, held_out, gate).is_promoted
    server.answer = lambda body: reply(*[""] * body["n"]) if body["model"] == "mute" else obliging(body)
    mute = Bundle.load(folder / "generator")
    mute.writer.endpoint.name = "mute"
    assert "fewer of the sentences asked for" in judge(champion, mute, held_out, held_out, gate).reason
