mount("preference", (part, { axes, titles, points, shown, brief }) => {
  const [LEFT, TOP, SIDE] = [42, 6, 312];
  const REACH = 30; // how near to a handle a finger must land
  part("preference").classList.toggle("brief", brief);
  const ends = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  });
  const span = 1.1 * Math.max(...ends.map(([low, high]) => high - low));
  const [left, bottom] = ends.map(([low, high]) => (low + high - span) / 2);
  const scale = SIDE / span;
  const across = (x) => LEFT + (x - left) * scale;
  const up = (y) => TOP + SIDE - (y - bottom) * scale;

  const digits = 2 - Math.floor(Math.log10(span));
  const fixed = (value) => value.toFixed(Math.max(digits, 0));
  const centre = (axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  const [LONG, SHORT] = [span / 3.5, span / 14];
  const sliders = {
    x: [left, left + span, centre(0)],
    y: [bottom, bottom + span, centre(1)],
    first: [span / 50, span / 2, LONG],
    second: [span / 50, span / 2, SHORT],
  };
  function startAgain() {
    for (const [id, numbers] of Object.entries(sliders)) {
      const [min, max, value] = numbers.map(fixed);
      Object.assign(part(id), { min, max, step: `1e${-digits}`, value });
    }
    part("angle").value = 45;
  }
  const state = () => ["x", "y", "first", "second", "angle"].map((id) => Number(part(id).value));

  const nearestFirst = (distances) =>
    [...distances.keys()].sort((a, b) => distances[a] - distances[b]);

  const dots = points.map(([x, y], n) =>
    svg("circle", { cx: across(x), cy: up(y), r: 3.2 }, svg("title", {}, titles[n])),
  );
  // The item that lies furthest in each of three directions is named, to give the plane a meaning.
  const furthest = ([right, top]) => nearestFirst(points.map(([x, y]) => -right * x - top * y))[0];
  const landmarks = [...new Set([[1, 0], [0, 1], [-1, -1]].map(furthest))].map((n) => {
    const [x, y] = [across(points[n][0]), up(points[n][1])];
    const name = titles[n].replace(/(, The)? \(.*/, "").replace(/^(.{22}).{2,}/u, "$1…");
    const [side, shift] = x > LEFT + SIDE / 2 ? ["end", 4] : ["start", -4];
    const place = { x: x + shift, y: y > TOP + SIDE - 20 ? y - 7 : y + 16, style: `text-anchor: ${side}` };
    return svg("text", { class: "landmark", ...place }, name);
  });
  const contours = svg("g");
  const handles = [10, 7, 7].map((r) => svg("g", { class: "handle" }, svg("circle", { r })));
  const middle = TOP + SIDE / 2;
  part("plane").append(
    svg("rect", { class: "rule", x: LEFT, y: TOP, width: SIDE, height: SIDE }),
    ...ticks(left, left + span, 7).map((x) => svg("text", { x: across(x), y: 333 }, x)),
    ...ticks(bottom, bottom + span, 7).map((y) => svg("text", { x: 29, y: up(y) + 4 }, y)),
    svg("text", { x: LEFT + SIDE / 2, y: 353 }, axes[0]),
    svg("text", { transform: `translate(12 ${middle}) rotate(-90)` }, axes[1]),
    // An inner svg clips what it holds.
    svg("svg", { x: LEFT, y: TOP, width: SIDE, height: SIDE, viewBox: [LEFT, TOP, SIDE, SIDE] },
      contours, ...dots, ...landmarks, handles[2], handles[1], handles[0]),
  );

  function draw() {
    const [x, y, first, second, angle] = state();
    const [cos, sin] = [Math.cos, Math.sin].map((f) => f((angle * Math.PI) / 180));
    const offsets = points.map((point) => [point[0] - x, point[1] - y]);
    // The squared Mahalanobis distance of Eq. 5, along the covariance's two eigenvectors.
    const distances = offsets.map(
      ([a, b]) => ((a * cos + b * sin) / first) ** 2 + ((b * cos - a * sin) / second) ** 2,
    );
    const best = nearestFirst(distances).slice(0, shown);
    const plain = nearestFirst(offsets.map(([a, b]) => a * a + b * b));

    for (const id in sliders) part(`${id}-value`).value = fixed(Number(part(id).value));
    part("angle-value").value = `${angle}°`;
    const transform = `translate(${across(x)} ${up(y)}) rotate(${-angle})`;
    contours.replaceChildren(
      ...[scale, 2 * scale].map((r) => svg("ellipse", { rx: r * first, ry: r * second, transform })),
    );
    [[0, 0], [first * cos, first * sin], [-second * sin, second * cos]].forEach(([a, b], n) => {
      handles[n].setAttribute("transform", `translate(${across(x + a)} ${up(y + b)})`);
    });
    dots.forEach((dot, n) => {
      dot.setAttribute("class", best.includes(n) ? "item top" : "item");
      dot.setAttribute("r", best.includes(n) ? 4.6 : 3.2);
    });
    const number = (text) => html("td", { class: "number" }, text);
    const detail = (text) => html("td", { class: "number detail" }, text);
    part("ranking").replaceChildren(
      ...best.map((n, place) =>
        html("tr", {}, number(place + 1), html("td", { title: titles[n] }, titles[n]),
          detail(`${(100 * Math.exp(-distances[n] / 2)).toFixed(0)}%`), detail(plain.indexOf(n) + 1)),
      ),
    );
    const shared = best.filter((n) => plain.indexOf(n) < shown).length;
    part("summary").textContent = `A point would pick ${shared} of these ${best.length}.`;
  }

  // The first handle moves the mean. Each of the others sets one spread, and the angle.
  const plane = part("plane");
  const onPlane = ({ clientX, clientY }) =>
    new DOMPoint(clientX, clientY).matrixTransform(plane.getScreenCTM().inverse());
  function moveHandle(n, event) {
    const [at, [x, y]] = [onPlane(event), state()];
    const [a, b] = [(at.x - across(x)) / scale, (up(y) - at.y) / scale];
    if (n === 0) {
      [part("x").value, part("y").value] = [x + a, y + b];
    } else {
      part(n === 1 ? "first" : "second").value = Math.hypot(a, b);
      part("angle").value = (Math.atan(n === 1 ? b / a : -a / b) * 180) / Math.PI;
    }
    draw();
  }
  function handleNear({ clientX, clientY }) {
    const distances = handles.map((handle) => {
      const { x, y, width, height } = handle.getBoundingClientRect();
      return Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY);
    });
    return nearestFirst(distances).find((n) => distances[n] <= REACH);
  }

  // A finger near a handle drags it. Anywhere else it scrolls the page, and a tap moves the mean.
  let held;
  const keepStill = (event) => handleNear(event.touches[0]) === undefined || event.preventDefault();
  plane.addEventListener("touchstart", keepStill, { passive: false });
  plane.onpointerdown = (event) => {
    held = handleNear(event);
    if (held !== undefined) plane.setPointerCapture(event.pointerId);
  };
  plane.onpointermove = (event) => {
    if (held !== undefined && plane.hasPointerCapture(event.pointerId)) moveHandle(held, event);
  };
  plane.onclick = (event) => {
    if (held === undefined) moveHandle(0, event);
  };

  const shapes = {
    Round: { first: span / 8, second: span / 8 },
    "Both or neither": { first: LONG, second: SHORT, angle: 45 },
    "One or the other": { first: LONG, second: SHORT, angle: -45 },
  };
  for (const [name, values] of Object.entries(shapes)) {
    const button = part("shapes").appendChild(html("button", { type: "button" }, name));
    button.onclick = () => {
      for (const id in values) part(id).value = values[id];
      draw();
    };
  }
  part("again").onclick = () => {
    startAgain();
    draw();
  };
  startAgain();
  return draw;
});
