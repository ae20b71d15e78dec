"""Tests the teachers' page in a real browser."""

import json
import os
import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.helpers import NOUNS, PRAISE
from tests.server.conftest import serving
from tests.server.teacher import download_of, downloaded, open_saved, press, reload, texts, write

MARKUP = "<img src onerror>"  # with a "=", a list would be read as a table
# What the page stored before sheets had names, word for word: a sheet with real, written and edited sentences, a level
# list, a removed word, and undos that reach back to an earlier sheet. Do not make it again with a later page.
STORED_SHEET = Path(__file__).with_name("stored_sheet.json").read_text(encoding="utf-8").strip()


@pytest.fixture(scope="module")
def critic_server(bundle, tmp_path_factory):
    command = sys.executable, "-m", "tests.server.with_critic"
    paths = os.pathsep.join([str(Path(__file__).parents[2]), os.environ["PYTHONPATH"]])
    with serving(bundle, tmp_path_factory.mktemp("critic"), command=command, PYTHONPATH=paths) as server:
        yield server


def served_by(name):
    return pytest.mark.parametrize("page", [name], indirect=True)


def test_from_a_list_to_a_worksheet_by_keyboard_on_a_phone(page, server, wordpin, tmp_path):
    easy = [*NOUNS, *PRAISE["1"], "the", "was", "is", "and", "i", "thought"]
    (levels := tmp_path / "levels.csv").write_text(
        "word,level\n" + "".join(f"{w},A1\n" for w in easy) + "dull,B2\n" * 2
    )
    page.get_by_label("Level list").set_input_files(levels)
    page.get_by_label("Its column of words").select_option(label="word")
    page.get_by_label("A1").check()
    expect(page.get_by_text(f"levels.csv: {len(easy)} words")).to_be_visible()
    page.get_by_label("Words, one on each line").fill("1. music\n2. musik\n3. plot")
    page.get_by_label("Longest").press("Enter")
    expect(page.get_by_role("status")).to_have_text("6 sentences")
    music, refused, plot = page.locator("#results section").all()
    expect(refused).to_contain_text("'musik' is not in")
    expect(music.locator("mark")).to_have_text(["music"] * 3)
    expect(music.locator(".tag")).to_have_count(3)

    before = music.locator(".sentence").all_inner_texts()
    music.get_by_role("button", name="Redo").first.press("Enter")
    expect(music.locator(".sentence").first).not_to_have_text(before[0])
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # Drop
    expect(music.locator(".sentence")).to_have_text(before[1:])
    plot.get_by_role("button", name="Source").first.click()
    expect(plot).to_contain_text("A real sentence: reviews.csv, line")

    page.reload()
    expect(music.locator(".sentence")).to_have_text(before[1:])
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_label("Format to download").select_option("jsonl")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    replayed = wordpin("replay", download.value.path(), "--model", server.folder / "data/tiny/generator")
    assert "5 of 5" in replayed.out and "dull" not in Path(download.value.path()).read_text()
    page.emulate_media(media="print")
    expect(page.locator("#worksheet li:visible", has_text="____")).to_have_count(5)


def test_text_stays_text_and_a_written_sentence_has_its_nearest(page):
    page.get_by_label("Real sentences first").uncheck()
    page.get_by_label("Words, one on each line").fill(f"music\n{MARKUP}")
    page.get_by_label("Longest").press("Enter")
    expect(page.get_by_role("status")).to_have_text("3 sentences")
    page.get_by_role("button", name="Source").first.click()
    expect(page.locator(".origin").first).to_contain_text(re.compile(r"csv, line \d+; the writer learned from it"))
    state = json.loads(page.evaluate("localStorage['wordpin-2']"))
    state["items"][0]["sentences"][0][1]["text"] += f" Music! {MARKUP}"
    page.evaluate("state => localStorage['wordpin-2'] = JSON.stringify(state)", state)
    page.reload()
    expect(page.locator("#results").get_by_text(MARKUP)).to_have_count(2)
    expect(page.locator("#worksheet li", has_text=MARKUP)).to_contain_text("____! <img")
    assert not page.locator("img").count()


def test_writing_again_adds_the_new_word_alone_and_an_error_keeps_the_sheet(page):
    write(page, "music", "3 sentences")
    press(page, "Drop")
    kept = texts(page)
    write(page, "music\nplot", "5 sentences")
    assert texts(page)[:2] == kept
    kept = texts(page)
    page.get_by_label("Shortest").fill("19")
    page.get_by_label("Shortest").press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Shortest is above Longest.")
    assert texts(page) == kept


