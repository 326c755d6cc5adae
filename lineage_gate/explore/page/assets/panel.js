// The panel: the selection's details, or with none an overview.

const MOST_LISTED = 12;
const ABOUT = {
  label: "Label",
  owner: "Owner",
  group: "Group",
  relation: "Table",
  namespace: "Namespace",
  job: "Written by",
  last_used: "Last used",
  queries: "Queries",
};
const SQL_PIECE =
  /('(?:[^']|'')*'|\b\d+(?:\.\d+)?\b)|\b(and|as|between|by|case|desc|distinct|else|end|filter|from|in|is|like|not|null|or|order|over|partition|select|then|when|where)\b|(\w+)(?=\()|\w+|[^]/gi;

function drawPanel() {
  const panel = byId("panel", HTMLElement);
  const parts = state.selected ? details(state.selected) : overview();
  if (state.missing) parts.unshift(make("p", "callout warn", `${state.missing} is not in this lineage.`));
  panel.replaceChildren(...parts.filter((part) => part instanceof Node));
  panel.scrollTop = 0;
}

/**
 * A titled part of the panel, or nothing when it would be empty.
 * @param {string} title
 * @param {Child[]} items
 */
function section(title, items) {
  const present = items.filter(Boolean);
  if (!present.length) return null;
  const element = make("section", "", make("h3", "", title), ...present.slice(0, MOST_LISTED));
  const rest = /** @type {Node[]} */ (present.slice(MOST_LISTED));
  const more = button("more", () => more.replaceWith(...rest), `Show ${rest.length.toLocaleString("en")} more`);
  if (rest.length) element.append(more);
  return element;
}

/** @param {string} text @param {string} [classes] */
function sqlBlock(text, classes = "") {
  const block = make("pre", classes);
  for (const [piece, literal, keyword, call] of text.matchAll(SQL_PIECE)) {
    const kind = literal ? "literal" : keyword ? "keyword" : call ? "call" : "";
    block.append(kind ? make("span", kind, piece) : piece);
  }
  block.normalize();
  return block;
}

/** @param {Spot} spot @param {string} remark */
function spotItem(spot, remark) {
  const { table, column } = spot;
  const owner = column && make("span", "faint", breakable(`${table.data.name}.`));
  const name = make("span", "name", owner, breakable(column?.name ?? titleOf(table)));
  return titled(
    button("item", () => select(spot), tileOf(table), name, make("span", "remark", remark)),
    labelOf(spot),
  );
}

/** @param {Spot} spot @returns {Child[]} */
function details(spot) {
  const { table } = spot;
  const { data } = table;
  const column = spot.column ?? (data.kind === "metric" ? data.columns[0] : null);
  const findings = (DATA.findings ?? []).filter(({ at }) => at && isAbout(spot, spotAt(at)));
  const passed = DATA.checks.filter((check) => check.status === "pass" && isAbout(spot, spotAt(check.at)));
  const reached = [...traceFrom(spot, { direction: "downstream", depth: Infinity, filters: false }).tables];
  const consumers = reached.filter((one) => one !== table && isConsumer(one)).sort((a, b) => a.lane - b.lane);
  return [
    heading(spot),
    section("Expression", [column?.expression && sqlBlock(column.expression)]),
    facts(table, column),
    section("Changes", findings.map(findingItem)),
    section("Data quality", [...failuresBehind(spot), ...passed].map(checkItem)),
    section("Comes from", neighbours(spot.column ? spot.into : table.into, "source", spot)),
    section("Feeds", neighbours(spot.column ? spot.out : table.out, "target", spot)),
    section(
      "A change reaches",
      consumers.map((one) => spotItem(one.whole, one.data.about.owner ?? kindOf(one.whole))),
    ),
    section(
      "Not analysed",
      [...(data.problems ?? []), ...problemsOfFields(spot)].map((problem) => make("p", "callout warn", problem)),
    ),
  ];
}

/** @param {Spot} spot */
function problemsOfFields({ table, column }) {
  return (column ? [column] : table.data.columns).flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : []));
}

/** @param {Spot} spot @param {Spot} other */
function isAbout(spot, other) {
  return other === spot || (other.table === spot.table && !(spot.column && other.column));
}

/** @param {Spot} spot */
function heading(spot) {
  const { table, column } = spot;
  const copy = button("tool", () => copyLink(copy), icon("link"));
  const close = button("tool", () => select(null), icon("close"));
  const kind = make("div", "kind", tileOf(table), make("span", "", kindOf(spot)));
  kind.append(titled(copy, "Copy a link to this view"), titled(close, "Clear the selection"));
  const owner = column && button("parent", () => select(table.whole), breakable(table.data.name));
  return make("header", "", kind, owner, make("h2", "", breakable(column?.name ?? titleOf(table))));
}

/** @param {HTMLElement} control */
async function copyLink(control) {
  try {
    await navigator.clipboard.writeText(location.href);
    control.replaceChildren("Copied");
  } catch {
    prompt("A link to this view", location.href);
  }
}

