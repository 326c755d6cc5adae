// Which cards, rows and wires are drawn. A small project is drawn whole, and a large one around the selection.

const IS_SMALL = TABLES.length <= 60;
/** With more columns, those outside a trace would push it off the screen. */
const HAS_FEW_COLUMNS = TABLES.reduce((sum, table) => sum + table.columns.length, 0) <= 120;
const MOST_CARDS = 120;
const MOST_ROWS = 14;
// A cube's card must leave its lane room for the longest heading.
const SIZE = {
  head: 30,
  titleLine: 16,
  row: 24,
  pad: 5,
  title: 156,
  leastCard: 132,
  leastCubeCard: 166,
  mostCard: 232,
};

/** The tables whose every column the reader asked for. @type {Set<Table>} */
const expanded = new Set();
/** In a large project, what the drawing stays around when nothing is selected. */
let anchor = state.selected ?? startingPoint();

function startingPoint() {
  const at = DATA.findings?.find((finding) => finding.at)?.at ?? DATA.checks.find((check) => check.root)?.at;
  if (at) return spotAt(at);
  // A few neighbours make a better first picture than hundreds.
  const neighbours = (/** @type {Table} */ table) => new Set(table.into.map((link) => link.source.table)).size;
  const appeal = (/** @type {Table} */ table) => (table.data.target ? 2 : 0) - Math.abs(neighbours(table) - 3);
  return TABLES.length ? TABLES.reduce((best, table) => (appeal(table) > appeal(best) ? table : best)).whole : null;
}

function drawsAll() {
  return IS_SMALL && !(state.only && state.selected);
}

/** @returns {Scene} */
function buildScene() {
  anchor = state.selected ?? anchor;
  const around = anchor && (state.selected || !IS_SMALL) ? traceFrom(anchor, state) : null;
  const trace = state.selected ? around : null;
  const wanted = drawsAll() || !around ? TABLES : [...around.tables];
  const tables = new Set(wanted.slice(0, MOST_CARDS));
  const cards = new Map([...tables].map((table) => [table, makeCard(table, tables, around)]));
  return { cards: [...cards.values()], wires: makeWires(cards, trace), trace, leftOut: wanted.length - tables.size };
}

/** @param {Table} table @param {Set<Table>} drawn @param {Trace | null} trace @returns {Card} */
function makeCard(table, drawn, trace) {
  const rows = state.columns ? rowsOf(table, trace) : [];
  const hidden = state.columns ? table.columns.length - rows.length : 0;
  const noun = table.data.kind === "cube" ? "member" : "column";
  const more = counted(hidden, rows.length ? `more ${noun}` : noun);
  const footer = hidden ? more : state.columns && expanded.has(table) ? "Show fewer" : "";
  // A cube that merely joins to a table does not stand on it.
  const readers = new Set(table.whole.out.filter((link) => !link.target.column).map((link) => link.target.table));
  const isEntity = (/** @type {Table} */ reader) => reader.data.kind === "cube" && drawn.has(reader);
  const entities = table.data.kind === "cube" ? [] : [...readers].filter(isEntity);
  const lines = rows.length + entities.length + (footer ? 1 : 0);
  const title = titleLines(titleOf(table));
  const head = SIZE.head + title.length * SIZE.titleLine;
  const height = head + (lines ? lines * SIZE.row + 2 * SIZE.pad : 0);
  const dot = table.data.status ? 16 : 0;
  const widest = Math.max(
    ...title.map((line) => widthOfText(line, "600 13px") + 58 + dot),
    widthOfText(detailOf(table), "11px") + 58 + dot,
    ...rows.map(({ column }) => widthOfText(rowName(column), "550 12.5px") + 40 + (column?.status ? 16 : 0)),
    ...entities.map((cube) => widthOfText(cube.data.name, "12.5px") + 82),
  );
  const width = Math.ceil(clamp(widest, table.lane === 2 ? SIZE.leastCubeCard : SIZE.leastCard, SIZE.mostCard));
  return { table, title, rows, entities, footer, head, height, width, rank: 0, x: 0, y: 0, before: [], after: [] };
}

/**
 * Long names wrap, since they often differ only at the end, and wide cards would not fit the screen.
 * @param {string} name
 */
function titleLines(name) {
  const lines = [""];
  for (const piece of piecesOf(name)) {
    const joined = lines[lines.length - 1] + piece;
    if (joined === piece || lines.length === 4 || widthOfText(joined, "600 13px") <= SIZE.title)
      lines[lines.length - 1] = joined;
    else lines.push(piece);
  }
  return lines;
}

/** @param {Spot["column"]} column */
function rowName(column) {
  return column?.name === "*" ? "* other columns" : (column?.name ?? "");
}

