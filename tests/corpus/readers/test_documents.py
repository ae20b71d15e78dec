import gzip
import io
import tarfile

import pytest

from tests.corpus.samples import CSV, RAW_STARS, STARS, TEXTS, UNICODE_CSV, tarred, untidy_workbook, zipped, zstd_packed
from wordpin.errors import UserError
from wordpin.pipeline.params import load_params

UNICODE_SENTENCES = [
    ("café food , i didn't mind it .", "5"),
    ("na is null here .", "1"),
    ("очень хороший фильм !", "2"),
]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "review,stars\nFine.,5\n", "no column 'text'. Found: 'review', 'stars'"),
        ("a.csv", "text,Text,stars\na,b,5\n", "more than one column named 'text'"),
        ("a.csv", CSV + '"Cut o', "line 6: the record is cut off"),
        ("a.csv", CSV + "Cut o", "line 6: 1 cells under a header of 2"),
        ("a.csv", CSV + "Bad, really.,1\n", "line 6: 3 cells"),
        ("a.csv", CSV + "Hm.,6\n", "line 6: '6' is not a value of mood"),
        ("a.csv", "text,stars\nCafé.,5\n".encode("cp1252"), "a.csv is not utf-8 text.*read.encoding"),
        ("a.csv.gz", gzip.compress(CSV.encode())[:-9], "a.csv.gz cannot be read"),
        ("a.jsonl", '{"text": "Fine.", "stars": 5}\n{"text": "Cu', "line 2: the record is cut off"),
        ("a.jsonl", '{"text": "Fine.", "rating": 5}', "no column 'stars'"),
        ("a.jsonl", '{"text": ["Fine."], "stars": 5}', "line 1: text is not text"),
        ("a.parquet", "text", "not a readable Parquet file"),
        ("a.zip", "text", "a.zip cannot be read"),
        ("a.txt", "Fine.", "plain text, so it has no column 'stars'"),
        ("a.doc", "Fine.", "Set read.format"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_bad_input_is_named(read, name, content, message):
    with pytest.raises(UserError, match=message):
        read(name, content, labels=STARS)


def test_the_encoding_setting(read):
    assert read("a.txt", "Café.".encode("utf-16"), encoding="utf-16")[0].text == "Café."


def test_an_archive_with_its_own_splits(read):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:xz") as archive:
        for name in ("set/train.txt", "set/test.txt", "set/._test.txt", "README"):
            member = tarfile.TarInfo(name)
            member.size = 2
            archive.addfile(member, io.BytesIO(b"Hi"))
    splits = {"train": "train.txt", "test": "test.txt"}
    documents = read("a.tar.xz", buffer.getvalue(), "*.txt", split_files=splits)
    assert [(d.file, d.split) for d in documents] == [
        ("a.tar.xz/set/train.txt", "train"),
        ("a.tar.xz/set/test.txt", "test"),
    ]
    with pytest.raises(UserError, match=r"No file of the source fits.*set/train\.txt"):
        read("a.tar.xz", buffer.getvalue(), "*.csv")
    with pytest.raises(UserError, match=r"test\.txt fits 0 of the patterns"):
        read("a.tar.xz", buffer.getvalue(), "*.txt", split_files={"train": "train.txt"})


def test_a_split_column(read):
    documents = read("a.csv", "text,part\na,Train\nb,validation\nc,test\n", split_column="part")
    assert [document.split for document in documents] == ["train", "dev", "test"]


def test_json_named_txt_is_refused(preview):
    assert "--format jsonl" in preview("a.txt", '{"text": "Nobody had a map."}\n').err


def test_labels_from_folders(wordpin, preview, tmp_path):
    files = {
        f"set/{mood}/{n}.txt": f"Stay number {n} was {word}."
        for mood, word in {"pos": "fine", "neg": "grim"}.items()
        for n in range(60)
    }
    result = preview("a.tar", tarred(files), "--label-from-folder", "mood")
    assert {(row["tokens"][-2], row["labels"]["mood"]) for row in result.rows} == {("fine", "pos"), ("grim", "neg")}
    flags = ["--label-from-folder", "mood", "--writer", "gru"]
    made = wordpin("init", tmp_path / "new", "--corpus", tmp_path / "a.tar", *flags)
    assert "survive vocabulary.min_count" in made.err and "git commit" in made.err
    assert load_params(tmp_path / "new/params.yaml").corpora["a"].read.labels["mood"].from_folder
    assert "is in no folder" in preview("a.txt", TEXTS[2], "--label-from-folder", "mood").err


SAVED_FORMS = {
    "a.xlsx": untidy_workbook(),
    "workbook.zip": zipped({"a.xlsx": untidy_workbook()}),
    "a.csv.zst": zstd_packed(UNICODE_CSV.encode()),
    "a.tar.zst": zstd_packed(tarred({"../../a.csv": UNICODE_CSV})),
    "typed.csv": UNICODE_CSV.replace("é", "e\u0301")
    .replace("'", "’")
    .replace(" food", "\u00a0food")
    .replace('.",', '.", '),
    "joined.csv": UNICODE_CSV.replace("NA", "\ufeffText,Stars\nNA"),
    "header.csv": 'Text\n"Id,\nor none";Text;Price, EUR;Stars\n'
    + "".join(f"1;{t};3,5;{s}\n" for t, s in UNICODE_SENTENCES),
    "hint.csv": "sep=;\n"
    + UNICODE_CSV.replace(",stars", ";stars").replace(",5", ";5").replace(",1", ";1").replace(",2", ";2"),
}


@pytest.mark.parametrize("name", SAVED_FORMS)
def test_each_form_gives_the_same_sentences(read_sentences, tmp_path, name):
    assert read_sentences(name, SAVED_FORMS[name], labels=RAW_STARS) == UNICODE_SENTENCES
    assert [path.name for path in tmp_path.iterdir()] == [name]
