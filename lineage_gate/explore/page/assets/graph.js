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

/** The form that the command line takes too. @param {Spot} spot */
function referenceOf({ table, column }) {
  return column ? `${table.data.id}.${column.name}` : table.data.id;
}

/** A column that has gone since the link was made leads to its table. @param {string} reference */
function spotNamed(reference) {
  const wanted = reference.toLowerCase();
  /** @type {Spot | null} */
  let nearest = null;
  for (const key of /** @type {const} */ (["id", "name"])) {
    for (const table of TABLES) {
      const name = table.data[key].toLowerCase();
      if (wanted === name) return table.whole;
      if (!wanted.startsWith(`${name}.`)) continue;
      const rest = reference.slice(name.length + 1);
      const matches = table.columns.filter(({ column }) => column?.name.toLowerCase() === rest.toLowerCase());
      if (matches.length) return matches.find(({ column }) => column?.name === rest) ?? matches[0];
      nearest ??= table.whole;
    }
  }
  return TABLES.find((table) => titleOf(table).toLowerCase() === wanted)?.whole ?? nearest;
}

/** What a prefixed reference such as `column:db/raw/orders/amount` may mean, in dotted form. @param {string} reference */
function dottedForms(reference) {
  const [, prefix, path] = /^(table|column|entity|metric):(.+)$/.exec(reference) ?? [];
  if (!prefix) return [];
  const parts = path.split("/");
  const column = prefix === "column" ? `.${parts.pop()}` : "";
  const last = parts.at(-1);
  if (prefix === "metric") return [`metric.${last}`, `cube.${parts.slice(-2).join(".")}`];
  if (prefix === "entity") return [`cube.${last}`, `model.${last}`];
  const ours = ["model", "snapshot", "seed"].map((kind) => `${kind}.${last}`);
  return [parts.join("."), `source.${parts[0]}.${last}`, parts.slice(1).join("."), ...ours].map((name) => name + column);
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
