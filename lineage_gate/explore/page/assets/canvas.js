// Draws a scene: lanes, cards as HTML so that they take focus, and wires as SVG beneath them.

const STATUS_WORDS = { pass: "Tests pass", warn: "A test warns", fail: "A test fails" };
const ROOT_CAUSES = new Set(DATA.checks.filter((check) => check.root).map((check) => spotAt(check.at)));

/** The button of each drawn spot. @type {Map<Spot, HTMLButtonElement>} */
const buttons = new Map();
/** @type {Map<Wire, SVGPathElement>} */
const paths = new Map();

/** @param {Scene} scene @param {Layout} layout */
function draw(scene, layout) {
  buttons.clear();
  paths.clear();
  const drawing = byId("drawing", HTMLElement);
  drawing.style.width = `${layout.width}px`;
  drawing.style.height = `${layout.height}px`;
  drawing.classList.toggle("tracing", scene.trace !== null);
  byId("lanes", HTMLElement).replaceChildren(...LANES.map((_, lane) => drawLane(lane, scene, layout)));
  const inReadingOrder = scene.cards.toSorted((a, b) => a.rank - b.rank || a.y - b.y);
  byId("cards", HTMLElement).replaceChildren(...inReadingOrder.map((card) => drawCard(card, scene.trace)));
  const litLast = scene.wires.toSorted((a, b) => Number(a.lit) - Number(b.lit));
  byId("wires", SVGSVGElement).replaceChildren(...litLast.map((wire) => drawWire(wire, layout)));
  // The canvas is one stop for the Tab key, and the arrow keys move within it.
  const stop = shownButton(state.selected) ?? buttons.values().next().value;
  if (stop) stop.tabIndex = 0;
}

/** The spot's button, or its table's when its row is not shown. @param {Spot | null} spot */
function shownButton(spot) {
  return spot ? (buttons.get(spot) ?? buttons.get(spot.table.whole)) : undefined;
}

/** @param {number} lane @param {Scene} scene @param {Layout} layout */
function drawLane(lane, { cards }, { laneWidths }) {
  const isEmpty = !cards.some((card) => card.table.lane === lane);
  const element = make(
    "div",
    `lane lane-${lane}${isEmpty ? " empty" : ""}`,
    make("h2", "", make("span", "", LANES[lane])),
  );
  element.style.width = `${laneWidths[lane]}px`;
  return element;
}

/** @param {Card} card @param {Trace | null} trace */
function drawCard({ table, title, head: headHeight, rows, entities, footer, x, y, width, height }, trace) {
  const { data } = table;
  const name = make(
    "span",
    "names",
    ...title.map((line) => make("span", "name", line)),
    make("span", "detail", detailOf(table)),
  );
  const isMarkedBelow = rows.some(({ column }) => column?.status === data.status);
  const dot =
    !isMarkedBelow &&
    statusDot(
      data.status,
      [table.whole, ...table.columns].some((one) => ROOT_CAUSES.has(one)),
    );
  const head = spotButton(table.whole, "head", trace, tileOf(table), name, dot);
  head.title += ` · ${detailOf(table)}`;
  head.style.height = `${headHeight}px`;
  const lines = rows.map((spot) => {
    const label = make("span", "name", rowName(spot.column));
    return spotButton(spot, "row", trace, label, statusDot(spot.column?.status, ROOT_CAUSES.has(spot)), glyphOf(spot));
  });
  for (const cube of entities) {
    const words = [
      make("span", "name", cube.data.name),
      make("span", "detail", cube.data.biKind?.split(" ").at(-1) ?? "entity"),
    ];
    const line = button("row entity lane-2", () => select(cube.whole), icon("cube"), ...words);
    line.classList.toggle("lit", isTraced(trace, cube.whole));
    line.title = cube.data.name;
    line.tabIndex = -1;
    lines.push(line);
  }
  if (footer) {
    const line = button("row more", () => toggleColumns(table), make("span", "name", footer.words));
    line.classList.toggle("traced", footer.lit);
    line.title = footer.words;
    line.tabIndex = -1;
    lines.push(line);
  }
  const badge = data.change && data.change !== "affected" && make("span", "badge", data.change);
  const element = make(
    "div",
    `card lane-${table.lane}`,
    head,
    lines.length > 0 && make("div", "rows", ...lines),
    badge,
  );
  element.dataset.node = data.id;
  if (data.change) element.dataset.change = data.change;
  element.classList.toggle("dim", trace !== null && !trace.tables.has(table));
  element.classList.toggle("whole", trace?.wholes.has(table) ?? false);
  element.classList.toggle("chosen", state.selected?.table === table);
  element.classList.toggle("unsure", Boolean(data.analysis));
  Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  return element;
}

