"""Open a page of a site in a browser and list what is wrong with it."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urldefrag

from tools.browser import wait_for_math
from tools.clipping import PHONE, find_clipping

HARMLESS = "THEBE_JS_URL"  # Jupyter Book declares this twice.

UNTYPESET = r"""() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const problems = [
    ...all("mjx-merror").map((e) => e.dataset.mjxError),
    ...all(".math").filter((e) => !e.querySelector("mjx-container")).map((e) => e.textContent),
  ];
  // Math that Markdown did not recognise never gets the class "math".
  const prose = (document.querySelector("article") ?? document.body).cloneNode(true);
  prose.querySelectorAll("pre, code, script, style, .math").forEach((e) => e.remove());
  return problems.concat(prose.textContent.match(/\$\$.*|\$[^\s$]*[\\_^].*/g) ?? []);
}"""

# Sphinx gives an image without alt text its own address as one.
WITHOUT_ALT = r"""(images) => images
  .filter((i) => !i.alt.trim() || /\.(png|svg|jpe?g|gif|webp)$/i.test(i.alt))
  .map((i) => i.src)"""

UNLABELLED = """(pictures) => pictures
  .filter((p) => !p.closest("[aria-hidden=true], [role=img][aria-label], button, mjx-container"))
  .map((p) => p.outerHTML.slice(0, 80))"""

IDS = """(html) =>
  [...new DOMParser().parseFromString(html, "text/html").querySelectorAll("[id]")].map((e) => e.id)
"""

# Every page links to every other, so each address is fetched once and parsed once.
_responses, _ids = {}, {}


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def serve(folder):
    """Serve a folder on loopback; yields its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
            _responses.clear()  # the next server may get the same port
            _ids.clear()


@contextmanager
def visit(browser, site, path, theme="light", **options):
    """A page with its math typeset, and the faults that arise while it is open, by kind."""
    faults = {"outside request": [], "missing file": [], "script error": []}

    def refuse(route):
        faults["outside request"].append(route.request.url)
        route.abort()

    def answered(response):
        if response.status >= 400:
            faults["missing file"].append(response.url)

    def raised(error):
        if HARMLESS not in error.message:
            faults["script error"].append(error.message)

    with browser.new_context(**{"viewport": PHONE, **options}) as context:
        context.route(lambda url: not url.startswith(site), refuse)
        if theme != "light":  # as the theme's own button stores it
            context.add_init_script(f"localStorage.mode = localStorage.theme = '{theme}'")
        page = context.new_page()
        page.on("response", answered)
        page.on("pageerror", raised)
        page.goto(site + path)
        wait_for_math(page)
        yield page, faults


def find_problems(browser, site, path):
    """A page's problems by kind, with every fold open. All but tables are judged on a phone."""
    with visit(browser, site, path) as (page, faults):
        page.eval_on_selector_all("details", "(folds) => folds.forEach((f) => (f.open = true))")
        page.eval_on_selector_all("img", "(all) => Promise.allSettled(all.map((i) => i.decode()))")
        wait_for_math(page)

        width = page.evaluate("document.documentElement.scrollWidth")
        links = page.eval_on_selector_all("a[href]", "(links) => links.map((a) => a.href)")
        problems = faults | {
            "untypeset math": page.evaluate(UNTYPESET),
            "broken link": sorted({link for link in links if _is_broken(page, site, link)}),
            "broken image": page.eval_on_selector_all(
                "img", "(images) => images.filter((i) => !i.naturalWidth).map((i) => i.src)"
            ),
            "no alt text": page.eval_on_selector_all("img", WITHOUT_ALT)
            + page.eval_on_selector_all(".cell_output :is(svg, canvas)", UNLABELLED),
            "sideways scroll": [f"{width} px"] if width > PHONE["width"] else [],
            "mail link": [link for link in links if link.startswith("mailto:")],
        }
        problems |= find_clipping(page)
    return {kind: found for kind, found in problems.items() if found}


def _is_broken(page, site, link):
    """Links to other sites are not followed. One to the builder's disk works for nobody else."""
    if not link.startswith(site):
        return link.startswith("file:")
    url, anchor = urldefrag(link)
    if url not in _responses:
        response = page.request.get(url)
        _responses[url] = response.body().decode(errors="replace") if response.ok else None
    if _responses[url] is None:
        return True
    if anchor and url not in _ids:
        _ids[url] = set(page.evaluate(IDS, _responses[url]))
    return bool(anchor) and unquote(anchor) not in _ids[url]
