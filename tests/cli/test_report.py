"""The report, as a real browser shows it."""

import shutil

import pytest

from tests.cli.data import records, summary_of, write_lines
from tests.support import require, require_module, streamsvm

NAMES = ["<img src=x onerror=alert(1)>", "</svg><b>&amp;", r"$\frac{a$ $title", "価格"]


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with require_module("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser):
    """Opens a report. It must load nothing else and raise nothing."""
    page, events = browser.new_page(), []
    page.on(
        "request",
        lambda r: r.is_navigation_request() or r.url.startswith("data:") or events.append(r.url),
    )
    page.on("console", lambda message: events.append(message.text))
    yield lambda path: page.goto(path.as_uri()) and page
    page.close()
    assert events == []


def report(folder, rows, *flags):
    data, html = write_lines(folder / "<i>day.jsonl", rows), folder / "report.html"
    done = streamsvm("replay", data, "--json", "--quiet", "--report", html, *flags)
    assert "Warning" not in done.stderr
    return html, summary_of(done)


def texts(page, title):
    return page.locator("figure", has_text=title).locator("svg text").all_text_contents()


def test_two_classes(show, tmp_path):
    html, summary = report(tmp_path, records(8000, flip_at=5000), "--state", tmp_path / "state")
    page = show(html)
    charts = page.locator("figure svg").all()
    assert len(charts) == 9
    assert all(chart.bounding_box()["height"] > 150 for chart in charts)
    assert page.locator("li b").first.inner_text() == f"{summary['accuracy']:.1%}"
    assert {"accuracy", "F1", "baseline", "drift"} <= set(texts(page, "Rolling accuracy"))
    assert {f"{n:,}" for row in summary["confusion"] for n in row} <= set(texts(page, "Confusion"))
    assert {"recall", "precision"} <= set(texts(page, "Precision and recall"))
    half = page.locator("tr", has=page.get_by_text("0.5", exact=True)).locator("td")
    assert half.all_inner_texts()[2:] == [f"{summary[n]:.1%}" for n in ("recall", "precision")]
    assert "error rose" in page.inner_text("main")
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390

    drawn = page.inner_html("main")
    stored = tmp_path / "stored.html"
    assert streamsvm("inspect", tmp_path / "state", "--report", stored).returncode == 0
    assert show(stored).inner_html("main") == drawn


def test_names_and_labels_stay_text(show, tmp_path):
    labels = ["<b>no</b>", "$yes$"]
    rows = (
        dict.fromkeys(NAMES, row["a"]) | {"label": labels[row["label"]]} for row in records(200)
    )
    page = show(report(tmp_path, rows, "--labels", ",".join(labels))[0])
    assert set(NAMES) <= set(texts(page, "Heaviest weights"))
    assert set(labels) <= set(texts(page, "Confusion"))
    assert all(name in page.locator("section").first.inner_text() for name in NAMES[1:])
    assert page.inner_text("h1") == "<i>day.jsonl"
    assert page.locator("img, script, i, main b").count() == 0


def test_many_classes(show, tmp_path):
    rows = (row | {"label": f"c{n % 40}", "a": n % 40} for n, row in enumerate(records(2000)))
    page = show(report(tmp_path, rows, "--multiclass")[0])
    assert "Macro F1" in page.inner_text("ul")
    assert "true (the 30 commonest of 40)" in texts(page, "Confusion")
    assert any(" → c" in text for text in texts(page, "Heaviest weights"))


@pytest.mark.parametrize(("count", "charts"), [(0, 0), (1, 9)])
def test_an_empty_run_and_a_single_sample(show, tmp_path, count, charts):
    page = show(report(tmp_path, records(count))[0])
    assert page.locator("svg").count() == charts
    assert page.get_by_text("Nothing has been learned yet").count() == 9 - charts


def test_size_does_not_grow_with_the_stream(tmp_path):
    rows = list(records(5000))
    short, long = (report(tmp_path, rows * copies)[0].stat().st_size for copies in (1, 32))
    assert long < 1.2 * short < 500_000