/** @param {Table} table */
function detailOf({ data, whole, columns }) {
  const kind = kindOf(whole);
  // Nearly every large view has some field that is not understood, and its card shows that by its border.
  if (data.biKind && data.analysis !== "opaque") return kind;
  if (data.analysis) return `${data.analysis === "opaque" ? "not" : "partly"} analysed`;
  if (data.kind === "cube") {
    const measures = columns.filter(({ column }) => column?.role === "measure").length;
    return measures ? counted(measures, "measure") : counted(columns.length, "dimension");
  }
  if (data.kind === "model") return data.path?.split("/").at(-2) ?? kind;
  const more = data.kind === "exposure" && (data.about.owner ?? data.about.last_used);
  return more ? `${kind} · ${more}` : kind;
}

/** @param {Spot} spot @param {string} classes @param {Trace | null} trace @param {...Child} children */
function spotButton(spot, classes, trace, ...children) {
  const element = titled(
    button(classes, () => select(spot), ...children),
    labelOf(spot),
  );
  element.dataset.ref = referenceOf(spot);
  if (spot.column?.change) element.dataset.change = spot.column.change;
  element.classList.toggle("lit", isTraced(trace, spot));
  element.setAttribute("aria-label", `${labelOf(spot)}, ${kindOf(spot)}`);
  element.setAttribute("aria-pressed", String(spot === state.selected));
  element.tabIndex = -1;
  element.addEventListener("pointerenter", () => highlight(spot));
  element.addEventListener("pointerleave", () => highlight(null));
  buttons.set(spot, element);
  return element;
}

/** @param {Spot | null} spot */
function highlight(spot) {
  const touches = (/** @type {Spot} */ end) => end === spot || end.table.whole === spot;
  for (const [{ links }, path] of paths) {
    path.classList.toggle("near", spot !== null && links.some((link) => touches(link.source) || touches(link.target)));
  }
}

/** @param {Status | undefined} status @param {boolean} isRootCause */
function statusDot(status, isRootCause) {
  if (!status) return null;
  const words = `${STATUS_WORDS[status]}${isRootCause ? ": a likely root cause" : ""}`;
  return titled(make("span", `dot ${status}${isRootCause ? " root" : ""}`), words);
}

/** @param {Spot} spot */
function glyphOf({ column, into }) {
  const has = (/** @type {string} */ type) => into.some((link) => link.type === type && isCurrent(link));
  if (column?.role === "measure" || has("aggregated"))
    return titled(make("span", "glyph", "Σ"), column?.role ?? "aggregated");
  return has("derived") ? titled(make("span", "glyph", "ƒ"), "derived") : null;
}

/** @param {Card} card @param {number} row */
function heightOfRow({ y, head }, row) {
  return y + (row < 0 ? head / 2 : head + SIZE.pad + (row + 0.5) * SIZE.row);
}

/** @param {Wire} wire @param {Layout} layout */
function drawWire(wire, { ranks }) {
  const { from, to, links } = wire;
  let [x, y] = [from.x + from.width, heightOfRow(from, wire.fromRow)];
  let shape = `M${x} ${y}`;
  /** @param {number} toX @param {number} toY */
  const curve = (toX, toY) => {
    const pull = toX > x ? (toX - x) / 2 : 60;
    shape += `C${x + pull} ${y} ${toX - pull} ${toY} ${toX} ${toY}`;
    [x, y] = [toX, toY];
  };
  for (const gap of wire.gaps) {
    curve(ranks[gap.rank].x, gap.y);
    x += ranks[gap.rank].width;
    shape += `H${x}`;
  }
  const end = heightOfRow(to, wire.toRow);
  if (from === to) shape = `M${to.x} ${y}C${to.x - 24} ${y} ${to.x - 24} ${end} ${to.x - 1} ${end}`;
  else curve(to.x - 1, end);

  const path = document.createElementNS(SVG, "path");
  path.setAttribute("d", wire.lit ? `${shape}m-4 -3.5l4 3.5l-4 3.5` : shape);
  path.classList.toggle("lit", wire.lit);
  path.classList.toggle(
    "rows",
    links.every((link) => ROW_TYPES.includes(link.type)),
  );
  path.classList.toggle("lost", wire.lost ?? false);
  const change = sharedChange(links);
  if (change) path.dataset.change = change;
  paths.set(wire, path);
  return path;
}
