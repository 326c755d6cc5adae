// What is selected and how it is shown. The address holds all of it, so that every view has a link.

/** @type {Subject} */
const NO_SUBJECT = { selected: null, finding: null, domain: null };
const DEFAULT_DEPTH = 4;
const DEPTHS = [1, 2, 3, 4, 5, 6, 8, 10, Infinity];

let state = stateOfAddress();

/** @returns {State} */
function stateOfAddress() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [direction, depth] = [query.get("direction"), query.get("depth")];
  return {
    ...subjectOfAddress(query),
    direction: direction === "upstream" || direction === "downstream" ? direction : "both",
    depth: depth === "all" ? Infinity : (DEPTHS.find((one) => depth && one >= Number(depth)) ?? DEFAULT_DEPTH),
    columns: query.get("columns") !== "off",
    filters: query.get("filters") === "on",
    only: query.get("rest") === "hidden",
    expanded: new Set(query.getAll("expand").flatMap((name) => spotNamed(name)?.table ?? [])),
  };
}

/** @param {URLSearchParams} query @returns {Subject & Pick<State, "missing">} */
function subjectOfAddress(query) {
  const [number, reference] = [query.get("finding"), query.get("select")];
  const finding = FINDINGS[Number(number) - 1];
  if (finding) return { ...subjectOf(finding), missing: null };
  if (!reference) return { ...NO_SUBJECT, missing: number && `Finding ${number}` };
  const selected = spotNamed(reference);
  const domain = selected ? null : domainNamed(reference);
  if (selected || domain) return { ...NO_SUBJECT, selected, domain, missing: null };
  return { ...NO_SUBJECT, selected: spotNear(reference), missing: reference };
}

function addressOfState() {
  const query = new URLSearchParams();
  if (state.finding) query.set("finding", String(FINDINGS.indexOf(state.finding) + 1));
  else if (state.domain) query.set("select", `domain:${state.domain.name}`);
  else if (state.selected) query.set("select", referenceOf(state.selected));
  if (state.direction !== "both") query.set("direction", state.direction);
  if (state.depth !== DEFAULT_DEPTH) query.set("depth", state.depth === Infinity ? "all" : String(state.depth));
  if (!state.columns) query.set("columns", "off");
  if (state.filters) query.set("filters", "on");
  if (state.only) query.set("rest", "hidden");
  for (const { data } of state.expanded) query.append("expand", data.id);
  return `#${query}`;
}

/** @param {Finding} finding @returns {Subject} */
function subjectOf(finding) {
  return { ...NO_SUBJECT, selected: finding.spots[0] ?? null, finding };
}

/** The one thing that the panel is about, if any. @param {Subject} subject */
function topicOf({ finding, domain, selected }) {
  return finding ?? domain ?? selected;
}

/** Where the trace starts. An edit that is in no node starts at what it may change. @param {Subject} subject */
function startsOf({ finding, domain, selected }) {
  if (finding) return finding.spots.length ? finding.spots : [...finding.impact];
  return domain?.spots ?? (selected ? [selected] : []);
}

/**
 * A new subject is a step in the browser's history, and a new setting is not.
 * @param {Partial<State>} change
 * @param {Spot} [pinned] What keeps its place on the screen, if not the selection.
 */
function update(change, pinned) {
  const topic = topicOf(state);
  state = { ...state, missing: null, ...change };
  try {
    history[topicOf(state) === topic ? "replaceState" : "pushState"](null, "", addressOfState());
  } catch {
    // A sandboxed frame, as in some viewers of CI artifacts, has no history to write to.
  }
  render(pinned);
}

/** @param {Subject} subject */
function showSubject(subject) {
  if (topicOf(subject)) dropUnreadableZoom();
  update(subject);
}

/** @param {Spot | null} selected */
function select(selected) {
  showSubject({ ...NO_SUBJECT, selected });
}

/** Lists all of a table's columns, or only those that matter again. @param {Table} table */
function toggleColumns(table) {
  const expanded = new Set(state.expanded);
  if (!expanded.delete(table)) expanded.add(table);
  update({ expanded }, table.whole);
}
