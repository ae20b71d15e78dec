"""Tests how a sheet is kept, edited and made to follow its list, in a real browser."""

import csv
import io
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.server.teacher import download_of, downloaded, open_saved, press, reload, texts, write


def type_sentence(page, opener, word, text):
    press(page, f"{opener}: ")
    page.get_by_label(f"Your sentence for {word}").fill(text)
    page.keyboard.press("Enter")


def held_while(page, action):
    """Runs the action, and returns a function that lets its request for sentences go on, and waits for its effect."""
    held = []
    page.route("**/v1/generate", lambda route: held.append(route))
    with page.expect_request("**/v1/generate"):
        action()
    while not held:
        page.wait_for_timeout(20)

    def release():
        with page.expect_response("**/page/clearest") as answer:
            held[0].continue_()
        answer.value.finished()
        page.unroute("**/v1/generate")
        page.wait_for_timeout(200)

    return release


def test_earlier_sheets_are_listed_and_each_can_be_saved_to_a_file_and_opened(page, tmp_path):
    page.get_by_label("Title").fill("Week 1")
    write(page, "music", "3 sentences")
    first = texts(page)
    press(page, "New sheet")
    write(page, "plot", "3 sentences")
    second = texts(page)
    reload(page)
    open_saved(page, "Week 1")
    expect(page.locator(".sentence")).to_have_text(first)
    expect(page.get_by_label("Words, one on each line")).to_have_value("music")
    with page.expect_download() as download:
        press(page, "Save to a file: plot")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete: plot")
    expect(page.locator("#saved li")).to_have_count(0)

    whole = json.loads(Path(download.value.path()).read_text())
    broken = whole | {"sheet": whole["sheet"] | {"items": [whole["sheet"]["items"][0] | {"sentences": [[1, {}]]}]}}
    for at, content in enumerate(["not JSON", "null", "{}", json.dumps(broken)]):
        (path := tmp_path / f"{at}.json").write_text(content)
        page.get_by_label("Open a sheet's file").set_input_files(path)
        expect(page.locator("#shelf-problem")).to_contain_text(f"{at}.json is not a sheet")
    assert texts(page) == first
    page.get_by_label("Open a sheet's file").set_input_files(download.value.path())
    expect(page.locator(".sentence")).to_have_text(second)
    expect(page.locator("#saved li")).to_contain_text(["Week 1"])
    expect(page.locator("#shelf-problem")).to_be_hidden()


def test_a_sheet_stays_open_if_there_is_no_room_to_keep_it(page):
    write(page, "music", "3 sentences")
    page.evaluate("""() => {
        for (let size = 2 ** 22, at = 0; size > 50; at++)
            try { localStorage[at] = "x".repeat(size) } catch { size /= 2 }
    }""")
    press(page, "New sheet")
    expect(page.locator("#tools-problem")).to_contain_text("no room to keep this sheet")
    assert len(texts(page)) == 3
    page.once("dialog", lambda dialog: dialog.accept())
    with page.expect_download():
        press(page, "New sheet")
    assert not texts(page)


@pytest.mark.parametrize("meanwhile", ["edit", "Remove word", "New sheet"])
def test_a_redo_that_comes_too_late_changes_nothing(page, meanwhile):
    write(page, "music", "3 sentences")
    release = held_while(page, lambda: press(page, "Redo"))
    type_sentence(page, "Edit", "music", "My music.") if meanwhile == "edit" else press(page, meanwhile)
    before = texts(page)
    release()
    assert texts(page) == before and "Redo" not in page.locator("#undo").inner_text()
    expect(page.locator(".problem:visible")).to_have_count(0)


def test_the_screen_is_the_sheet_while_an_editor_is_open_and_its_draft_survives_a_reload(page):
    write(page, "music", "3 sentences")
    first, _, third = page.locator("#results li").all()
    first.get_by_role("button", name="Edit").click()
    page.keyboard.type(" Unfinished")
    third.get_by_role("button", name="Edit").click()
    third.get_by_role("textbox").fill("My music.")
    third.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Drop").nth(1).click()
    shown = [text.removesuffix("real").removesuffix("edited") for text in texts(page)]
    assert [json.loads(line)["text"] for line in downloaded(page, "jsonl").splitlines()] == shown
    assert len(shown) == 2 and shown[1] == "My music."
    reload(page)
    expect(first.get_by_role("textbox")).to_have_value(f"{shown[0]} Unfinished")
    for name in ("Save", "Cancel"):  # each on one line, even on a phone
        assert first.get_by_role("button", name=name, exact=True).bounding_box()["height"] < 45
    first.get_by_role("textbox").press("Escape")
    expect(first.get_by_role("textbox")).to_have_count(0)
    expect(first.get_by_role("button", name="Edit")).to_be_focused()


def test_typing_goes_on_while_sentences_arrive(page):
    write(page, "music", "3 sentences")
    release = held_while(page, lambda: press(page, "Another"))
    press(page, "Type one")
    page.keyboard.type("Our ")
    release()
    expect(page.locator(".sentence")).to_have_count(4)
    page.keyboard.type("music.\n")
    expect(page.locator(".sentence").last).to_contain_text("Our music.")


