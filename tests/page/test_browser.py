"""Pages in a real browser, from files. Any error, warning or request fails the test."""

import pytest

from rulekit import Beliefs
from rulekit.report.page.writing import html_report
from tests.page import ledgers
from tests.page.chromium import chromium, find_chromium
from tests.page.ledgers import BIG, MARKUP, SPELT_OUT

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = [
    pytest.mark.browser,
    pytest.mark.skipif(not find_chromium(), reason="there is no chromium on PATH"),
]

LEDGERS = {
    "empty": Beliefs,
    "hostile": ledgers.hostile,
    "corrected": ledgers.corrected,
    "by chance": ledgers.by_chance,
    "guarded": lambda: ledgers.guarded("l"),
    "crowded": ledgers.crowded,
}

# Follows links to some views of each kind, with all folds open, and returns what is broken.
CRAWL = """async () => {
  const [found, faults] = [new Set(["#/"]), []];
  for (const href of found) {
    await new Promise((arrived) => {
      addEventListener("hashchange", arrived, { once: true });
      location.hash = href;
    });
    for (const fold of document.querySelectorAll("details")) fold.open = true;
    const text = document.querySelector("main").innerText;
    const slip = text.match(/Not here|\\b(undefined|null|NaN|false)\\b|\\[object/);
    if (slip) faults.push(`${href} says ${slip[0]}`);
    if (document.documentElement.scrollWidth > innerWidth) faults.push(`${href} is too wide`);
    if (document.querySelector("img, main script")) faults.push(`${href} has markup`);
    for (const { hash } of document.links) {
      const alike = [...found].filter((other) => other.split("/")[1] === hash.split("/")[1]);
      if (alike.length < 15) found.add(hash);
    }
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def faults():
    found = []
    yield found
    assert found == []


@pytest.fixture
def visit(browser, faults, tmp_path):
    pages = []

    def visit(ledger, at="", *, width=1200, scheme="light", **options):
        (file := tmp_path / "report.html").write_text(html_report(ledger, **options), "utf-8")
        page = browser.new_page(viewport={"width": width, "height": 700}, color_scheme=scheme)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda it: it.url == file.as_uri() or faults.append(it.url))
        page.goto(file.as_uri() + at)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()


def title(page):
    return expect(page.get_by_role("heading", level=1))


def tab_to(page, text):
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.innerText") == text:
            return
    raise AssertionError(f"Tab does not reach {text}")


@pytest.mark.parametrize("kind", LEDGERS)
def test_every_view_is_whole_on_a_narrow_screen(visit, kind):
    assert visit(LEDGERS[kind](), width=360).evaluate(CRAWL) == []


@pytest.mark.parametrize(("room", "width"), [(None, 360), (None, 700), (12, 1200), (0, 1200)])
def test_every_view_of_the_demo_is_whole(visit, demo_ledger, room, width):
    assert visit(demo_ledger, width=width, transitions=room).evaluate(CRAWL) == []


def test_the_summary_leads_and_the_drift_lies_over_the_dip(visit, demo_ledger):
    page = visit(demo_ledger)
    title(page).to_have_text("3 of 5 rules are committed")
    expect(page.locator(".findings")).to_contain_text("toggle_makes_open_2 took over")
    band = page.locator(".overlay .band").bounding_box()
    loss = page.get_by_title("Episode 21: 0 of 1").bounding_box()
    assert band["x"] < loss["x"] < band["x"] + band["width"]


def test_from_the_overview_to_a_counterexample_and_back_by_keyboard(visit, demo_ledger):
    page = visit(demo_ledger)
    tab_to(page, "toggle_makes_open")
    expect(page.locator(":focus")).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    title(page).to_have_text("toggle_makes_open")
    expect(page.locator("ins")).to_contain_text("unless color(Door, red)")

    link = page.get_by_role("table", name="Counterexamples").get_by_role("link").first
    link.focus()
    scroll = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    cells = page.locator(".spotlight tbody tr").first.get_by_role("cell")
    expect(cells).to_have_text(["open(door_21)", "not open(door_21)", "✕ wrong"])

    page.go_back()
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == scroll > 0


def test_stepping_crosses_episodes_and_keeps_the_focus(visit, demo_ledger):
    page = visit(demo_ledger, "#/step/0")
    tab_to(page, "Next →")
    for step in (1, 2):
        page.keyboard.press("Enter")
        title(page).to_have_text(f"Episode test-0-1, step {step}")
    page.keyboard.press("ArrowLeft")
    title(page).to_have_text("Episode test-0-1, step 1")
    page.locator(".steps a").last.click()
    page.get_by_role("link", name="Next episode").click()
    title(page).to_have_text("Episode test-0-2, step 0")


def test_a_search_narrows_the_table_and_survives_a_reload(visit, demo_ledger):
    page = visit(demo_ledger)
    names = page.locator(".rules td:first-child > a")
    page.get_by_role("searchbox").fill("TOGGLE")
    expect(names).to_have_count(2)
    page.get_by_role("radio", name="Retired").check()
    page.reload()
    expect(names).to_have_text(["toggle_makes_open"])


def test_hundreds_of_rules_come_a_few_at_a_time(visit):
    page = visit(ledgers.crowded(), transitions=50)
    expect(page.locator(".lane")).to_have_count(12)
    page.get_by_role("button", name="Show all 300 rules").click()
    expect(page.locator(".lane")).to_have_count(300)
    page.get_by_role("button", name="Show 50 more of 250").click()
    expect(page.locator(":focus")).to_have_text("r50")
    page.get_by_role("link", name="What is left out").click()
    cells = page.locator("tbody tr", has_text="Transitions").get_by_role("cell")
    expect(cells).to_have_text(["Transitions", "601", "50", "551"])


def test_corrections_say_who_and_why(visit):
    page = visit(ledgers.corrected())
    edits = page.get_by_role("table", name="Edits by people")
    expect(edits).to_contain_text("Bob withdrew rings: there are no bells")
    edits.get_by_role("link", name="episode e6").click()
    expect(page.locator(".banner")).to_contain_text("Struck by Ann: the sensor was off")


def test_a_step_has_the_models_estimate_and_the_veto(visit, model_ledger):
    page = visit(model_ledger, "#/step/1")
    expect(page.locator(".remarks")).to_contain_text("holding(egg_1)")
    expect(page.locator("li", has_text="veto heat")).to_contain_text("by held")


def test_a_guards_last_veto_can_be_stepped_to(visit):
    page = visit(ledgers.guarded("l"), "#/step/0")
    page.keyboard.press("ArrowRight")
    title(page).to_have_text("Episode monday, after its steps")
    expect(page.locator(".step")).to_contain_text("veto by policy small")


def test_users_text_is_shown_as_it_was_written(visit):
    page = visit(ledgers.hostile(), "#/episodes", title=MARKUP)
    names = [MARKUP + SPELT_OUT, "__proto__", str(BIG), "logged"]
    expect(page.locator("td:first-child")).to_have_text(names)
    assert page.title() == f"Episodes · {MARKUP}"


@pytest.mark.parametrize(
    "at", ["#/rule/__proto__", "#/constructor", "#/step/999", "#/step", "#/ending/0", "#/rule/%"]
)
def test_a_bad_address_is_explained(visit, at):
    title(visit(ledgers.corrected(), at)).to_have_text("Not here")


def test_the_policy_lets_no_text_become_markup(visit, faults):
    page = visit(Beliefs())
    attempt = (
        "() => { try { document.body.innerHTML = '<b>' } catch (error) { return error.name } }"
    )
    assert page.evaluate(attempt) == "TypeError"
    assert "TrustedHTML" in faults.pop()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_contrast(visit, scheme):
    page = visit(Beliefs(), scheme=scheme)

    def luminance(name):
        colour = page.evaluate(f"getComputedStyle(document.body).getPropertyValue('--{name}')")
        red, green, blue = (((c / 255 + 0.055) / 1.055) ** 2.4 for c in bytes.fromhex(colour[1:]))
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    tones = ("good", "bad", "warn", "edit")
    pairs = [(tone, f"{tone}-wash") for tone in tones]
    pairs += [(a, b) for a in ("ink", "muted", "link", *tones) for b in ("paper", "panel")]
    assert (luminance("paper") > luminance("ink")) == (scheme == "light")
    assert [pair for pair in pairs if 1 / 4.5 < luminance(pair[0]) / luminance(pair[1]) < 4.5] == []
