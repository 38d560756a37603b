"""Open a deck in Chromium, from disk and offline, and list what is wrong with it."""

from contextlib import contextmanager

from tests.book.browser_checks import UNTYPESET, WITHOUT_ALT

SCREEN = {"width": 1280, "height": 720}
# Pixels on that screen: a fortieth of its height, which is 4 cm on a screen 1.6 m high.
SMALLEST_TYPE = 18

# Shows each slide in turn, and each reason of a quiz. A sheet has a fixed size, so whatever does
# not fit would scroll. A picture states its smallest type in its own pixels, or 0 if it cannot.
MEASURE = """() => Reveal.getSlides().map((slide, n) => {
  Reveal.slide(n);
  const sheet = slide.querySelector(".sheet"), box = sheet.getBoundingClientRect();
  const over = [
    sheet.scrollHeight - sheet.clientHeight, sheet.scrollWidth - sheet.clientWidth,
    -box.top, -box.left, box.bottom - innerHeight, box.right - innerWidth,
  ];
  const options = [...sheet.querySelectorAll(".option")];
  for (const option of options) {
    option.open = true;
    const end = options.at(-1).querySelector("summary").getBoundingClientRect().bottom;
    over.push(end - option.lastElementChild.getBoundingClientRect().top);
  }

  const sizes = [...sheet.querySelectorAll(".picture")].map((picture) => {
    const image = picture.querySelector("img");
    const box = image.getBoundingClientRect();
    const scale = Math.min(box.width / image.naturalWidth, box.height / image.naturalHeight);
    return picture.dataset.type * scale;
  });
  const roots = [sheet, ...[...sheet.querySelectorAll("*")].flatMap((e) => e.shadowRoot ?? [])];
  for (const element of roots.flatMap((root) => [...root.querySelectorAll(":not(sub, sup)")])) {
    const hasText = [...element.childNodes].some((c) => c.nodeType === 3 && c.data.trim());
    if (!hasText || !element.checkVisibility()) continue;
    const scale = element.getScreenCTM?.().a ?? Reveal.getScale();
    sizes.push(parseFloat(getComputedStyle(element).fontSize) * Math.abs(scale));
  }
  for (const host of sheet.querySelectorAll('[data-figure="slider"]')) {
    const [input, caption] = host.shadowRoot.querySelectorAll("input, .note");
    for (let value = 0; value <= input.max; value++) {
      input.value = value;
      input.dispatchEvent(new Event("input", { bubbles: true }));
      over.push(caption.scrollHeight - caption.clientHeight - 4);
    }
  }
  return { over: Math.max(...over), type: Math.min(99, ...sizes) };
})"""


@contextmanager
def opened(browser, deck):
    """Yields the deck's page, and what went wrong while it was open, by kind."""
    assert deck.exists(), f"There is no deck {deck.stem}; run `make book`."
    faults = {"outside request": [], "missing file": [], "script error": []}

    def failed(request):
        kind = "missing file" if request.url.startswith("file:") else "outside request"
        faults[kind].append(request.url)

    with browser.new_context(viewport=SCREEN, offline=True) as context:
        page = context.new_page()
        page.on("requestfailed", failed)
        page.on("pageerror", lambda error: faults["script error"].append(error.message))
        page.goto(deck.as_uri())
        page.wait_for_function("Reveal.isReady()")
        page.evaluate(
            """async () => {
              await MathJax.startup.promise;
              await Promise.all([...document.fonts].map((font) => font.load()));
            }"""
        )
        yield page, faults


def find_problems(browser, deck):
    with opened(browser, deck) as (page, faults):
        slides = list(enumerate(page.evaluate(MEASURE), 1))
        problems = faults | {
            "overflow": [f"slide {n}, by {s['over']:.0f} px" for n, s in slides if s["over"] > 1],
            "small type": [
                f"slide {n}, {s['type']:.1f} px" for n, s in slides if s["type"] < SMALLEST_TYPE
            ],
            "untypeset math": page.evaluate(UNTYPESET)
            + page.eval_on_selector_all(
                "[data-mjx-error]", "(all) => all.map((e) => e.dataset.mjxError)"
            ),
            "no alt text": page.eval_on_selector_all("img", WITHOUT_ALT),
        }
    return {kind: found for kind, found in problems.items() if found}
