import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=120_000)


def shows(page, pair):
    expect(page.locator(".names .id")).to_have_text(list(pair))
    expect(page.locator("#skip")).to_be_enabled()


def look_up(page, text):
    page.keyboard.press("/")
    page.keyboard.type(text)
    page.keyboard.press("Enter")