def test_the_sheet_follows_the_list_with_an_undo_and_translations_reach_the_csv_and_the_deck(page, import_deck):
    page.get_by_label("Words, one on each line").fill("music - musiqe\nplto - intrigue\ncast - acteurs")
    press(page, "Write sentences")
    expect(page.get_by_label("Its column of words")).to_be_focused()
    page.get_by_label("Its column of words").select_option("1")
    press(page, "Write sentences")
    expect(page.get_by_role("status")).to_have_text("6 sentences")
    press(page, "Translation: cast")
    page.get_by_label("Your translation for cast").fill("distribution")
    page.keyboard.press("Enter")
    write(page, "music - musique\nplot - intrigue\ncast - acteurs", "9 sentences")
    expect(page.locator("#notice")).to_have_text("Added plot. Removed plto. Changed the translation of music.")
    rows = csv.DictReader(io.StringIO(downloaded(page, "csv").removeprefix("\ufeff")))
    expected = {"music": "musique", "plot": "intrigue", "cast": "distribution"}
    assert {row["words"]: row["translation"] for row in rows} == expected
    assert sum("musique" in front for _, front in import_deck(download_of(page, "anki").path())) == 3
    press(page, "Undo: Write")
    expect(page.locator("#results h2")).to_have_text(["musicmusiqe", "pltointrigue", "castdistribution"])
    expect(page.locator("#notice")).to_be_empty()


def test_write_says_what_it_did_and_offers_to_rewrite(page):
    notice, number = page.locator("#notice"), page.get_by_label("Sentences", exact=True).first
    number.fill("1")
    write(page, "music", "1 sentence")
    press(page, "Drop")
    write(page, "music", "1 sentence")
    expect(notice).to_have_text("Asked for more sentences for music.")
    press(page, "Write sentences")
    expect(notice).to_have_text("The sheet has these words already. Rewrite 1 word")
    number.fill("3")
    write(page, "music", "3 sentences")
    type_sentence(page, "Edit", "music", "My music.")
    longest = page.get_by_label("Longest").input_value()
    page.get_by_label("Longest").fill("7")
    expect(notice).to_contain_text("1 word were written with other settings")
    page.get_by_label("Longest").fill(longest)
    expect(notice).to_be_empty()
    page.get_by_label("Longest").fill("7")
    press(page, "Rewrite")
    expect(page.get_by_role("status")).to_have_text("3 sentences")
    assert texts(page)[0].startswith("My music.") and all(len(text.split()) <= 7 for text in texts(page))
    expect(notice).to_be_empty()


def test_a_double_click_drops_one_sentence_and_two_tabs_swallow_no_click(page, server):
    write(page, "music", "3 sentences")
    page.get_by_role("button", name="Drop").first.dblclick()
    expect(page.get_by_role("status")).to_have_text("2 sentences")
    (other := page.context.new_page()).goto(server.address)
    expect(other.get_by_label("sentiment")).to_be_visible()
    for _ in range(2):
        press(page, "Another: ")
    for tab in (page, other):
        expect(tab.get_by_role("status")).to_have_text("4 sentences")
    assert len(set(texts(page))) == 4


def test_the_teacher_sees_the_gap_and_can_choose_it(page):
    write(page, "give up", "0 sentences")
    type_sentence(page, "Type one", "give up", "😀 So I gave it up.")
    expect(page.locator(".sentence mark")).to_have_text(["gave", "up"])
    expect(page.get_by_role("button", name="Type one")).to_be_focused()
    page.get_by_role("group").get_by_role("button", name="it", exact=True).click()
    expect(page.locator(".sentence mark")).to_have_text(["gave it up"])
    assert "1. 😀 So I ________.\n" in downloaded(page, "cloze")
    type_sentence(page, "Edit", "give up", "Then we gave it up.")
    expect(page.locator(".sentence")).to_contain_text("Then we")
    expect(page.locator(".sentence mark")).to_have_text(["gave it up"])
    type_sentence(page, "Edit", "give up", "I quit.")
    expect(page.locator("#results li")).to_contain_text("This sentence has no gap")
    page.get_by_role("button", name="quit", exact=True).click()
    expect(page.locator(".problem:visible")).to_have_count(0)
    assert "1. I ________.\n" in downloaded(page, "cloze")


def test_source_says_when_it_hides_a_neighbour(page):
    page.get_by_label("Real sentences first").uncheck()
    write(page, "music", "3 sentences")
    page.route("**/page/trace", lambda route: route.fulfill(json=route.fetch().json() | {"unsafe": 1}))
    press(page, "Source")
    expect(page.locator(".origin")).to_contain_text("Hidden for obscene, violent or hateful words: 1 near sentence.")


def test_a_rewrite_keeps_an_open_edit_and_brings_back_no_dropped_sentence(page):
    write(page, "music", "3 sentences")
    dropped, editing, _ = texts(page)
    press(page, "Drop")
    press(page, "Edit: ")
    page.get_by_label("Longest").fill("15")
    press(page, "Rewrite")
    expect(page.get_by_role("status")).to_have_text("3 sentences")
    assert texts(page)[0] == editing and dropped not in texts(page)
    expect(page.get_by_label("Your sentence for music")).to_be_visible()


def test_write_names_what_the_teacher_loses_and_can_put_a_removed_word_back(page):
    write(page, "music\nplot\ncast", "9 sentences")
    type_sentence(page, "Edit", "music", "My music.")
    press(page, "Remove word: plot")
    write(page, "plot\ncast", "3 sentences")
    expect(page.locator("#notice")).to_contain_text("1 sentence of your own")
    press(page, "Put back")
    expect(page.locator("#results h2")).to_have_text(["plot", "cast"])
