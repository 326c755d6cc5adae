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

/** In a large project, what the drawing stays around when nothing is selected. */
let anchor = startingPoint();

function startingPoint() {
  const [changed] = FINDINGS.flatMap((finding) => startsOf(subjectOf(finding)));
  const [cause] = DATA.checks.filter((check) => check.root).sort(byUrgency);
  if (changed || cause) return changed ?? spotAt(cause.at);
  // A few neighbours make a better first picture than hundreds.
  const neighbours = (/** @type {Table} */ table) => new Set(table.into.map((link) => link.source.table)).size;
  const appeal = (/** @type {Table} */ table) => (table.data.target ? 2 : 0) - Math.abs(neighbours(table) - 3);
  return TABLES.length ? TABLES.reduce((best, table) => (appeal(table) > appeal(best) ? table : best)).whole : null;
}

function drawsAll() {
  return IS_SMALL && !(state.only && startsOf(state).length);
}

/** @returns {Scene} */
function buildScene() {
  const starts = startsOf(state);
  anchor = starts[0] ?? anchor;
  const trace = starts.length ? traceFrom(starts, state) : null;
  const around = trace ?? (anchor && !IS_SMALL ? traceFrom([anchor], { ...state, finding: null }) : null);
  const lost = new Set(lostLinks(starts.length || !anchor ? starts : [anchor]));
  const ends = new Set([...lost].flatMap((link) => [link.source, link.target]));
  const near = new Set([...starts, ...ends].map((spot) => spot.table));
  const wanted = drawsAll() || !around ? TABLES : [...new Set([...near, ...around.tables])];
  const tables = new Set(wanted.slice(0, MOST_CARDS));
  const rowsFor = (/** @type {Table} */ table) => (state.columns ? rowsOf(table, around, ends) : []);
  const cards = new Map([...tables].map((table) => [table, makeCard(table, rowsFor(table), tables, trace)]));
  const wires = makeWires(cards, trace, lost);
  return { cards: [...cards.values()], wires, trace, leftOut: wanted.length - tables.size };
}

/**
 * The links that a diff took from these spots. They are drawn beside the trace, which does not follow them.
 * @param {Spot[]} spots
 */
function lostLinks(spots) {
  const links = spots.flatMap((spot) => [
    ...(state.direction === "downstream" ? [] : linksAt(spot, "source")),
    ...(state.direction === "upstream" ? [] : linksAt(spot, "target")),
  ]);
  return links.filter((link) => !isCurrent(link));
}

/** @param {Table} table @param {Spot[]} rows @param {Set<Table>} drawn @param {Trace | null} trace @returns {Card} */
function makeCard(table, rows, drawn, trace) {
  const footer = state.columns ? footerOf(table, rows, trace) : null;
  // A cube that merely joins to a table does not stand on it.
  const readers = new Set(
    table.whole.out.filter((link) => !link.target.column && isCurrent(link)).map((link) => link.target.table),
  );
  const isEntity = (/** @type {Table} */ reader) => reader.data.kind === "cube" && drawn.has(reader);
  const entities = table.data.kind === "cube" ? [] : [...readers].filter(isEntity);
  const lines = rows.length + entities.length + (footer ? 1 : 0);
  const title = titleLines(titleOf(table));
  const head = SIZE.head + title.length * SIZE.titleLine;
  const height = head + (lines ? lines * SIZE.row + 2 * SIZE.pad : 0);
  const dot = table.data.status ? 16 : 0;
  const widest = Math.max(
    ...title.map((line) => widthOfText(line, "600 13px") + 58 + dot),
    widthOfText(detailOf(table), "11.5px") + 58 + dot,
    widthOfText(footer?.words ?? "", "550 11.5px") + 26,
    ...rows.map(({ column }) => widthOfText(rowName(column), "550 12.5px") + 40 + (column?.status ? 16 : 0)),
    ...entities.map((cube) => widthOfText(cube.data.name, "12.5px") + 82),
  );
  const width = Math.ceil(clamp(widest, table.lane === 2 ? SIZE.leastCubeCard : SIZE.leastCard, SIZE.mostCard));
  return { table, title, rows, entities, footer, head, height, width, rank: 0, x: 0, y: 0, before: [], after: [] };
}

