// The search page. tools/search_index.py writes window.bookIndex, which it reads.
(async () => {
  const AT_A_TIME = 15;
  const { script, pieces, places } = window.bookIndex;
  const input = document.querySelector(".bd-search-container input");
  const [status, list, more] = ["status", "passages", "more"].map((id) =>
    document.getElementById(`search-${id}`),
  );

  // A page opened from a disk may fetch nothing, so Pagefind gets a `fetch` of its own.
  async function startPagefind() {
    window.bookIndex.fetch = async (address) => {
      const piece = pieces[String(address).split("?")[0].split("/").pop()];
      return new Response(Uint8Array.from(atob(piece), (character) => character.charCodeAt(0)));
    };
    const source = `const { fetch } = window.bookIndex;\n${script}`;
    const pagefind = await import(`data:text/javascript,${encodeURIComponent(source)}`);
    await pagefind.options({ basePath: "/", noWorker: true, excerptLength: 36 });
    return pagefind;
  }

  // Pagefind shortens an unknown word until it matches, so that "zebra" would find the symbol z.
  async function resembles(query, result) {
    const { content, meta } = await result.data();
    const text = `${meta.title} ${content}`.toLowerCase();
    return (query.toLowerCase().match(/[a-z]+/g) ?? []).every((word) => text.includes(word.slice(0, 3)));
  }

  // Passages that have the words side by side come before those that have them scattered.
  async function find(pagefind, query) {
    const { results } = await pagefind.search(query);
    if (!results.length || !(await resembles(query, results[0]))) return [];
    if (!/^[^"]+\s[^"]+$/.test(query)) return results;
    const phrase = new Set((await pagefind.search(`"${query}"`)).results.map(({ id }) => id));
    return results.sort((a, b) => phrase.has(b.id) - phrase.has(a.id));
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  // Only the excerpt's text and its marks reach the page.
  function snippet({ excerpt, content }) {
    const { body } = new DOMParser().parseFromString(excerpt, "text/html");
    const parts = [...body.childNodes].map(({ nodeName, textContent }) =>
      nodeName === "MARK" ? element("mark", {}, textContent) : textContent,
    );
    const text = body.textContent.trim();
    const [before, after] = [content.startsWith(text), content.endsWith(text)];
    return element("p", {}, before ? "" : "… ", ...parts, after ? "" : " …");
  }

  function entry(result) {
    const { address, title, page } = places[result.url.match(/\d+/)[0]];
    const where = element("small", {}, page === title ? "" : page);
    return element("li", {}, where, element("a", { href: address }, title), snippet(result));
  }

  const started = startPagefind();
  let latest;
  async function show(count) {
    const [query, request] = [input.value.trim(), (latest = {})];
    const results = query ? await find(await started, query) : [];
    const shown = await Promise.all(results.slice(0, count).map((result) => result.data()));
    if (request !== latest) return; // the reader has typed on
    list.replaceChildren(...shown.map(entry));
    const total = results.length === 1 ? "1 passage" : `${results.length || "No"} passages`;
    status.textContent = query && `${total} for “${query}”.`;
    more.hidden = results.length <= count;
  }

  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: input.value })}`);
    show(AT_A_TIME);
  });
  more.addEventListener("click", () => show(list.children.length + AT_A_TIME));
  input.focus();
  await show(AT_A_TIME);
})();
