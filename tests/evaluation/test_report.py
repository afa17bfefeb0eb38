import pytest

from gestured.evaluation.report import report_page
from gestured.motion.labels import Label
from tests.evaluation.made_up import detection, evaluation, mixed_evaluation
from tests.web.browser import chromium_path, light_chromium


@pytest.fixture(scope="module")
def show():
    """Open an evaluation's report in a browser. Gives the page, and the addresses that it asked for."""
    if not chromium_path():
        pytest.skip("needs chromium on the PATH")
    with light_chromium() as browser:

        def show(result):
            page, requests = browser.new_page(), []
            page.on("request", lambda request: requests.append(request.url))
            page.set_content(report_page(result, [result]))
            return page, [url for url in requests if not url.startswith("data:")]

        yield show


def test_the_page_draws_its_charts_with_no_other_file(show):
    page, requests = show(mixed_evaluation())
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
    assert not requests


def test_each_miss_and_false_alarm_is_in_its_place_on_the_timeline(show):
    page, _ = show(mixed_evaluation())
    track = page.locator(".track").bounding_box()

    def seconds(style):
        marks = page.locator(f".track .{style}").all()
        return [360 * (mark.bounding_box()["x"] - track["x"]) / track["width"] for mark in marks]

    assert seconds("miss") == pytest.approx([30, 40], abs=0.5)
    assert seconds("alarm") == pytest.approx([11.4, 31, 100], abs=0.5)


def test_names_stay_text(show):
    name = '"><u>$x^{</u>'
    labels = [Label(name, 1, 2, {"m": 1.0}), Label(name, 5, 6), Label(name + "2", 8, 9)]
    page, _ = show(
        evaluation(labels, [detection(name, 2, m=1.0), detection(name, 9)], gestures=(name,), file=name)
    )
    assert page.locator("u").count() == 0
    assert page.locator("summary b").inner_text() == name
    assert name in page.locator(".track .miss").get_attribute("title")


def test_a_report_of_nothing_says_so():
    empty = evaluation([], [])
    assert "Nothing was labelled or detected" in report_page(empty, [empty])
