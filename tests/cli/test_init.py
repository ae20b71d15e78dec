import subprocess
from pathlib import Path

import pytest

from tests.helpers import write_reviews
from wordpin.pipeline.graph import template, yaml_text
from wordpin.pipeline.params import load_params


@pytest.fixture
def reviews(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_reviews(tmp_path / "My Reviews.csv")
    return tmp_path / "My Reviews.csv"


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_init_copies_this_pipeline_and_writes_settings_that_load(wordpin, reviews, monkeypatch):
    assert wordpin("init", "new", "--corpus", reviews, "--label-column", "Label", "--writer", "gru").status == 0
    for name in ("stages/plan.py", "flows/pipeline.py", ".dvc/config"):
        assert (reviews.parent / "new" / name).read_bytes() == (template.TEMPLATE / name).read_bytes()
    params = load_params(reviews.parent / "new/params.yaml")
    assert params.active == ["my_reviews"] and params.corpora["my_reviews"].generator.model.hidden_size == 48
    direct = wordpin("preview", reviews, "--label-column", "label")
    monkeypatch.chdir("new/stages")
    assert direct.out and wordpin("preview") == direct


@pytest.mark.parametrize("own_corpus", [False, True])
@pytest.mark.parametrize("studies", [False, True])
def test_init_can_leave_out_the_studies(wordpin, reviews, own_corpus, studies):
    flags = [*["--corpus", reviews] * own_corpus, *["--no-studies"] * (not studies)]
    assert wordpin("init", "new", "--writer", "gru", *flags).status == 0
    params = load_params(reviews.parent / "new/params.yaml")
    assert params.corpora[params.active[0]].studies is studies


def test_init_picks_the_pretrained_writer_and_stops_without_its_base(wordpin, reviews, base_model, monkeypatch):
    def writer_of(name, *flags):
        assert wordpin("init", name, *flags).status == 0
        params = load_params(reviews.parent / name / "params.yaml")
        return params.corpora[params.active[0]].generator.writer

    for flags in ([], ["--corpus", reviews]):
        result = wordpin("init", "offline", *flags)
        assert result.status == 2 and "--writer gru" in result.err and not (reviews.parent / "offline").exists()
    assert writer_of("chosen", "--writer", "pretrained") == "pretrained"
    assert writer_of("french", "--corpus", reviews, "--language", "fr") == "gru"
    monkeypatch.setattr("wordpin.pipeline.project.create.BASE", str(base_model))
    assert writer_of("online", "--corpus", reviews) == "pretrained"


def test_git_ignores_a_corpus_inside_the_project(wordpin, reviews):
    corpus = reviews.rename(reviews.with_name("[2026] all*reviews.csv"))
    (corpus.parent / "notes.txt").touch()
    assert wordpin("init", ".", "--corpus", corpus, "--writer", "gru").status == 0
    added = subprocess.check_output(["git", "add", "--all", "--dry-run"], text=True)
    assert "notes.txt" in added and "params.yaml" in added and "reviews.csv" not in added


def test_init_overwrites_nothing(wordpin, reviews):
    (reviews.parent / ".gitignore").write_text("mine")
    assert "Kept your .gitignore" in wordpin("init", ".", "--writer", "gru").err
    before = files_under(reviews.parent)
    rules = before[reviews.parent / ".gitignore"].splitlines()
    assert rules[0] == b"mine" and b"/.wordpin/" in rules
    assert wordpin("init", ".", "--corpus", reviews).status == wordpin("init", reviews).status == 2
    assert files_under(reviews.parent) == before


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("", [], "too small"),
        ("text\nOnly one sentence.\n", [], "1 usable sentences"),
        (None, ["--text-column", "body"], "no column 'body'. Found: 'text', 'label'"),
        (None, ["--label-column", "text"], "Is it the right column?"),
        (None, ["--encoding", "utf-9"], "not a known text encoding"),
        (
            "text,x\n" + "".join(f"This is number {n}.,a\n" for n in range(200)),
            ["--label-column", "x"],
            "only the value",
        ),
    ],
    ids=lambda value: "",
)
def test_a_bad_corpus_gets_one_message_and_no_project(wordpin, reviews, content, flags, message):
    if content is not None:
        reviews.write_text(content)
    result = wordpin("init", "new", "--corpus", reviews, *flags)
    assert result.status == 2 and message in result.err
    assert not (reviews.parent / "new").exists()


