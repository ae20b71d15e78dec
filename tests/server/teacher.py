"""What a teacher does on the page."""

from pathlib import Path

from playwright.sync_api import expect


def write(page, words, expected):
    page.get_by_label("Words, one on each line").fill(words)
    page.get_by_role("button", name="Write sentences").click()
    expect(page.get_by_role("status")).to_have_text(expected)


def open_saved(page, title):
    page.evaluate("document.querySelector('details').open = true")
    press(page, f"Open: {title}")


def texts(page):
    return page.locator(".sentence").all_inner_texts()


def press(page, name):
    page.get_by_role("button", name=name).first.click()


def download_of(page, form):
    page.get_by_label("Format to download").select_option(form)
    with page.expect_download() as download:
        press(page, "Download")
    return download.value


def downloaded(page, form):
    return Path(download_of(page, form).path()).read_text()


def reload(page):
    """Also waits for the server's answer, which adds fields to the form and so moves the buttons below it."""
    page.reload()
    expect(page.get_by_label("sentiment")).to_be_visible()
