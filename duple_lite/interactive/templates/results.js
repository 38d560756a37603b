mount("results", (part, { data, metrics, names, colours, cells }) => {
  const AGAINST = {
    sampled: "100 random items",
    sampled_popular: "100 popular items",
    full: "every item",
  };
  // Offer these values, and keep the choice if it is still among them.
  function offer(id, values, label = (value) => value) {
    const chosen = part(id).value;
    part(id).replaceChildren(...values.map((value) => new Option(label(value), value)));
    if (values.includes(chosen)) part(id).value = chosen;
  }
  const isStandIn = (name) => data.find((set) => set.name === name).standIn;
  const title = (name) => (isStandIn(name) ? `${name} (stand-in)` : name);
  const isRecorded = (name) => cells.some((cell) => cell.data === name && cell.runs);
  const recipes = new Set(cells.map((cell) => cell.recipe));
  recipes.delete("reference");
  offer("data", data.map((set) => set.name), (n) => title(n) + (isRecorded(n) ? "" : ": not run"));
  offer("recipe", [...recipes]);
  offer("protocol", Object.keys(metrics), (protocol) => AGAINST[protocol]);

  function row({ model, recipe, runs, mean, half }, at, marks) {
    const line = (kind, x1, x2, y1, y2) => svg("line", { class: kind, x1: at(x1), x2: at(x2), y1, y2 });
    const picture = svg("svg", { "aria-hidden": true },
      ...marks.map((mark) => line("rule", mark, mark, 0, 26)),
      line("mark", mean - half, mean + half, 13, 13),
      svg("circle", { class: "mark", cx: at(mean), cy: 13, r: 5, fill: colours[model] }));
    const figure = mean.toFixed(1) + (half === null ? "" : ` ± ${half.toFixed(1)}`);
    return html("tr", {},
      html("th", { scope: "row" }, html("span", {}, names[model]),
        recipe === "reference" ? html("small", {}, "reference") : ""),
      html("td", {}, picture),
      html("td", { class: "number" }, html("span", {}, figure),
        html("small", {}, runs === 1 ? "1 seed" : `${runs} seeds`)));
  }

  let offered;
  return () => {
    const [name, recipe, protocol] = ["data", "recipe", "protocol"].map((id) => part(id).value);
    if (offered !== protocol) offer("metric", metrics[protocol], (metric) => metric.toUpperCase());
    offered = protocol;
    const metric = part("metric").value;
    const chosen = cells.filter((c) => c.data === name && [recipe, "reference"].includes(c.recipe));
    const found = chosen
      .filter((cell) => cell.runs)
      .map((cell) => {
        const [mean, half] = cell.values[`${protocol} ${metric}`];
        return { ...cell, mean, half };
      })
      .sort((a, b) => b.mean - a.mean);

    // An interval from two seeds can run past what a percentage can be; the axis does not.
    const low = Math.max(0, Math.min(...found.map(({ mean, half }) => mean - half - 0.1)));
    const high = Math.min(100, Math.max(...found.map(({ mean, half }) => mean + half + 0.1)));
    const at = (value) => `${100 * Math.min(1, Math.max(0, (value - low) / (high - low)))}%`;
    const marks = found.length ? ticks(low, high, 5) : [];
    part("axis").replaceChildren(...marks.map((mark) => svg("text", { x: at(mark), y: 20 }, mark)));
    part("rows").replaceChildren(...found.map((cell) => row(cell, at, marks)));

    const missing = chosen.filter((cell) => !cell.runs).map((cell) => names[cell.model]);
    part("heading").textContent = `Test ${metric.toUpperCase()} (%) on ${title(name)}`;
    part("missing").textContent = missing.length ? `Not run: ${missing.join(", ")}.` : "";
    part("stand-in").textContent = isStandIn(name)
      ? "A stand-in resembles a data set of the paper's, but its figures cannot be compared with the paper's."
      : "";
  };
});
