// What the book adds to its theme. book.css gives each part its look.
(() => {
  const SCROLLING = "div.math, .pst-scrollable-table-container, .cell_output .output, pre";
  const PHONE = matchMedia("(max-width: 576px)");
  const [PHRASE, SENTENCE] = [40, 60]; // characters
  const MOST_PINNED = 0.55; // of the box's width, so that there is room for what scrolls

  function wrap(className, ...nodes) {
    const span = Object.assign(document.createElement("span"), { className });
    span.append(...nodes);
    return span;
  }

  // Say on which side a box has more to show, if it has any.
  function cue(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    if (hidden > 1) box.dataset.more = box.scrollLeft < hidden - 1 ? "right" : "left";
    else delete box.dataset.more;
  }

  // Keep a table's row names in view: its leading header cells, or else its first column.
  function pin(table, room) {
    const cells = [...table.rows].flatMap((row) => [...row.cells]);
    for (const cell of cells) cell.classList.remove("pinned", "last");
    const origin = table.getBoundingClientRect().left;
    const span = (cell) => ["left", "right"].map((side) => cell.getBoundingClientRect()[side] - origin);
    const row = table.querySelector("tbody > tr:not(:has([colspan]))");
    const names = [...(row?.cells ?? [])].filter(
      (cell, n) => (n === 0 || cell.matches("th:not(td ~ th)")) && span(cell)[1] <= room,
    );
    if (!names.length) return;
    const edge = span(names.at(-1))[1];
    for (const [cell, [left, right]] of cells.map((cell) => [cell, span(cell)])) {
      if (right > edge + 1) continue;
      cell.style.left = `${left}px`;
      cell.classList.add("pinned");
      cell.classList.toggle("last", right > edge - 1);
    }
    // A heading that runs across the table cannot stay in place, but its words can.
    for (const cell of table.querySelectorAll("tbody [colspan]:only-child:not(:has(.group))")) {
      cell.append(wrap("group", ...cell.childNodes));
    }
  }

  // A table of sentences that is too wide for a phone is set as a list, a row at a time.
  function stack(table, box) {
    table.classList.remove("stacked");
    const cells = [...table.querySelectorAll("td")];
    const longest = Math.max(0, ...cells.map((cell) => cell.innerText.length));
    // Among three columns a sentence may fit, but only at a word to a line.
    const hasMany = table.rows[0].cells.length > 2;
    const isCramped = hasMany && longest > SENTENCE;
    const isTooWide = longest > (hasMany ? PHRASE : SENTENCE) && box.scrollWidth > box.clientWidth + 1;
    const isPlain = table.tHead?.rows.length === 1 && !table.querySelector("[rowspan], [colspan]");
    if (!PHONE.matches || !isPlain || !(isCramped || isTooWide)) return;
    for (const cell of cells) cell.dataset.column = table.tHead.rows[0].cells[cell.cellIndex].innerText;
    table.classList.add("stacked");
  }

  function fit(box) {
    for (const table of box.querySelectorAll(":scope > table.table")) stack(table, box);
    cue(box);
    if (!box.dataset.more) return;
    box.tabIndex = 0; // so that the arrow keys can scroll it
    for (const table of box.querySelectorAll("table")) pin(table, MOST_PINNED * box.clientWidth);
  }

  // A printed sentence often ends in its result, so it wraps. Printed columns must stay aligned.
  function wrapPrintedSentences() {
    for (const output of document.querySelectorAll(".cell_output .output.stream pre")) {
      output.classList.toggle("sentences", !/\S {2,}\S/.test(output.textContent));
    }
  }

  // A box is measured again when it changes size, as when its fold opens or its math is set.
  function watchWideBoxes() {
    const observer = new ResizeObserver((changes) =>
      requestAnimationFrame(() => changes.forEach(({ target }) => fit(target))),
    );
    for (const box of document.querySelectorAll(`.bd-article :is(${SCROLLING})`)) {
      observer.observe(box);
      box.addEventListener("scroll", () => cue(box), { passive: true });
    }
  }

  // A line may break after a formula, which would leave its full stop alone on the next.
  function keepPunctuationWithMath() {
    for (const formula of document.querySelectorAll(".bd-article span.math")) {
      const after = formula.nextSibling;
      if (!(after instanceof Text) || !/^[.,;:?)]/.test(after.data)) continue;
      after.splitText(1).before(wrap("unbroken", formula, after));
    }
  }

  // Paper is white, and the dark theme's pale text would hardly show on it.
  function printInTheLightTheme() {
    const { dataset } = document.documentElement;
    let onScreen;
    addEventListener("beforeprint", () => {
      onScreen ??= dataset.theme;
      dataset.theme = "light";
    });
    addEventListener("afterprint", () => {
      dataset.theme = onScreen ?? dataset.theme;
      onScreen = undefined;
    });
  }

  addEventListener("DOMContentLoaded", () => {
    keepPunctuationWithMath();
    wrapPrintedSentences();
    watchWideBoxes();
    printInTheLightTheme();
    // A screen reader would say "Toggle hidden content" in place of each fold's own words.
    for (const summary of document.querySelectorAll("details.hide > summary")) {
      summary.removeAttribute("aria-label");
    }
  });
})();
