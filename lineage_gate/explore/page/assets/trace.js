// Walks from a selection. They take the same steps as ../../steps.py.

/**
 * `all` says that every column of the spot's table is meant, and not only its rows.
 * @typedef {{spot: Spot, all: boolean}} Stop
 */

/** @param {Spot} start @param {Pick<State, "direction" | "depth" | "filters">} options @returns {Trace} */
function traceFrom(start, { direction, depth, filters }) {
  /** @type {Trace} */
  const trace = { tables: new Set(), wholes: new Set(), spots: new Set(), links: new Set(), cut: false };
  /** @type {Way[]} */
  const ways = direction === "both" ? ["upstream", "downstream"] : [direction];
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
    queue.push({ way, stop, distance });
    if (way === "upstream" && filters && spot.column) reach(way, { spot: spot.table.whole, all: false }, distance);
    return true;
  };

  for (const way of ways) reach(way, { spot: start, all: !start.column }, 0);
  for (const { way, stop, distance } of queue) {
    for (const [link, next] of way === "upstream" ? stepsUp(stop, filters) : stepsDown(stop)) {
      if (reach(way, next, distance + 1)) trace.links.add(link);
      else trace.cut = true;
    }
  }
  return trace;
}

/** @param {Stop} stop @param {boolean} filters @returns {[Link, Stop][]} */
function stepsUp({ spot, all }, filters) {
  if (isConsumer(spot.table) && !spot.column) return stepsFromConsumer(spot.table);
  if (all) return spot.table.into.map((link) => [link, { spot: link.source.table.whole, all }]);
  const readsValues = spot.into.some((link) => !ROW_TYPES.includes(link.type));
  const isFollowed = (/** @type {Link} */ { source }) =>
    filters || (spot.column ? !readsValues || source !== spot.table.whole : !source.column);
  return spot.into.filter(isFollowed).map((link) => [link, { spot: link.source, all }]);
}

/**
 * A table that a consumer reads in full is one step, not one a column.
 * @param {Table} consumer
 * @returns {[Link, Stop][]}
 */
function stepsFromConsumer(consumer) {
  /** @type {Map<Table, Set<Spot>>} */
  const read = new Map();
  for (const { source } of consumer.into) if (source.column) ensure(read, source.table, () => new Set()).add(source);
  return consumer.into.flatMap((link) => {
    const { table, column } = link.source;
    const all = consumer.data.kind === "exposure" && read.get(table)?.size === table.columns.length;
    if (!all && !column && read.has(table)) return [];
    return [/** @type {[Link, Stop]} */ ([link, { spot: all ? table.whole : link.source, all }])];
  });
}

/** @param {Stop} stop @returns {[Link, Stop][]} */
function stepsDown({ spot, all }) {
  const links = all ? spot.table.out : spot.out;
  const wholes = new Set(links.filter((link) => !link.target.column).map((link) => link.target.table));
  return links.map((link) => {
    const whole = all && (wholes.has(link.target.table) || link.target.table === spot.table);
    return [link, { spot: whole ? link.target.table.whole : link.target, all: whole || !link.target.column }];
  });
}

/** The failing tests on anything that can change the spot's values, root causes first. @param {Spot} start */
function failuresBehind(start) {
  const failing = DATA.checks.filter((check) => check.status !== "pass");
  if (!failing.length) return failing;
  const behind = new Set(start.column ? [start] : [start, ...start.table.columns]);
  for (const spot of behind) {
    behind.add(spot.table.whole);
    for (const link of spot.into) behind.add(link.source);
  }
  return failing.filter((check) => behind.has(spotAt(check.at))).sort((a, b) => Number(b.root) - Number(a.root));
}

/** @param {Trace | null} trace @param {Spot} spot */
function isTraced(trace, spot) {
  if (!trace) return false;
  return spot.column ? trace.spots.has(spot) || trace.wholes.has(spot.table) : trace.tables.has(spot.table);
}