def test_init_in_a_subfolder_joins_the_repository_and_records_the_licence(wordpin, reviews):
    subprocess.run(["git", "init", "--quiet"], check=True)
    flags = ["--corpus", reviews, "--writer", "gru", "--licence", "CC BY 4.0", "--credit", "Ours: #1 {shop}"]
    assert wordpin("init", "models/new", *flags).status == 0
    project = reviews.parent / "models/new"
    added = subprocess.check_output(["git", "add", "--all", "--dry-run"], text=True)
    assert "models/new/dvc.yaml" in added and not (project / ".git").exists()
    source = load_params(project / "params.yaml").corpora["my_reviews"].source
    assert (source.licence, source.credit) == ("CC BY 4.0", "Ours: #1 {shop}")
    assert "dvc repro" in (project / "README.md").read_text()


def test_a_new_project_needs_no_upgrade_and_declares_its_bundle(wordpin, reviews, monkeypatch):
    wordpin("init", "new", "--corpus", reviews, "--writer", "gru", "--no-studies")
    monkeypatch.chdir("new")
    assert "The project is up to date" in wordpin("upgrade").out
    graph = yaml_text.plain(Path("dvc.yaml").read_bytes())
    assert graph["artifacts"] == {"my-reviews-generator": {"path": "data/my_reviews/generator", "type": "model"}}
    assert "corpora.${item}.vocabulary" in graph["stages"]["vocabulary"]["do"]["params"]
    assert not [name for name in graph["stages"] if "coupled" in name or "gibbs" in name]


def test_a_region_decides_which_phones_are_dropped_and_init_records_it(wordpin, reviews):
    (path := reviews.with_name("a.txt")).write_text("The soup was good.\nThe owner is on 8123 4567 today.\n")
    assert len(wordpin("preview", path, "--json").rows) == 2
    assert len(wordpin("preview", path, "--json", "--region", "sg").rows) == 1
    assert "such as GB, IN or MX, not 'UK'" in wordpin("preview", path, "--region", "uk").err
    assert wordpin("init", "new", "--corpus", reviews, "--region", "no", "--writer", "gru").status == 0
    read = load_params(reviews.parent / "new/params.yaml").corpora["my_reviews"].read
    assert (read.region, read.personal) == ("NO", "drop")


def test_a_small_corpus_gets_more_epochs_for_its_discriminators(wordpin, reviews):
    wordpin("init", "new", "--corpus", reviews, "--label-column", "label", "--writer", "gru")
    assert load_params(Path("new/params.yaml")).corpora["my_reviews"].gibbs.discriminators.training.epochs > 12


def test_init_suggests_keeping_short_labelled_messages_whole(wordpin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [f"{'Hello there. ' * (at % 4 == 0)}My card {at} is lost.,{'ab'[at % 2]}" for at in range(200)]
    Path("messages.csv").write_text("\n".join(["text,intent", *rows]))
    flags = "--corpus", "messages.csv", "--label-column", "intent", "--writer", "gru"
    assert "--one-per-document" in wordpin("init", "cut", *flags).err
    whole = wordpin("init", "whole", *flags, "--one-per-document")
    assert "200 documents, 200 usable" in whole.err and "--one-per-document" not in whole.err
    assert load_params(Path("whole/params.yaml")).corpora["messages"].sentences.one_per_document


def test_a_train_file_and_a_test_file_stay_apart(wordpin, reviews):
    Path("data").mkdir()
    for seed, name in enumerate(("train.csv", "test-2024.csv")):
        write_reviews(Path("data", name), seed=seed)
    assert "its own train and test files" in wordpin("init", "new", "--corpus", "data", "--writer", "gru").err
    assert load_params(Path("new/params.yaml")).corpora["data"].read.split_files == {"train": "train*", "test": "test*"}
    write_reviews(Path("data/training notes.csv"))
    assert "its own" not in wordpin("init", "other", "--corpus", "data", "--writer", "gru").err