/** @param {Table} table @param {ColumnData | null} column */
function facts({ data }, column) {
  const { url } = data.about;
  const link = url && /^https?:\/\//i.test(url) && Object.assign(make("a", "", url), { href: url, rel: "noreferrer" });
  /** @type {[string, Child][]} */
  const pairs = [
    ["Defined in", data.path && make("code", "", breakable(`${column?.path ?? data.path}:${column?.line ?? data.line}`))],
    ["Type", column?.type && make("code", "", column.type)],
    ["Link", link || url],
  ];
  for (const [key, words] of Object.entries(ABOUT)) {
    if (data.about[key] !== data.name && !(key === "label" && data.kind === "exposure"))
      pairs.push([words, data.about[key]]);
  }
  const rows = pairs.flatMap(([words, value]) =>
    value ? [make("dt", "", words), make("dd", "", typeof value === "string" ? breakable(value) : value)] : [],
  );
  return rows.length > 0 && make("dl", "", ...rows);
}

/** @param {Link[]} links @param {"source" | "target"} end @param {Spot} spot */
function neighbours(links, end, spot) {
  const { kind, biKind } = spot.table.data;
  const isContent = kind === "exposure" && biKind;
  const byColumn = spot.column || (end === "source" && (kind === "metric" || isContent));
  /** @type {Map<Spot, Set<string>>} */
  const types = new Map();
  for (const link of links) ensure(types, byColumn ? link[end] : link[end].table.whole, () => new Set()).add(link.type);
  // The rows of a table that is listed by its columns, or of the selection's own, go without saying.
  for (const other of [spot, ...types.keys()]) if (other.column || other === spot) types.delete(other.table.whole);
  const words = (/** @type {Set<string>} */ set) =>
    [...set]
      .filter((type) => type !== "rows" || set.size === 1)
      .map((type) => type.replace("_", " "))
      .join(", ");
  return [...types]
    .sort(([a], [b]) => (a.table.lane - b.table.lane) * (isContent ? -1 : 1))
    .map(([other, set]) =>
      spotItem(other, byColumn && !isContent && other.table.data.kind !== "exposure" ? words(set) : kindOf(other)),
    );
}

/** @param {CheckData} check */
function checkItem({ at, name, status, message, root }) {
  const spot = spotAt(at);
  const lead = root ? "Likely root cause" : STATUS_WORDS[status];
  if (status === "pass") return make("p", "passed", statusDot(status, false), make("span", "", name));
  const parts = [make("strong", "", statusDot(status, root), lead), make("code", "", labelOf(spot))];
  return button(
    `callout ${status}`,
    () => select(spot),
    ...parts,
    make("span", "faint", message ? `${name}: ${message}` : name),
  );
}

/** @param {FindingData} finding */
function findingItem({ at, rule, severity, grade, message, path, line, before, after, notes, hits }) {
  const isOpen = state.selected !== null;
  const remark = grade ? `${rule}, grade ${grade}` : rule;
  return button(
    `callout ${severity === "breaking" ? "fail" : "calm"}`,
    () => at && select(spotAt(at)),
    make("strong", "", severity === "breaking" ? "Breaking" : "Not breaking", make("span", "remark", remark)),
    make("span", "message", message),
    ...(hits ?? []).map((hit) => make("span", "message", hit)),
    isOpen && before && sqlBlock(before, "before"),
    isOpen && after && sqlBlock(after, "after"),
    ...(isOpen && notes ? notes : []).map((note) => make("span", "faint", note)),
    path && make("code", "faint", `${path}:${line}`),
  );
}

/** @returns {Child[]} */
function overview() {
  const { findings, checks } = DATA;
  const breaking = findings?.filter((finding) => finding.severity === "breaking").length;
  const title = findings ? `${counted(findings.length, "change")}, ${breaking} breaking` : "Overview";
  const hint = TABLES.length ? "Select a column, model or metric to trace it." : "This lineage is empty.";
  const failing = checks.filter((check) => check.status !== "pass").sort((a, b) => Number(b.root) - Number(a.root));
  const starts = TABLES.filter((table) => isConsumer(table) || (table.data.target && table.lane === 1));
  return [
    make("header", "", make("h2", "", title), make("p", "faint", hint)),
    findings ? legendOfChanges() : totals(),
    section("Changes", (findings ?? []).map(findingItem)),
    section("Data quality", failing.map(checkItem)),
    !IS_SMALL &&
      section(
        "Start from",
        starts.sort((a, b) => b.lane - a.lane || b.into.length - a.into.length).map((one) => spotItem(one.whole, kindOf(one.whole))),
      ),
    section(
      "Keys",
      SHORTCUTS.map(([keys, words]) => make("p", "shortcut", words, ...keys.map((key) => make("kbd", "", key)))),
    ),
  ];
}

function totals() {
  const inLane = (/** @type {number} */ lane) => TABLES.filter((table) => table.lane === lane).length;
  /** @type {[number, string][]} */
  const figures = [
    [inLane(0), "source"],
    [inLane(1), "model"],
    [TABLES.reduce((sum, table) => sum + (table.lane < 2 ? table.columns.length : 0), 0), "column"],
    [inLane(2), "cube"],
    [inLane(3), "metric"],
    [inLane(4), "consumer"],
  ];
  const cells = figures.map(([number, noun]) => counted(number, noun).split(" "));
  return make("div", "totals", ...cells.map(([number, noun]) => make("p", "", make("strong", "", number), noun)));
}

function legendOfChanges() {
  const keys = ["breaking", "affected", "changed", "added", "removed"].map((change) => {
    const key = make("span", "", change);
    key.dataset.change = change;
    return key;
  });
  return make("div", "legend", ...keys);
}
