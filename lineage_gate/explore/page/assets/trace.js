// Walks from a selection. They take the same steps as ../../steps.py.

/**
 * `all` says that every column of the spot's table is meant, and not only its rows.
 * @typedef {{spot: Spot, all: boolean}} Stop
 */

/** @type {Way[]} */
const WAYS = ["upstream", "downstream"];

/**
 * In a diff it follows the new side, or the old one from something that was removed.
 * @param {Spot[]} starts
 * @param {Pick<State, "direction" | "depth" | "filters" | "finding">} options
 *   With a finding, it goes downstream only to what that reaches.
 * @returns {Trace}
 */
function traceFrom(starts, { direction, depth, filters, finding }) {
  /** @type {Trace} */
  const trace = {
    tables: new Set(),
    wholes: new Set(),
    inEveryColumn: new Set(),
    spots: new Set(),
    links: new Set(),
    origins: new Set(),
    cut: false,
  };
  const ways = direction === "both" ? WAYS : [direction];
  const isOnSide = starts.every(isRemoved) ? (/** @type {Link} */ link) => link.change !== "added" : isCurrent;
  const leadsDown = finding ? (/** @type {Link} */ link) => covers(finding, link.target) : isOnSide;
  const seen = { upstream: new Set(), downstream: new Set() };
  /** @type {{way: Way, stop: Stop, distance: number}[]} */
  const queue = [];

  /** @param {Way} way @param {Stop} stop @param {number} distance */
  const reach = (way, stop, distance) => {
    const { spot, all } = stop;
    const key = all ? spot.table : spot;
    if (seen[way].has(key)) return true;
    if (distance > depth) return false;
    seen[way].add(key);
    trace.tables.add(spot.table);
    if (all) trace.wholes.add(spot.table);
    else trace.spots.add(spot);
    if (all && (way === "downstream" || !distance)) trace.inEveryColumn.add(spot.table);
    queue.push({ way, stop, distance });
    if (way === "upstream" && filters && spot.column) reach(way, { spot: spot.table.whole, all: false }, distance);
    return true;
  };

  for (const spot of starts) for (const way of ways) reach(way, { spot, all: !spot.column }, 0);
  if (finding && direction !== "upstream") {
    for (const spot of reachedWithoutLink(finding)) reach("downstream", { spot, all: !spot.column }, 1);
  }
  for (const { way, stop, distance } of queue) {
    const steps = way === "upstream" ? stepsUp(stop, filters, isOnSide) : stepsDown(stop, leadsDown);
    // A source stays one when an outside job is known to load it.
    if (way === "upstream" && distance && (!steps.length || stop.spot.table.lane === 0)) trace.origins.add(stop.spot);
    for (const [link, next] of steps) {
      if (reach(way, next, distance + 1)) trace.links.add(link);
      else trace.cut = true;
    }
  }
  return trace;
}

/** The subject's trace in each direction, at any depth. @param {State} state @returns {FullTrace} */
function fullTraceOf(state) {
  const [upstream, downstream] = WAYS.map((direction) =>
    traceFrom(startsOf(state), { ...state, direction, depth: Infinity }),
  );
  return { upstream, downstream };
}

/** @param {Stop} stop @param {boolean} filters @param {(link: Link) => boolean} isOpen @returns {[Link, Stop][]} */
function stepsUp({ spot, all }, filters, isOpen) {
  if (isConsumer(spot.table) && !spot.column) return stepsFromConsumer(spot.table, spot.table.into.filter(isOpen));
  const links = (all ? spot.table : spot).into.filter(isOpen);
  if (all) return links.map((link) => [link, { spot: link.source.table.whole, all }]);
  const readsValues = links.some((link) => !ROW_TYPES.includes(link.type));
  const isFollowed = (/** @type {Link} */ { source }) =>
    filters || (spot.column ? !readsValues || source !== spot.table.whole : !source.column);
  return links.filter(isFollowed).map((link) => [link, { spot: link.source, all }]);
}

/**
 * A table that a consumer reads in full is one step, not one a column.
 * @param {Table} consumer
 * @param {Link[]} links Those into it.
 * @returns {[Link, Stop][]}
 */
function stepsFromConsumer(consumer, links) {
  /** @type {Map<Table, Set<Spot>>} */
  const read = new Map();
  for (const { source } of links) if (source.column) ensure(read, source.table, () => new Set()).add(source);
  return links.flatMap((link) => {
    const { table, column } = link.source;
    const all = consumer.data.kind === "exposure" && read.get(table)?.size === table.columns.length;
    if (!all && !column && read.has(table)) return [];
    return [/** @type {[Link, Stop]} */ ([link, { spot: all ? table.whole : link.source, all }])];
  });
}

/** @param {Stop} stop @param {(link: Link) => boolean} isOpen @returns {[Link, Stop][]} */
function stepsDown({ spot, all }, isOpen) {
  const links = (all ? spot.table : spot).out.filter(isOpen);
  const wholes = new Set(links.filter((link) => !link.target.column).map((link) => link.target.table));
  return links.map((link) => {
    const whole = all && (wholes.has(link.target.table) || link.target.table === spot.table);
    return [link, { spot: whole ? link.target.table.whole : link.target, all: whole || !link.target.column }];
  });
}

/** The failing tests on anything that can change the spot's values. @param {Spot} start */
function failuresBehind(start) {
  const failing = DATA.checks.filter((check) => check.status !== "pass");
  if (!failing.length) return failing;
  const behind = new Set(start.column ? [start] : [start, ...start.table.columns]);
  for (const spot of behind) {
    behind.add(spot.table.whole);
    for (const link of spot.into.filter(isCurrent)) behind.add(link.source);
  }
  return failing.filter((check) => behind.has(spotAt(check.at))).sort(byUrgency);
}

/** Root causes first, then failures before warnings. @param {CheckData} a @param {CheckData} b */
function byUrgency(a, b) {
  return Number(b.root) - Number(a.root) || Number(b.status === "fail") - Number(a.status === "fail");
}

/** @param {Trace | null} trace @param {Spot} spot */
function isTraced(trace, spot) {
  if (!trace) return false;
  return spot.column ? trace.spots.has(spot) || trace.wholes.has(spot.table) : trace.tables.has(spot.table);
}
