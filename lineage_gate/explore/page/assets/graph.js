// The page's data as linked tables and columns.

const LANES = ["Source columns", "Models and entities", "Measures and dimensions", "Metrics", "Consumers"];
const LANE_OF = { source: 0, seed: 0, model: 1, snapshot: 1, cube: 2, metric: 3, exposure: 4 };
const ROW_TYPES = ["filtered", "join_key", "grouped", "rows"];

/** @type {PageData} */
const DATA = JSON.parse(byId("data", HTMLScriptElement).text);
const TABLES = DATA.nodes.map(makeTable);
linkTables();

/** @param {NodeData} data */
function makeTable(data) {
  const table = /** @type {Table} */ ({ data, lane: LANE_OF[data.kind] });
  table.into = [];
  table.out = [];
  table.whole = { table, column: null, into: [], out: [] };
  table.columns = data.kind === "metric" ? [] : data.columns.map((column) => ({ table, column, into: [], out: [] }));
  return table;
}

function linkTables() {
  const { edges, edgeKinds } = DATA;
  for (let at = 0; at < edges.length; at += 5) {
    const source = spotAt([edges[at], edges[at + 1]]);
    const target = spotAt([edges[at + 2], edges[at + 3]]);
    const [type, change] = edgeKinds[edges[at + 4]];
    const link = { source, target, type, change };
    source.out.push(link);
    source.table.out.push(link);
    target.into.push(link);
    target.table.into.push(link);
  }
}

/** @param {Address} address */
function spotAt([node, column]) {
  return column < 0 ? TABLES[node].whole : TABLES[node].columns[column];
}

/**
 * The links that lead from the spot to their sources or targets.
 * @param {Spot} spot
 * @param {"source" | "target"} end
 */
function linksAt(spot, end) {
  return (spot.column ? spot : spot.table)[end === "source" ? "into" : "out"];
}

/** Whether the link exists on the new side of a diff. @param {Link} link */
function isCurrent(link) {
  return link.change !== "removed";
}

/** @param {Spot} spot */
function isRemoved({ table, column }) {
  return table.data.change === "removed" || column?.change === "removed";
}

/** @param {Spot} spot */
function cameOrWent(spot) {
  return isRemoved(spot) || (spot.column ?? spot.table.data).change === "added";
}

/** How a diff marks these links together. @param {Link[]} links @returns {Change | null} */
function sharedChange(links) {
  const [first, ...others] = new Set(links.map((link) => link.change));
  return !others.length ? first : [first, ...others].includes(null) ? null : "changed";
}

/** Whether they are the same, or one is all of the other's table. @param {Spot} spot @param {Spot} other */
function isAbout(spot, other) {
  return other === spot || (other.table === spot.table && !(spot.column && other.column));
}

/** @param {Table} table */
function titleOf({ data }) {
  return data.kind === "exposure" ? (data.about.label ?? data.name) : data.name;
}

/** @param {Spot} spot */
function labelOf({ table, column }) {
  return column ? `${table.data.name}.${column.name}` : titleOf(table);
}

/** @param {Spot} spot */
function kindOf({ table: { data }, column }) {
  if (column) return column.role ?? `${data.kind} column`;
  if (data.biKind) return data.biKind;
  if (data.kind === "cube") return "entity";
  return (data.kind === "exposure" || data.about.type === "dataset" ? data.about.type : null) ?? data.kind;
}

/** @param {Table} table */
function tileOf({ data, lane }) {
  const outside = data.kind === "exposure" && /^(user|job):/.exec(data.name);
  return make("span", `tile lane-${lane}`, icon(outside ? outside[1] : data.kind));
}

/** @param {Table} table */
function isConsumer({ data }) {
  return data.kind === "metric" || data.kind === "exposure";
}
