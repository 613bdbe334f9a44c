import re

import pytest
from playwright.sync_api import expect

from tests.browser import chromium_page, scrolls_sideways
from tests.invented import MARKUP, ODD_SECTION
from tests.programs import serving

START = "The old cow sees a wet hen, not far from"


@pytest.fixture(scope="module")
def address(store, tmp_path_factory):
    with serving(store, tmp_path_factory.mktemp("server") / "log") as client:
        yield str(client.base_url)


def test_by_keyboard(address):
    with chromium_page() as page:
        page.goto(address)
        page.select_option("#section", "farm")
        page.locator("#text").press_sequentially(f"{START} Ne")
        expect(page.locator("#ghost")).to_have_text(re.compile("^w"))
        page.keyboard.press("Tab")
        expect(page.locator("#text")).to_have_value(re.compile(f"^{START} New "))
        expect(page.locator("#chips button")).to_have_count(3)
        expect(page.locator("#ghost")).not_to_be_empty()
        page.keyboard.press("Escape")
        page.keyboard.press("Tab")
        expect(page.locator("#chips button").first).to_be_focused()


def test_on_a_phone(address):
    with chromium_page(viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True) as page:
        page.goto(address)
        page.select_option("#section", "farm")
        page.fill("#text", "The old trac")
        page.get_by_role("button", name="tractor").tap()
        expect(page.locator("#text")).to_have_value("The old tractor ")
        assert not scrolls_sideways(page)


def test_markup_in_the_corpus_and_in_typed_text_stays_text(address):
    typed = f"{MARKUP} <img src=x onerror=alert(2)> The sign says <scr"
    with chromium_page(bypass_csp=True) as page:  # The page must be safe without its second line of defence.
        page.goto(address)
        page.select_option("#section", "farm")
        page.fill("#text", typed)
        expect(page.locator("#ghost")).to_contain_text("ipt")
        page.fill("#prompt", typed + "ipt>")
        page.get_by_role("button", name="Continue").click()
        expect(page.locator("#cards article")).to_contain_text([typed, typed])
        expect(page.locator("#cards h3")).to_have_text([ODD_SECTION, "farm"])
        expect(page.locator("body script, body img, body b")).to_have_count(0)
