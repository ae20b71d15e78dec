"""The page, in a real browser."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import NOUNS, PRAISE

MARKUP = "<img src onerror>"  # with a "=", a list would be read as a table
expect.set_options(timeout=60_000)


@pytest.fixture
def page(server):
    if not (path := next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=path, args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        )
        page, addresses, errors = browser.new_page(viewport={"width": 375, "height": 700}), [], []
        page.on("request", lambda request: addresses.append(request.url))
        page.on("pageerror", errors.append)
        page.goto(server.address)
        yield page
        browser.close()
    assert addresses and all(address.startswith((server.address, "data:", "blob:")) for address in addresses)
    assert not errors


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
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    page.emulate_media(media="print")
    expect(page.locator("#worksheet li:visible", has_text="____")).to_have_count(5)


def test_text_stays_text_and_a_written_sentence_has_its_nearest(page):
    page.get_by_label("Real sentences first").uncheck()
    page.get_by_label("Words, one on each line").fill(f"music\n{MARKUP}")
    page.get_by_label("Longest").press("Enter")
    expect(page.get_by_role("status")).to_have_text("3 sentences")
    page.get_by_role("button", name="Source").first.click()
    expect(page.locator(".origin").first).to_contain_text("reviews.csv, line")
    state = json.loads(page.evaluate("localStorage['wordpin-1']"))
    state["items"][0]["sentences"][0]["text"] += f" Music! {MARKUP}"
    page.evaluate("state => localStorage['wordpin-1'] = JSON.stringify(state)", state)
    page.reload()
    expect(page.locator("#results").get_by_text(MARKUP)).to_have_count(2)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#worksheet li", has_text=MARKUP)).to_contain_text("____! <img")
    assert not page.locator("img").count()


def test_the_openapi_page_needs_no_outside_host(page, server):
    page.goto(f"{server.address}/docs")
    expect(page.get_by_text("/v1/generate").first).to_be_visible()
