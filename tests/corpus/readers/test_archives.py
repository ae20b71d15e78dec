import bz2
import gzip
import json

import pytest

from tests.corpus.samples import RAW_STARS, TEXTS, UNICODE_CSV, tarred, texts, untidy_workbook, zipped, zstd_packed
from wordpin.corpus.readers.archives import zstd
from wordpin.errors import UserError


def in_streams(compress):
    whole = tarred({f"{number}.txt": text for number, text in enumerate(TEXTS)})
    return b"".join(compress(whole[start : start + 700]) for start in range(0, len(whole), 700))


def long_window():
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    return packer.compress("\n".join(TEXTS).encode()) + packer.flush()


PACKED = {
    "a.tgz": in_streams(gzip.compress),
    "a.tbz2": in_streams(bz2.compress),
    "a.tar": in_streams(gzip.compress),
    "joined.tgz": b"".join(tarred({f"{number}.txt": text}, "w:gz") for number, text in enumerate(TEXTS)),
    "long.txt.zst": long_window(),
}


@pytest.mark.parametrize("name", PACKED)
def test_archives_of_several_streams_and_long_windows(preview, name):
    assert texts(preview(name, PACKED[name])) == TEXTS


def test_the_yelp_download_is_a_gzipped_tar_inside_a_zip(read_sentences):
    review = json.dumps({"review_id": "x", "stars": 4.0, "text": "Good soup here.Come again soon."}) + "\r\n"
    inner = {"yelp_academic_dataset_business.json": '{"name": "x"}', "yelp_academic_dataset_review.json": review}
    download = zipped({"Yelp JSON/yelp_dataset.tar": tarred(inner, "w:gz"), "Yelp JSON/terms.pdf": "%PDF"})
    found = read_sentences("Yelp-JSON.zip", download, "*review.json", labels=RAW_STARS)
    assert found == [("good soup here .", "4"), ("come again soon .", "4")]


def test_bookcorpus_is_tokenised_lines_in_a_tar(read_sentences):
    lines = {"books_large_p1.txt": "`` i did n't go , '' she said .\nchapter one begins\nit was late .\n"}
    found = [text for text, _ in read_sentences("bookcorpus.tar.bz2", tarred(lines, "w:bz2"))]
    assert found == ['" i didn\'t go , " she said .', "chapter one begins", "it was late ."]


DAMAGED = {
    "a.csv.zst": (zstd_packed(UNICODE_CSV.encode())[:-9], "damaged or cut off"),
    "a.tar": (tarred({"a.csv": UNICODE_CSV, "b.csv": UNICODE_CSV})[:2100], "damaged or cut off"),
    "b.tar": (tarred({"a.csv": UNICODE_CSV, "b.csv": UNICODE_CSV}, "w:gz")[:-60], "damaged or cut off"),
    "a.xlsx": (untidy_workbook()[:900], "not a readable xlsx"),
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
def test_damage_and_excess_are_refused(read_sentences, name):
    content, message = DAMAGED[name]
    with pytest.raises(UserError, match=message):
        read_sentences(name, content)