def test_every_loss_has_an_undo_that_survives_a_reload(page):
    page.get_by_label("Sentences", exact=True).first.fill("1")
    write(page, "music\nplot", "2 sentences")
    first = texts(page)
    press(page, "Drop")
    press(page, "Another")
    expect(page.get_by_role("status")).to_have_text("2 sentences")
    assert texts(page)[0] != first[0]
    press(page, "Remove word")
    page.reload()
    for what in ("Remove word", "Another", "Drop"):
        press(page, f"Undo: {what}")
    expect(page.locator(".sentence")).to_have_text(first)
    expect(page.get_by_label("Words, one on each line")).to_have_value("music\nplot")
    press(page, "Take back the undo")
    expect(page.locator(".sentence")).to_have_text(first[1:])


def test_writing_again_retries_an_empty_word_and_leaves_a_removed_one_out(page):
    page.route("**/v1/generate", lambda route: route.fulfill(status=400, json={"error": "Refused."}))
    write(page, "music\nplot", "0 sentences")
    page.unroute("**/v1/generate")
    press(page, "Remove word")
    write(page, "music\nplot", "3 sentences")
    expect(page.locator("#results h2")).to_have_text(["plot"])


def test_a_new_sheet_forgets_what_was_removed_and_tells_words_apart_by_their_capitals(page):
    page.route("**/v1/generate", lambda route: route.fulfill(status=400, json={"error": "Refused."}))
    write(page, "music\nplot", "0 sentences")
    press(page, "Remove word")
    press(page, "New sheet")
    write(page, "music\nmay\nMay", "0 sentences")
    expect(page.locator("#results h2")).to_have_text(["music", "may", "May"])


def test_two_redos_at_once_give_two_sentences(page):
    write(page, "music", "3 sentences")
    before = texts(page)
    page.evaluate("[...document.querySelectorAll('[aria-label^=Redo]')].slice(0, 2).forEach(each => each.click())")
    expect(page.locator(".sentence").nth(1)).not_to_have_text(before[1])
    assert len({*before, *texts(page)}) == 5


def test_an_edited_sentence_is_marked_has_no_receipt_and_gets_its_gap(page):
    write(page, "music", "3 sentences")
    for button, text in (("Edit", "The background music was loud."), ("Type one", "We sang.")):
        press(page, button)
        page.get_by_label("Your sentence for music").fill(text)
        page.keyboard.press("Enter")
    expect(page.locator(".tag", has_text="edited")).to_have_count(2)
    expect(page.locator("#results li", has_text="We sang.")).to_contain_text("This sentence has no gap")
    expect(page.locator("#worksheet")).to_contain_text("The background ________ was loud.")
    rows = list(map(json.loads, downloaded(page, "jsonl").splitlines()))
    assert [("receipt" in row, "edited" in row) for row in rows] == [(False, True), *[(True, False)] * 2, (False, True)]


def test_the_printed_page_is_the_downloaded_one(page):
    page.get_by_label("Title").fill("Week 3")
    write(page, "music\nplot", "6 sentences")
    text = downloaded(page, "cloze")
    page.emulate_media(media="print")
    expect(page.locator("#worksheet li:visible")).to_have_text(re.findall(r"(?m)^\d+\. (.*)", text))
    expect(page.locator("#worksheet")).to_contain_text(re.compile("Week 3Name: _+ +Date: "))
    assert len(re.findall(rb"/Type ?/Page\b", page.pdf())) == 2


@pytest.mark.parametrize("fault", ["down", "503"])
def test_waiting_words_carry_on_when_the_server_is_back(page, fault):
    page.route("**/v1/generate", lambda route: route.abort() if fault == "down" else route.fulfill(status=503))
    write(page, "music\nplot", re.compile("2 words to go.*Trying again"))
    page.unroute("**/v1/generate")
    expect(page.get_by_role("status")).to_have_text("6 sentences")


def test_an_older_tab_overwrites_nothing(page, server):
    (older := page.context.new_page()).add_init_script("addEventListener('storage', e => e.stopImmediatePropagation())")
    older.goto(server.address)
    write(page, "music", "3 sentences")
    older.get_by_label("Title").fill("Week 3")
    page.reload()
    expect(page.get_by_role("status")).to_have_text("3 sentences")
    expect(page.get_by_label("Title")).to_have_value("Week 3")
    expect(page.get_by_label("Words, one on each line")).to_have_value("music")


