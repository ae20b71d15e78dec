import csv

import pytest

from wordpin.errors import UserError
from wordpin.studies.coupled.ratings import choose_items, cohens_kappa, rating_metrics, read_sheets, write_sheet

SENTENCES = {
    "sep": [["=", "café"], ["shared"], ["one", "too", "many"], ["long"] * 13],
    "pos_hidden": [["shared"], ["short"] * 12],
}
ITEMS = choose_items(SENTENCES, 2)
IDS = {item["sentence"].split()[0]: item["id"] for item in ITEMS}


def test_the_sheet_is_blind_and_holds_no_formula(tmp_path):
    write_sheet(ITEMS, tmp_path / "sheet.csv")
    header, *rows = csv.reader((tmp_path / "sheet.csv").read_text("utf-8-sig").splitlines())
    assert header == ["id", "sentence", "rating"]
    assert sorted(row[1].split()[0] for row in rows) == ["'=", "long", "shared", "short"]
    assert read_sheets(tmp_path) == [{}]


def test_filled_sheets_give_the_table_however_they_were_saved(tmp_path):
    first = f"id,sentence,rating\n{IDS['=']},café,C1\n{IDS['shared']},x,C3\n{IDS['long']},x,C2\nsgone,x,C1\n"
    second = f"ID;sentence;Rating \r\n{IDS['=']};café; c1\r\n{IDS['shared']};x;2\r\n{IDS['long']};x;\r\n"
    (tmp_path / "a.csv").write_bytes(first.encode("utf-8-sig"))
    (tmp_path / "b.csv").write_bytes(second.encode("cp1252"))
    metrics = rating_metrics(ITEMS, read_sheets(tmp_path))
    assert metrics["sep"]["short"] == {"C1": 0.5, "C2": 0.25, "C3": 0.25, "ratings": 4}
    assert metrics["sep"]["long"] == {"C1": 0, "C2": 1, "C3": 0, "ratings": 1}
    assert metrics["pos_hidden"] == {"short": {"C1": 0, "C2": 0.5, "C3": 0.5, "ratings": 2}}
    assert (metrics["raters"], metrics["unmatched_ratings"], metrics["kappa"]) == (2, 1, 0.3333)


@pytest.mark.parametrize(("rows", "message"), [("a,good", "line 2: 'good' is not"), ("a,1\na,2", "rated twice")])
def test_a_wrong_rating_is_named(tmp_path, rows, message):
    (tmp_path / "a.csv").write_text(f"id,rating\n{rows}\n")
    with pytest.raises(UserError, match=message):
        read_sheets(tmp_path)


def test_kappa():
    pairs = [("C1", "C1")] * 20 + [("C1", "C3")] * 5 + [("C3", "C1")] * 10 + [("C3", "C3")] * 15
    first, second = (dict(enumerate(ratings)) for ratings in zip(*pairs, strict=True))
    assert cohens_kappa(first, second) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert cohens_kappa({"a": "C1"}, {"a": "C1"}) is None
    assert cohens_kappa({"a": "C1"}, {"b": "C1"}) is None
