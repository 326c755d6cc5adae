// Puts the parts together.

/** What is drawn. @type {{state: State, scene: Scene, layout: Layout}} */
let current;

/** Draws the state. @param {Spot | null} [pinned] What keeps its place on the screen. */
function render(pinned = startsOf(state)[0] ?? (IS_SMALL && !REVIEW ? null : anchor)) {
  const before = shownButton(pinned)?.getBoundingClientRect() ?? null;
  /** @type {State | undefined} */
  const earlier = current?.state;
  const [focused, zoomBefore] = [earlier && topicOf(earlier) === topicOf(state) ? focusedSpot() : null, zoom];
  const hadFocus = document.activeElement?.closest("#cards, #status");
  const [scene, full] = [buildScene(), fullTraceOf(state)];
  current = { state, scene, layout: layOut(scene, viewport.clientWidth - 1) };
  drawStatus(scene, full);
  draw(scene, current.layout);
  fitWidth(current.layout);
  const element = shownButton(pinned);
  if (element) keepInView(element, before);
  if (!earlier || (element && (!before || zoom !== zoomBefore))) centreDrawing(element);
  if (hadFocus?.id === "status" && hadFocus.querySelector("button")) takeFocus(hadFocus.querySelector("button"));
  else if (hadFocus) focusOn(shownButton(focused) ? focused : (pinned ?? anchor));
  drawPanel(full, earlier);
  drawControls();
}

function drawControls() {
  for (const choice of byId("direction", HTMLElement).querySelectorAll("button")) {
    choice.setAttribute("aria-pressed", String(choice.value === state.direction));
  }
  byId("depth", HTMLSelectElement).value = String(state.depth);
  byId("columns", HTMLInputElement).checked = state.columns;
  byId("filters", HTMLInputElement).checked = state.filters;
}

/** @param {Scene} scene @param {FullTrace} full */
function drawStatus({ cards, trace, leftOut }, { upstream }) {
  const total = counted(TABLES.length, "node");
  const words = trace
    ? `${trace.tables.size.toLocaleString("en")} of ${total} in this trace`
    : IS_SMALL
      ? total
      : `${cards.length} of ${total}`;
  const around = !trace && !IS_SMALL && anchor && `around ${labelOf(anchor)}`;
  const limit = leftOut > 0 && `the nearest ${cards.length} are drawn`;
  const sources = new Set([...upstream.tables].filter((table) => table.lane === 0));
  const drawn = cards.filter(({ table }) => sources.has(table) && trace?.tables.has(table)).length;
  const hidden =
    state.direction !== "downstream" &&
    drawn < sources.size &&
    `with ${drawn} of its ${counted(sources.size, "source")}`;
  const deeper =
    trace?.cut && !leftOut && button("", () => update({ depth: Infinity }), `More beyond depth ${state.depth}`);
  const rest =
    trace && IS_SMALL && button("", () => update({ only: !state.only }), `${state.only ? "Show" : "Hide"} the rest`);
  const sentence = [words, around, limit, hidden].filter(Boolean).join(", ");
  byId("status", HTMLElement).replaceChildren(make("span", "", sentence, deeper, rest));
}

function listenToControls() {
  const depth = byId("depth", HTMLSelectElement);
  depth.append(...DEPTHS.map((one) => new Option(one === Infinity ? "All" : String(one), String(one))));
  depth.addEventListener("change", () => update({ depth: Number(depth.value) }));
  for (const choice of byId("direction", HTMLElement).querySelectorAll("button")) {
    choice.addEventListener("click", () => update({ direction: /** @type {State["direction"]} */ (choice.value) }));
  }
  /** @type {Record<string, () => void>} */
  const clicks = {
    columns: () => update({ columns: !state.columns }),
    filters: () => update({ filters: !state.filters }),
    theme: switchTheme,
    "zoom-in": () => zoomBy(ZOOM.step),
    "zoom-out": () => zoomBy(1 / ZOOM.step),
    "zoom-fit": () => fitAll(current.layout),
  };
  for (const [id, action] of Object.entries(clicks)) byId(id, HTMLElement).addEventListener("click", action);
}

if (REVIEW) {
  byId("mode", HTMLElement).textContent = "Lineage diff";
  document.body.classList.add("review");
}
restoreTheme();
listenToControls();
listenToSearch();
listenToPointer();
document.addEventListener("keydown", onKey);
addEventListener("resize", () => render());
addEventListener("hashchange", () => {
  state = stateOfAddress();
  if (topicOf(state)) dropUnreadableZoom();
  render();
});
render();