def test_the_levels_and_lengths_on_the_screen_are_used_and_kept(page, tmp_path):
    (levels := tmp_path / "levels.csv").write_text("word,level\n" + "the,A1\nwas,A1\ndull,A2\nwarm,B1\n" * 2)
    page.get_by_label("Level list").set_input_files(levels)
    page.get_by_label("Its column of words").select_option(label="word")
    page.get_by_label("A1").check()
    page.get_by_label("Shortest").fill("4")
    page.get_by_label("Words, one on each line").fill("music")
    with page.expect_request("**/v1/generate") as sent:
        page.evaluate("document.querySelector('[value=A2]').click(); document.getElementById('write').click()")
    assert sent.value.post_data_json["requests"][0]["allow"] == ["the", "was", "dull"]
    expect(page.get_by_role("status")).to_have_text(re.compile(r"\d sentences?$"))
    assert not re.search("token|draft|strain|fewer", page.locator("main").inner_text())
    page.reload()
    expect(page.get_by_label("A2")).to_be_checked()
    page.get_by_label("B1").check()
    page.get_by_label("Longest").fill("5")
    with page.expect_request("**/v1/generate") as sent:
        press(page, "Redo")
    [request] = sent.value.post_data_json["requests"]
    assert request["length"] == [4, 5] and "warm" in request["allow"]


def test_it_shows_how_lines_were_read_and_keeps_translations(page, tmp_path):
    (pairs := tmp_path / "pairs.txt").write_text("Anglais - Français\nMusic - musique\nPlot - intrigue\n")
    page.get_by_label("Or upload a list").set_input_files(pairs)
    page.get_by_label("Its column of words").select_option("1")
    expect(page.locator("#uploaded-list")).to_contain_text("Line 1: “Anglais, Français” is left out.")
    expect(page.locator("#uploaded-list")).to_contain_text("Line 2: “Music” is read as: music")
    write(page, "", "6 sentences")
    expect(page.locator("#results h2")).to_have_text(["musicmusique", "plotintrigue"])


@pytest.mark.parametrize("page", ["server", "private_server"], indirect=True)
def test_a_sheet_of_the_former_page_opens_whole(page, server):
    sentences = server.generate(words="music", n=2)[1]["results"][0]["sentences"]
    items = [
        {"word": "music", "sentences": sentences, "seen": [each["text"] for each in sentences], "waiting": False},
        {"word": "plot (noun)", "sentences": [], "seen": [], "waiting": True},
    ]
    level = {"name": "easy.csv", "words": [*NOUNS, *PRAISE["1"], "the", "was"]}
    former = {
        "form": {"words": "music", "shortest": "3", "real": True},
        "lists": {},
        "items": items,
        "level": level,
        "request": {"n": 1},
    }
    page.evaluate("state => { localStorage.clear(); localStorage['wordpin-1'] = JSON.stringify(state) }", former)
    page.reload()
    expect(page.get_by_role("status")).to_have_text("3 sentences")
    assert texts(page)[:2] == items[0]["seen"]
    expect(page.get_by_text(f"easy.csv: {len(level['words'])} words")).to_be_visible()
    name = download_of(page, "anki").suggested_filename
    reload(page)
    assert download_of(page, "anki").suggested_filename == name


def open_stored_sheet(page):
    page.evaluate("state => localStorage['wordpin-2'] = state", STORED_SHEET)
    reload(page)
    expect(page.get_by_text("easy.txt: 52 words")).to_be_visible()


def test_a_stored_sheet_opens_whole_and_the_earlier_one_in_its_undos_is_saved(page):
    open_stored_sheet(page)
    stored = json.loads(STORED_SHEET)
    sentences = [sentence["text"] for item in stored["items"] for _, sentence in item["sentences"]]
    expect(page.locator(".sentence")).to_contain_text(sentences)
    expect(page.get_by_role("status")).to_have_text("6 sentences")
    expect(page.get_by_label("Words, one on each line")).to_have_value("music\nplot\ncast")
    expect(page.get_by_label("Real sentences first")).to_be_checked()
    name = download_of(page, "anki").suggested_filename.removesuffix(".apkg")
    now = json.loads(page.evaluate("localStorage['wordpin-2']"))
    assert now == stored | {"name": name, "id": "", "drafts": {}, "undos": stored["undos"][-3:]}

    for what in ("Remove word", "Edit", "Redo"):
        press(page, f"Undo: {what}")
    open_saved(page, "hero")
    expect(page.get_by_label("Words, one on each line")).to_have_value("hero")
    expect(page.get_by_role("status")).to_have_text("3 sentences")
    assert download_of(page, "anki").suggested_filename != f"{name}.apkg"
    open_saved(page, "music, plot, cast")
    assert download_of(page, "anki").suggested_filename == f"{name}.apkg"


