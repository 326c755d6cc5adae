// What is selected and how it is shown. The address holds all of it, so that every view has a link.

/** @type {State} */
const DEFAULTS = {
  selected: null,
  missing: null,
  direction: "both",
  depth: 4,
  columns: true,
  filters: false,
  only: false,
};
const DEPTHS = [1, 2, 3, 4, 5, 6, 8, 10, Infinity];

let state = stateOfAddress();

/** @returns {State} */
function stateOfAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [select, direction, depth] = ["select", "direction", "depth"].map((key) => query.get(key));
  const meanings = (select ? [select, ...dottedForms(select)] : []).map((name) => ({ name, spot: spotNamed(name) }));
  const found = meanings.find(({ name, spot }) => spot && referenceOf(spot).toLowerCase().endsWith(name.toLowerCase()));
  return {
    selected: (found ?? meanings.find(({ spot }) => spot))?.spot ?? null,
    missing: found ? null : select,
    direction: direction === "upstream" || direction === "downstream" ? direction : DEFAULTS.direction,
    depth: depth === "all" ? Infinity : (DEPTHS.find((one) => depth && one >= Number(depth)) ?? DEFAULTS.depth),
    columns: query.get("columns") !== "off",
    filters: query.get("filters") === "on",
    only: query.get("rest") === "hidden",
  };
}

function addressOfState() {
  const query = new URLSearchParams();
  if (state.selected) query.set("select", referenceOf(state.selected));
  if (state.direction !== DEFAULTS.direction) query.set("direction", state.direction);
  if (state.depth !== DEFAULTS.depth) query.set("depth", state.depth === Infinity ? "all" : String(state.depth));
  if (!state.columns) query.set("columns", "off");
  if (state.filters) query.set("filters", "on");
  if (state.only) query.set("rest", "hidden");
  return `#${query}`;
}

/** A new selection is a step in the browser's history, and a new setting is not. @param {Partial<State>} change */
function update(change) {
  const isNewSelection = change.selected !== undefined && change.selected !== state.selected;
  state = { ...state, missing: null, ...change };
  try {
    history[isNewSelection ? "pushState" : "replaceState"](null, "", addressOfState());
  } catch {
    // A sandboxed frame, as in some viewers of CI artifacts, has no history to write to.
  }
  render();
}

/** @param {Spot | null} selected */
function select(selected) {
  update({ selected });
}
