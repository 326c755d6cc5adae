// Puts the parts together.

/** @type {{scene: Scene, layout: Layout}} */
let current;

/** Draws the state. @param {Spot | null} [pinned] What keeps its place on the screen. */
function render(pinned = state.selected ?? (IS_SMALL ? null : anchor)) {
  const before = shownButton(pinned)?.getBoundingClientRect() ?? null;
  const [focused, isFirst] = [focusedSpot(), !buttons.size];
  const scene = buildScene();
  current = { scene, layout: layOut(scene, viewport.clientWidth - 1) };
  draw(scene, current.layout);
  fitWidth(current.layout);
  const element = shownButton(pinned);
  if (element) keepInView(element, before);
  if (isFirst || (element && !before)) centreDrawing(element);
  if (focused) focusOn(shownButton(focused) ? focused : state.selected);
  drawPanel();
  drawControls();
  drawStatus(scene);
}

function drawControls() {
  for (const choice of byId("direction", HTMLElement).querySelectorAll("button")) {
    choice.setAttribute("aria-pressed", String(choice.value === state.direction));
  }
  byId("depth", HTMLSelectElement).value = String(state.depth);
  byId("columns", HTMLInputElement).checked = state.columns;
  byId("filters", HTMLInputElement).checked = state.filters;
}

/** @param {Scene} scene */
function drawStatus({ cards, trace, leftOut }) {
  const total = counted(TABLES.length, "node");
  const words = trace
    ? `${trace.tables.size.toLocaleString("en")} of ${total} in this trace`
    : IS_SMALL
      ? total
      : `${cards.length} of ${total}`;
  const around = !trace && !IS_SMALL && anchor && `around ${labelOf(anchor)}`;
  const limit = leftOut > 0 && `the nearest ${cards.length} are drawn`;
  const deeper =
    trace?.cut && !leftOut && button("", () => update({ depth: Infinity }), `More beyond depth ${state.depth}`);
  const rest =
    trace && IS_SMALL && button("", () => update({ only: !state.only }), `${state.only ? "Show" : "Hide"} the rest`);
  const sentence = [words, around, limit].filter(Boolean).join(", ");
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

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

if (DATA.findings) byId("mode", HTMLElement).textContent = "Lineage diff";
listenToControls();
listenToSearch();
listenToPointer();
document.addEventListener("keydown", onKey);
addEventListener("resize", () => render());
addEventListener("hashchange", () => {
  state = stateOfAddress();
  render();
});
render();
