"""Sources as publishers pack them and people save them, and the limits on them."""

import gzip
import io
import json
import re
import tarfile
import textwrap
import zipfile

import openpyxl
import pyarrow as pa
import pytest

from wordpin.corpus.prepare.exclusion import Exclusions
from wordpin.corpus.prepare.sentences import write_sentences
from wordpin.corpus.prepare.survey import Survey
from wordpin.corpus.readers import archives, prose, tables
from wordpin.corpus.readers import documents as readers
from wordpin.corpus.readers.documents import read_documents
from wordpin.corpus.settings import LabelSettings, ReadSettings, SentenceSettings
from wordpin.errors import UserError

STARS = {"stars": LabelSettings(column="stars")}
CSV = 'text,stars\n"Café food, I didn\'t mind it.",5\nNA is null here.,1\nОчень хороший фильм!,2\n'
EXPECTED = [("café food , i didn't mind it .", "5"), ("na is null here .", "1"), ("очень хороший фильм !", "2")]
SENTENCES = [f"The {n}th guest {'slowly ' * (n % 7)}came home and told us of it" for n in range(4, 40)]


@pytest.fixture
def read(tmp_path):
    def read(name, content, pattern="*", **settings):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        read.survey = Survey(ReadSettings(**settings), SentenceSettings())
        rows = [row for table in read.survey.tables(tmp_path / name, pattern, None) for row in table.to_dicts()]
        return [(" ".join(row["tokens"]), row.get("label:stars")) for row in rows if not row["dropped"]]

    return read


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as tar:
        for name, content in files.items():
            item = tarfile.TarInfo(name)
            item.size = len(content.encode())
            tar.addfile(item, io.BytesIO(content.encode()))
    return buffer.getvalue()


def workbook():
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    first, second = book.create_sheet("2019"), book.create_sheet("2020")
    for row in (["Reviews"], [], [None, " TEXT", "Stars "], [None, "Café food,_x000D_\nI didn’t mind it.", 5.0], []):
        first.append(row)
    for row in (["stars", "text"], ["1", "NA is null here."], [2, "Очень хороший фильм!"], [3, 42]):
        second.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def zstd(content):
    return pa.compress(content, "zstd", asbytes=True)


FORMS = {
    "a.xlsx": workbook(),
    "workbook.zip": zipped({"a.xlsx": workbook()}),
    "a.csv.zst": zstd(CSV.encode()),
    "a.tar.zst": zstd(tarred({"../../a.csv": CSV})),
    "typed.csv": CSV.replace("é", "e\u0301").replace("'", "’").replace(" food", "\u00a0food").replace('.",', '.", '),
    "joined.csv": CSV.replace("NA", "\ufeffText,Stars\nNA"),
    "header.csv": 'Text\n"Id,\nor none";Text;Price, EUR;Stars\n' + "".join(f"1;{t};3,5;{s}\n" for t, s in EXPECTED),
    "hint.csv": "sep=;\n" + CSV.replace(",stars", ";stars").replace(",5", ";5").replace(",1", ";1").replace(",2", ";2"),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_same_sentences(read, tmp_path, name):
    assert read(name, FORMS[name], labels=STARS) == EXPECTED
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_the_yelp_download_is_a_gzipped_tar_inside_a_zip(read):
    review = json.dumps({"review_id": "x", "stars": 4.0, "text": "Good soup here.Come again soon."}) + "\r\n"
    inner = {"yelp_academic_dataset_business.json": '{"name": "x"}', "yelp_academic_dataset_review.json": review}
    download = zipped({"Yelp JSON/yelp_dataset.tar": tarred(inner, "w:gz"), "Yelp JSON/terms.pdf": "%PDF"})
    found = read("Yelp-JSON.zip", download, "*review.json", labels=STARS)
    assert found == [("good soup here .", "4"), ("come again soon .", "4")]


def test_bookcorpus_is_tokenised_lines_in_a_tar(read):
    lines = {"books_large_p1.txt": "`` i did n't go , '' she said .\nchapter one begins\nit was late .\n"}
    found = [text for text, _ in read("bookcorpus.tar.bz2", tarred(lines, "w:bz2"))]
    assert found == ['" i didn\'t go , " she said .', "chapter one begins", "it was late ."]


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("\n".join(SENTENCES), ""),
        ("\n".join(SENTENCES).lower(), ""),
        (".\r\n".join(SENTENCES) + ".", " ."),
        (textwrap.fill(". ".join(SENTENCES) + ".", 70), " ."),
        (textwrap.fill(". ".join(SENTENCES) + ".", 30).lower(), " ."),
    ],
    ids=["lines", "small letters", "lines with stops", "wrapped", "narrow"],
)
def test_lines_and_wrapped_prose_are_told_apart(read, text, mark):
    assert [found for found, _ in read("a.txt", text)] == [sentence.lower() + mark for sentence in SENTENCES]


@pytest.mark.parametrize(
    ("name", "content", "line", "lines"),
    [
        ("a.csv", 'text,stars\nIt was fine.,1\nIt was, well, fine,2\n"Cut\noff', 3, 3),
        ("a.jsonl", '{"text": "It was fine.", "stars": 1}\n[1]\n{"text": "Cut', 2, 2),
    ],
)
def test_skipping_bad_records_is_opt_in_and_counted(read, name, content, line, lines):
    with pytest.raises(UserError, match=f"line {line}: .* read.skip_bad_records"):
        read(name, content, labels=STARS)
    assert read(name, content, labels=STARS, skip_bad_records=True) == [("it was fine .", "1")]
    assert (read.survey.bad.records, read.survey.bad.lines) == (2, lines)


