// What a reference means. It takes the same steps as ../../references.py.

const KIND_ORDER = ["model", "snapshot", "seed", "source", "cube", "metric", "exposure"];
const TABLES_BY_NAME = indexOfNames();

function indexOfNames() {
  const short = DATA.shortNames.map(([name, node]) => ({ name, table: TABLES[node] }));
  const named = [...TABLES.map((table) => ({ name: table.data.name, table })), ...short];
  named.sort((a, b) => KIND_ORDER.indexOf(a.table.data.kind) - KIND_ORDER.indexOf(b.table.data.kind));
  /** @type {Map<string, Table[]>} */
  const index = new Map();
  for (const { name, table } of [...TABLES.map((table) => ({ name: table.data.id, table })), ...named]) {
    ensure(index, name.toLowerCase(), () => []).push(table);
  }
  return index;
}

/** The form that the command line takes too. @param {Spot} spot */
function referenceOf({ table, column }) {
  return column ? `${table.data.id}.${column.name}` : table.data.id;
}

/** @param {string} reference @returns {Spot | null} */
function spotNamed(reference) {
  const text = reference.trim();
  return dottedSpot(text) ?? prefixedSpot(text) ?? titledSpot(text);
}

/** The table of a column that has gone since a link to it was made. @param {string} reference */
function spotNear(reference) {
  const text = reference.trim();
  return splitsOf(text)[0]?.table.whole ?? prefixedSpot(text.replace(/^column:(.+)\/[^/]*$/i, "table:$1"));
}

/** Each way to read the text as a table and a column. Both may hold dots. @param {string} text */
function splitsOf(text) {
  const cuts = [text.length, ...[...text.matchAll(/\./g)].map((dot) => dot.index).reverse()];
  return cuts.flatMap((cut) => {
    const name = text.slice(0, cut);
    const isSpelledSo = (/** @type {Table} */ table) => Number(`.${table.data.id}`.endsWith(`.${name}`));
    const tables = (TABLES_BY_NAME.get(name.toLowerCase()) ?? []).toSorted((a, b) => isSpelledSo(b) - isSpelledSo(a));
    return tables.map((table) => ({ table, column: cut < text.length ? text.slice(cut + 1) : undefined }));
  });
}

/** @param {Table} table @param {string} [name] With none, all of the table. */
function spotIn(table, name) {
  if (name === undefined) return table.whole;
  const { columns } = table.data;
  const column =
    columns.find((one) => one.name === name) ?? columns.find((one) => one.name.toLowerCase() === name.toLowerCase());
  // A metric is drawn without its one column.
  return column ? (table.columns[columns.indexOf(column)] ?? table.whole) : null;
}

/** @param {string} text */
function dottedSpot(text) {
  return (
    splitsOf(text)
      .map(({ table, column }) => spotIn(table, column))
      .find(Boolean) ?? null
  );
}

/** An exposure by its title. One with the same capitals comes first. @param {string} text */
function titledSpot(text) {
  const wordsOf = (/** @type {string} */ title) => title.trim().toLowerCase().split(/\s+/).join(" ");
  const wanted = wordsOf(text);
  const found = TABLES.filter(
    ({ data: { kind, about } }) => kind === "exposure" && about.label && wordsOf(about.label) === wanted,
  );
  return (found.find(({ data }) => data.about.label === text) ?? found[0])?.whole ?? null;
}

/** Such as `column:db/raw/orders/amount`. @param {string} text */
function prefixedSpot(text) {
  const [, written, path] = /^(table|column|entity|metric):([^]*)$/i.exec(text) ?? [];
  if (!written) return null;
  const [prefix, parts] = [written.toLowerCase(), path.split("/")];
  if (prefix === "entity" || prefix === "metric") {
    const names = (prefix === "entity" ? ["cube", "model"] : ["metric"]).map((kind) => `${kind}.${parts.at(-1)}`);
    return [...names, `cube.${parts.slice(-2).join(".")}`].map(dottedSpot).find(Boolean) ?? null;
  }
  const column = prefix === "column" ? parts.pop() : undefined;
  // The first part is a dbt source's name, or a store's, which a repository does not know.
  const table =
    tableStoredAs(parts, 2) ??
    TABLES.find(({ data }) => data.id === `source.${parts[0]}.${parts.at(-1)}`) ??
    tableStoredAs(parts, 1) ??
    tableStoredAs(parts.slice(1), 1);
  return table ? spotIn(table, column) : null;
}

/**
 * The table whose name in the warehouse ends alike in the most parts, a model before a source. A tie gives none.
 * @param {string[]} parts
 * @param {number} leastParts
 */
function tableStoredAs(parts, leastParts) {
  const pieces = parts
    .join(".")
    .toLowerCase()
    .replaceAll("`", "")
    .matchAll(/"([^"]*)"|\[([^\]]*)\]|([^."[]+)/g);
  const wanted = [...pieces].map(([, quoted, bracketed, bare]) => (quoted ?? bracketed ?? bare).trim());
  /** @type {Map<number, Set<Table>>} */
  const byFit = new Map();
  for (const [name, node] of DATA.tableNames) {
    const shared = Math.min(name.length, wanted.length);
    if (shared >= leastParts && name.slice(-shared).every((part, at) => part === wanted.at(at - shared))) {
      ensure(byFit, 2 * shared + Number(TABLES[node].data.kind !== "source"), () => new Set()).add(TABLES[node]);
    }
  }
  const best = [...(byFit.get(Math.max(...byFit.keys())) ?? [])];
  return best.length === 1 ? best[0] : null;
}

/** `domain:NAME`: the tables of a dbt group, or else of a folder. @param {string} reference @returns {Domain | null} */
function domainNamed(reference) {
  const [, name] = /^domain:([^]+)$/i.exec(reference.trim()) ?? [];
  if (!name) return null;
  const key = name.replace(/^\/+|\/+$/g, "").toLowerCase();
  const inGroup = TABLES.filter(({ data }) => data.about.group?.toLowerCase() === key);
  const inFolder = TABLES.filter(({ data }) => `/${data.path ?? ""}`.toLowerCase().includes(`/${key}/`));
  const tables = inGroup.length ? inGroup : inFolder;
  return tables.length ? { name, spots: tables.map((table) => table.whole) } : null;
}
