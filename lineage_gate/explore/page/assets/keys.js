// The keyboard.

/** @type {[string[], string][]} */
const SHORTCUTS = [
  [["/"], "Search"],
  [["←", "↑", "↓", "→"], "Move"],
  [["Enter", "Esc"], "Select, clear"],
  [["U", "B", "D"], "Direction"],
  [["[", "]"], "Depth"],
  [["C", "F"], "Columns, filters"],
  [["H"], "Hide the rest"],
  [["E"], "All columns of a table"],
  [["−", "0", "+"], "Zoom"],
];

/** @type {Record<string, (() => void) | undefined>} */
const KEY_ACTIONS = {
  "/": () => searchBox.focus(),
  escape: () => select(null),
  u: () => update({ direction: "upstream" }),
  b: () => update({ direction: "both" }),
  d: () => update({ direction: "downstream" }),
  "[": () => stepDepth(-1),
  "]": () => stepDepth(1),
  c: () => update({ columns: !state.columns }),
  f: () => update({ filters: !state.filters }),
  h: () => update({ only: !state.only }),
  e: () => {
    const spot = focusedSpot() ?? state.selected;
    if (spot) toggleColumns(spot.table);
  },
  "-": () => zoomBy(1 / ZOOM.step),
  "+": () => zoomBy(ZOOM.step),
  "=": () => zoomBy(ZOOM.step),
  0: () => fitAll(current.layout),
  arrowup: () => moveWithinRank(-1),
  arrowdown: () => moveWithinRank(1),
  arrowleft: () => moveAlongWire("source"),
  arrowright: () => moveAlongWire("target"),
};

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { target, key } = event;
  // AltGr, which many layouts need for brackets, reports both Ctrl and Alt.
  if (target === searchBox || event.metaKey || (event.ctrlKey !== event.altKey && !"[]".includes(key))) return;
  const isElsewhere = target instanceof Element && target.closest("select, #panel");
  const action = KEY_ACTIONS[key.toLowerCase()];
  if (!action || (isElsewhere && key.startsWith("Arrow"))) return;
  event.preventDefault();
  action();
}

/** @param {number} by */
function stepDepth(by) {
  update({ depth: DEPTHS[clamp(DEPTHS.indexOf(state.depth) + by, 0, DEPTHS.length - 1)] });
}

function focusedSpot() {
  return [...buttons].find(([, element]) => element === document.activeElement)?.[0] ?? null;
}

/** @param {Spot | null | undefined} spot */
function focusOn(spot) {
  const element = shownButton(spot ?? null);
  if (!element) return;
  for (const other of buttons.values()) other.tabIndex = other === element ? 0 : -1;
  element.focus({ preventScroll: true });
  keepInView(element);
}

/** @param {Spot} spot */
function rankOf(spot) {
  return current.scene.cards.find((card) => card.table === spot.table)?.rank ?? 0;
}

/** @param {number} rank */
function spotsOfRank(rank) {
  const cards = current.scene.cards.filter((card) => card.rank === rank).sort((a, b) => a.y - b.y);
  return cards.flatMap((card) => [card.table.whole, ...card.rows]);
}

/** @param {number} by */
function moveWithinRank(by) {
  const spot = focusedSpot();
  if (!spot) return focusOn(state.selected ?? spotsOfRank(0)[0]);
  const spots = spotsOfRank(rankOf(spot));
  focusOn(spots[spots.indexOf(spot) + by]);
}

/** Follows a wire, the trace's first. With none, it goes to the next rank. @param {"source" | "target"} end */
function moveAlongWire(end) {
  const spot = focusedSpot();
  if (!spot) return moveWithinRank(0);
  const links = linksAt(spot, end).filter((link) => shownButton(link[end]));
  const next = (links.find((link) => current.scene.trace?.links.has(link)) ?? links[0])?.[end];
  const byColumn = spot.column || isConsumer(spot.table);
  focusOn((byColumn ? next : next?.table.whole) ?? spotsOfRank(rankOf(spot) + (end === "source" ? -1 : 1))[0]);
}