def test_what_could_be_misread_is_refused_or_named(read, capsys):
    unquoted = 'id\ttext\n1\t"Great soup, I said.\n2\tThe screen is 12"\n'
    with pytest.raises(UserError, match=r"line 2: .* unquoted_csv"):
        read("a.tsv", unquoted)
    assert len(read("a.tsv", unquoted, format="unquoted_csv")) == 2
    with pytest.raises(UserError, match="line 5: the header comes again"):
        read("a.csv", CSV + "stars,text\n1,It was fine.\n")
    assert read("a.csv", "text,stars\nIt was fine.,#N/A\n", labels=STARS) == [("it was fine .", None)]
    read("a.xlsx", workbook())
    assert "were not read: Sheet" in capsys.readouterr().err


def test_half_an_emoji_costs_only_its_sentence(read):
    assert read("a.jsonl", r'{"text": "It was fine. So \ud83d very good."}') == [("it was fine .", None)]
    assert read.survey.dropped == {"damaged_characters": 1}


DAMAGED = {
    "a.csv.zst": (zstd(CSV.encode())[:-9], "damaged or cut off"),
    "a.tar": (tarred({"a.csv": CSV, "b.csv": CSV})[:2100], "damaged or cut off"),
    "b.tar": (tarred({"a.csv": CSV, "b.csv": CSV}, "w:gz")[:-60], "damaged or cut off"),
    "a.xlsx": (workbook()[:900], "not a readable xlsx"),
    "b.xlsx": (zipped({"a": "b"}), "not a readable xlsx"),
    "a.txt": ("It was fine.".encode("utf-16-le"), "a.txt is not utf-8 .* read.encoding"),
    "bomb.txt.gz": (gzip.compress(b"a\n" * 2**24), "expands more than 200 times"),
    "bomb.zip": (zipped({"a.txt": "a\n" * 2**24}), "expands more than 200 times"),
    "bomb.xlsx": (zipped({"a.xml": " " * 2**25}), "expands more than 200 times"),
    "deep.zip": (
        zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.zip": zipped({"a.txt.gz": ""})})})})}),
        "layers",
    ),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_damage_and_excess_are_refused(read, name):
    content, message = DAMAGED[name]
    with pytest.raises(UserError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "a" * 3001), ("b.txt", "and on\n" * 500), ("a.csv", 'text\n"' + "a\n" * 1600 + '"')]
)
def test_a_record_past_the_limit_is_refused(read, monkeypatch, name, content):
    for module in (archives, prose, readers, tables):
        monkeypatch.setattr(module, "MAX_RECORD_CHARACTERS", 3000)
    with pytest.raises(UserError, match=r"line [12]: the record is .*long"):
        read(name, content, document="paragraph")


def test_documents_are_excluded_by_file_line_or_id(tmp_path, capsys):
    (tmp_path / "in").mkdir()
    for name in "abc":
        (tmp_path / f"in/{name}.txt").write_text(f"First of {name} here. More of it {name}!\nSecond of {name} here.\n")

    def kept(*exclude):
        documents = read_documents(tmp_path / "in", "*", ReadSettings())
        counts = write_sentences(documents, [], SentenceSettings(), tmp_path / "out", listed := Exclusions(exclude))
        listed.require_unmoved(tmp_path / "lines.json")
        return counts["dropped"]["excluded"], pa.parquet.read_table(tmp_path / "out").to_pydict()

    last = kept()[1]["document"][-1]
    count, table = kept("a.txt", "b.txt:1", f"doc-{last:016x}")
    assert (count, table["text"]) == (6, ["Second of b here.", "First of c here.", "More of it c!"])
    [lasting] = re.findall(r"b\.txt:1 is now (doc-\w+)", capsys.readouterr().err)
    (tmp_path / "in/b.txt").write_text("A new line on top.\n" + (tmp_path / "in/b.txt").read_text())
    assert kept("a.txt", "c.txt", lasting)[1]["text"] == ["A new line on top.", "Second of b here."]
    with pytest.raises(UserError, match=r"no document matches 'b\.txt:4'"):
        kept("a.txt", "b.txt:4")


def test_an_exclusion_by_line_never_moves_to_another_document(tmp_path):
    def run(text):
        (tmp_path / "a.txt").write_text(text)
        documents, exclusions = (
            read_documents(tmp_path / "a.txt", "*", ReadSettings(document="paragraph")),
            Exclusions(["a.txt:2"]),
        )
        counts = write_sentences(documents, [], SentenceSettings(), tmp_path / "out", exclusions)
        exclusions.require_unmoved(tmp_path / "lines.json")
        return counts["dropped"]["excluded"]

    text = "It began on one line.\nIt ended on the next.\n\nThis one stays here.\n"
    assert run(text) == run(text + "\nAnd so does this.") == 2
    with pytest.raises(UserError, match=r"a\.txt:2 was doc-\w+, and is now doc-"):
        run("New text\non top.\n\n" + text)
