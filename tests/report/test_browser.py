import shutil

import pytest

from brisklda import LDA, Corpus

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a model's report offline. Any error, or any request but the page's own, fails."""
    contexts, faults, path = [], [], tmp_path / "report.html"

    def open_report(model, *args, width=1300, scripts=True, **options):
        model.report(path, *args, **options)
        viewport = {"width": width, "height": 800}
        contexts.append(
            browser.new_context(viewport=viewport, offline=True, java_script_enabled=scripts)
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda r: r.url == path.as_uri() or faults.append(r.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert faults == []


def texts_at(page, selector):
    return page.locator(selector).all_text_contents()


def test_a_reader_can_explore_the_topics(survey, show):
    texts, model = survey
    page = show(model, texts)
    assert texts_at(page, "#topics .row > b") == ["1", "2", "0"]

    assert sorted(texts_at(page, "#map .caption")) == ["apple", "train", "violin"]
    page.click("#map [data-topic='0']")
    assert texts_at(page, "#topic-title b") == ["Topic 0"]
    assert texts_at(page, "article p") == [texts[d] for d in model.top_documents(0, 4)]
    assert "Apple" in texts_at(page, "mark") and "Train" not in texts_at(page, "mark")
    page.click("#more")
    assert page.locator("article").count() == 10

    for step, weight in ("0", 0.0), ("10", 1.0):
        page.fill("#relevance", step)
        assert texts_at(page, "#words bdi") == model.top_words(7, "relevance", weight)[0]
    assert model.top_words(7, "relevance", 0.0)[0] != model.top_words(7, "relevance", 1.0)[0]

    assert texts_at(page, "#groups bdi")[0] == "north"
    page.select_option("#column", "year")
    page.click("summary")
    page.wait_for_selector("#heat td")
    assert page.locator("#groups circle").count() == 8 and page.locator("#heat td").count() == 24

    page.fill("#search", "CAFE")
    assert texts_at(page, "#topics .row > b") == ["2"]
    assert texts_at(page, "#topic-title b") == ["Topic 2"]
    page.fill("#search", "zebra")
    assert "No such word" in page.inner_text("#matches")
    page.click("text=all topics >> visible=true")
    page.click("#topics [data-topic='2']")
    page.reload()
    assert texts_at(page, "#topic-title b") == ["Topic 2"]


def test_the_overview_of_many_topics_scrolls_down_to_the_last(show):
    corpus = Corpus.from_tokens([[f"w{k}"] for k in range(100)], metadata={"half": ["a", "b"] * 50})
    page = show(LDA.from_assignments(corpus, range(100), n_topics=100))
    page.click("summary")
    for n_rows in 40, 80, 100:
        sync_api.expect(page.locator("#heat tbody tr")).to_have_count(n_rows)
        page.eval_on_selector("#heat", "box => box.scrollTop = box.scrollHeight")
    assert texts_at(page, "#heat button") == [f"{k} · w{k}" for k in range(100)]


def test_users_text_stays_text_and_a_phone_needs_no_sideways_scrolling(show):
    odd = "</script><!--<img src=x onerror=console.log(1)>$title&amp;" + "long" * 12
    words = [odd, "葱", "हिन्दी", "café", "cafe\u0301", "null", "nan", "__proto__"]
    corpus = Corpus.from_tokens([words] * 2, ids=[odd, 2], metadata={odd: [odd, "b"]})
    model = LDA(1, n_iter=20, seed_words={odd: ["葱"]}).fit(corpus)
    page = show(model, [f"{odd} 葱"] * 2, by=odd, title=odd, width=360)
    page.click("summary")
    assert page.title() == page.inner_text("h1") == odd
    assert sorted(texts_at(page, "#words bdi")) == sorted(words)
    for selector in "#topic-title", "article p", "article .clip", "option", "#groups bdi":
        assert odd in texts_at(page, selector)[0]
    assert page.locator("img").count() == 0 and page.locator("#trace circle").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    plain = show(model, title=odd, scripts=False)
    assert odd in plain.inner_text("noscript table") and plain.locator("img").count() == 0


def test_a_model_with_empty_topics_and_no_documents_has_a_page(show, tmp_path):
    from brisklda import load

    LDA(5, n_iter=0).fit([["tea"]]).save(tmp_path / "model", inference_only=True)
    page = show(load(tmp_path / "model"))
    page.click("#topics .row >> nth=4")
    assert "(empty)" in page.inner_text("#topic-title") and page.is_hidden("#documents-card")