/** @param {Table} table @param {Trace | null} trace */
function rowsOf(table, trace) {
  if (expanded.has(table)) return table.columns;
  const room = (drawsAll() && (HAS_FEW_COLUMNS || !trace)) || table === anchor?.table ? MOST_ROWS : 0;
  const stands = (/** @type {Spot} */ { column }) =>
    (column?.change && column.change !== "affected") || column?.status === "fail" || column?.status === "warn";
  const needed = [
    ...table.columns.filter((spot) => spot === anchor),
    ...table.columns.filter((spot) => trace?.spots.has(spot)),
    ...table.columns.filter(stands),
  ];
  const shown = new Set([...new Set(needed)].slice(0, MOST_ROWS));
  for (const spot of table.columns) if (shown.size < room) shown.add(spot);
  return table.columns.filter((spot) => shown.has(spot));
}

/** @param {Map<Table, Card>} cards @param {Trace | null} trace */
function makeWires(cards, trace) {
  /** @type {Wire[]} */
  const wires = [];
  for (const to of cards.values()) {
    /** @type {Map<Table, Link[]>} */
    const bySource = new Map();
    // Cubes join each other in long chains, which would stretch the drawing where nobody asked about them.
    const shown = to.table.into.filter(
      (link) => link.target.column?.role !== "join" || link.change || trace?.links.has(link),
    );
    for (const link of shown) ensure(bySource, link.source.table, () => []).push(link);
    for (const [table, links] of bySource) {
      const from = cards.get(table);
      if (from) wires.push(...(from === to ? wiresWithin(to, links, trace) : wiresBetween(from, to, links, trace)));
    }
  }
  return wires;
}

/**
 * Such as from a measure to one that is calculated from it.
 * @param {Card} card
 * @param {Link[]} links
 * @param {Trace | null} trace
 * @returns {Wire[]}
 */
function wiresWithin(card, links, trace) {
  return links.flatMap((link) => {
    const [fromRow, toRow] = [card.rows.indexOf(link.source), card.rows.indexOf(link.target)];
    const lit = trace?.links.has(link) ?? false;
    const tells = !ROW_TYPES.includes(link.type) || (lit && !trace?.wholes.has(card.table));
    return tells && fromRow >= 0 && toRow >= 0
      ? [{ from: card, fromRow, to: card, toRow, links: [link], lit, gaps: [] }]
      : [];
  });
}

/** @param {Card} from @param {Card} to @param {Link[]} links @param {Trace | null} trace */
function wiresBetween(from, to, links, trace) {
  const isLit = (/** @type {Link} */ link) => trace?.links.has(link) ?? false;
  const isSingledOut = (/** @type {Link} */ link) =>
    link.change || (isLit(link) && [link.source, link.target].some((end) => trace?.spots.has(end)));
  const entity = from.entities.indexOf(to.table);
  const readsAll =
    to.table.data.kind !== "metric" &&
    new Set(links.filter((link) => !link.target.column).map((link) => link.source)).size > from.table.columns.length;
  // Filters and rows are drawn only where they tell something: in a trace, in a diff, or as all that joins two tables.
  const values = links.filter((link) => !ROW_TYPES.includes(link.type));
  const tells = (/** @type {Link} */ link) =>
    link.source.column
      ? link.change || (isLit(link) && trace?.spots.has(link.source))
      : link.target.column || entity >= 0;
  const wanted = links.filter((link) => !ROW_TYPES.includes(link.type) || tells(link));
  const rows = links.filter((link) => !link.source.column && !wanted.includes(link));
  if (!values.length || (rows.some(isLit) && !wanted.some(isLit))) wanted.push(...(rows.length ? rows : links));

  /** @type {Map<string, Wire>} */
  const wires = new Map();
  for (const link of wanted) {
    const lit = isLit(link);
    const isOneOfAll = readsAll && !link.target.column && !(lit && trace?.spots.has(link.source));
    // A fan of wires from many rows to one closed card says no more than one wire.
    const isPlain = (!from.rows.length || !to.rows.length) && !isSingledOut(link);
    const ownRow = isOneOfAll || (isPlain && to.table.columns.length) ? -1 : from.rows.indexOf(link.source);
    const fromRow = ownRow < 0 && entity >= 0 ? from.rows.length + entity : ownRow;
    const toRow = isPlain && from.table.columns.length ? -1 : to.rows.indexOf(link.target);
    const wire = ensure(wires, `${fromRow} ${toRow}`, () => ({ from, fromRow, to, toRow, links: [], lit, gaps: [] }));
    wire.links.push(link);
    wire.lit ||= lit;
  }
  // Beside a trace in a large project, the wires of other columns are only noise.
  return [...wires.values()].filter((wire) => drawsAll() || !trace || wire.lit);
}