def test_each_untitled_sheet_has_its_own_deck_which_a_later_download_updates(page, import_deck):
    def deck_with(text):
        press(page, "Edit: ")
        page.get_by_label("Your sentence for music").fill(text)
        page.keyboard.press("Enter")
        download = download_of(page, "anki")
        return download.suggested_filename.removesuffix(".apkg"), set(import_deck(download.path()))

    page.get_by_label("Sentences", exact=True).first.fill("1")
    write(page, "music", "1 sentence")
    first, _ = deck_with("First music.")
    press(page, "New sheet")
    write(page, "music", "1 sentence")
    second, cards = deck_with("Second music.")
    assert first != second and cards == {(first, "First ________."), (second, "Second ________.")}
    reload(page)
    assert deck_with("Later music.") == (second, {(first, "First ________."), (second, "Later ________.")})
    open_saved(page, "music")
    assert deck_with("Older music.") == (first, {(first, "Older ________."), (second, "Later ________.")})
    page.get_by_label("Title").fill("Week 3")
    assert deck_with("Titled music.")[0] == "Week 3"


def test_a_sheet_whose_words_were_all_removed_can_still_be_left_for_a_new_one(page):
    write(page, "music", "3 sentences")
    name = download_of(page, "anki").suggested_filename
    press(page, "Remove word")
    press(page, "New sheet")
    write(page, "music", "3 sentences")
    assert download_of(page, "anki").suggested_filename != name


def expect_no_corpus(page):
    expect(page.get_by_label("Real sentences first")).to_be_hidden()
    expect(page.get_by_role("button", name="Source")).to_have_count(0)


@served_by("private_server")
def test_a_stored_sheet_that_asks_for_real_sentences_works_where_the_corpus_is_not_shared(page):
    open_stored_sheet(page)
    expect_no_corpus(page)
    with page.expect_request("**/v1/generate") as sent:
        press(page, "Another")
    expect(page.get_by_role("status")).to_have_text("7 sentences")
    assert sent.value.post_data_json["requests"][0]["real"] is None
    assert downloaded(page, "text").count("[real: ") == 4  # those that it had already


@served_by("private_server")
def test_an_open_page_follows_a_server_that_has_stopped_sharing(page):
    def as_if_sharing(route):
        route.fulfill(json=route.fetch().json() | {"has_real": True, "shares_corpus": True})

    page.route("**/page/model", as_if_sharing)
    open_stored_sheet(page)
    expect(page.get_by_role("button", name="Source")).to_have_count(6)
    page.unroute("**/page/model")
    before = texts(page)
    press(page, "Redo")
    expect(page.locator(".sentence").first).not_to_have_text(before[0])
    expect_no_corpus(page)


@served_by("sharing_server")
def test_a_server_with_a_token_and_the_flag_offers_real_sentences_and_source(page):
    write(page, "music", "3 sentences")
    expect(page.locator(".tag", has_text="real")).to_have_count(3)
    expect(page.get_by_role("button", name="Source")).to_have_count(3)


@served_by("critic_server")
def test_no_poor_sentence_is_taken_and_a_word_that_gets_none_says_so(page):
    with page.expect_request("**/v1/generate") as sent:
        write(page, "music\nplot", re.compile(r"\d sentences$"))
    music, plot = page.locator("#results section").all()
    expect(plot.locator(".problem")).to_contain_text("No sentence that makes sense was found.")
    expect(plot.locator(".sentence")).to_have_count(0)
    assert sent.value.post_data_json["requests"][0]["min_sense"] == 0.5
    before = texts(page)
    press(page, "Redo")
    expect(music.locator(".sentence").first).not_to_have_text(before[0])
    assert [json.loads(line)["sense"] > 0.5 for line in downloaded(page, "jsonl").splitlines()] == [True] * 3


def test_the_openapi_page_needs_no_outside_host(page, server):
    page.goto(f"{server.address}/docs")
    expect(page.get_by_text("/v1/generate").first).to_be_visible()
