import shutil
from pathlib import Path

import pytest

ATTACK = "<script>document.title='run'</script>"


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    program = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if program is None:
        pytest.skip("no Chromium on PATH")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def test_the_report(browser, cli):
    Path("train.tsv").write_text("a\tX\nb\tY\n\n" * 9 + "b\tX\n")
    Path("test.tsv").write_text(f"a\tX\nb\tY\n\nb\tX\n\na\tX\n{ATTACK}\t<b>\n")
    cli("train", "train.tsv", "-o", "m.hmm")
    cli("evaluate", "test.tsv", "-m", "m.hmm", "--report", "report.html")
    page, requests = browser.new_page(), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(Path("report.html").resolve().as_uri())
    assert len(requests) == 1
    assert page.title() == "Tagging report: test.tsv"
    assert page.locator("script, b").count() == 0
    assert ATTACK in page.locator("#errors mark").all_inner_texts()
    rows = {
        row.split()[0]: row.split()[1:] for row in page.locator("#accuracy tr").all_inner_texts()
    }
    assert (rows["all"][0], rows["all"][2]) == ("5", "60.00")  # the baseline calls every b Y
    assert (rows["unseen"], rows["ambiguous"][0]) == (["1", "0.00", "0.00"], "2")
    assert page.locator("#calibration circle").first.is_visible()


def test_the_picture(browser, cli):
    cli("explain", f"the {ATTACK} book", "--tokens", "-o", "trellis.svg")
    page = browser.new_page()
    page.goto(Path("trellis.svg").resolve().as_uri())
    assert page.locator("script").count() == 0
    assert page.locator(".chosen").count() == 3
    frame = page.locator("svg").bounding_box()
    for box in (text.bounding_box() for text in page.locator("text").all()):
        assert box["x"] >= 0
        assert box["x"] + box["width"] <= frame["width"]
        assert box["y"] + box["height"] <= frame["height"]