/**
 * What a card says about the columns that it does not list.
 * @param {Table} table
 * @param {Spot[]} rows
 * @param {Trace | null} trace
 */
function footerOf(table, rows, trace) {
  const hidden = table.columns.length - rows.length;
  if (!hidden) return state.expanded.has(table) ? { words: "Show fewer", lit: false } : null;
  const noun = table.data.kind === "cube" ? "member" : "column";
  const isHiddenInTrace = (/** @type {Spot} */ spot) => trace?.spots.has(spot) && !rows.includes(spot);
  const traced = trace?.inEveryColumn.has(table) ? hidden : table.columns.filter(isHiddenInTrace).length;
  if (!traced) return { words: counted(hidden, rows.length ? `more ${noun}` : noun), lit: false };
  const inside = `${rows.length ? `${traced} more` : counted(traced, noun)} in the trace`;
  return {
    words: hidden > traced && !trace?.wholes.has(table) ? `${inside}, ${hidden - traced} outside` : inside,
    lit: true,
  };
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

/**
 * @param {Table} table
 * @param {Trace | null} trace
 * @param {Set<Spot>} lost The ends of the lost links that are drawn.
 */
function rowsOf(table, trace, lost) {
  if (state.expanded.has(table)) return table.columns;
  const room = (drawsAll() && (HAS_FEW_COLUMNS || !trace)) || table === anchor?.table ? MOST_ROWS : 0;
  const stands = (/** @type {Spot} */ { column }) =>
    (column?.change && column.change !== "affected") || column?.status === "fail" || column?.status === "warn";
  const needed = [
    ...table.columns.filter((spot) => spot === anchor),
    ...table.columns.filter((spot) => trace?.spots.has(spot)),
    ...table.columns.filter((spot) => stands(spot) || lost.has(spot)),
  ];
  const shown = new Set([...new Set(needed)].slice(0, MOST_ROWS));
  for (const spot of table.columns) if (shown.size < room) shown.add(spot);
  return table.columns.filter((spot) => shown.has(spot));
}

/** @param {Map<Table, Card>} cards @param {Trace | null} trace @param {Set<Link>} lost */
function makeWires(cards, trace, lost) {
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
  for (const wire of wires) wire.lost = wire.links.every((link) => lost.has(link));
  // Beside a trace in a large project, the wires of other columns are only noise.
  return wires.filter((wire) => drawsAll() || !trace || wire.lit || wire.lost || wire.from === wire.to);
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

  /** A traced column that a card does not list is wired to its last line. @param {Card} card @param {Spot} spot */
  const rowOf = ({ rows, entities }, spot) =>
    rows.length && spot.column && trace?.spots.has(spot) && !rows.includes(spot)
      ? rows.length + entities.length
      : rows.indexOf(spot);
  /** @type {Map<string, Wire>} */
  const wires = new Map();
  for (const link of wanted) {
    const lit = isLit(link);
    const isOneOfAll = readsAll && !link.target.column && !(lit && trace?.spots.has(link.source));
    // A fan of wires from many rows to one closed card says no more than one wire.
    const isPlain = (!from.rows.length || !to.rows.length) && !isSingledOut(link);
    const ownRow = isOneOfAll || (isPlain && to.table.columns.length) ? -1 : rowOf(from, link.source);
    const fromRow = ownRow < 0 && entity >= 0 ? from.rows.length + entity : ownRow;
    const toRow = isPlain && from.table.columns.length ? -1 : rowOf(to, link.target);
    const wire = ensure(wires, `${fromRow} ${toRow}`, () => ({ from, fromRow, to, toRow, links: [], lit, gaps: [] }));
    wire.links.push(link);
    wire.lit ||= lit;
  }
  return [...wires.values()];
}
