// The panel of a column, a table or a domain.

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

/** @param {Spot} spot @param {FullTrace} full @returns {Child[]} */
function details(spot, full) {
  const { table } = spot;
  const { data } = table;
  const column = spot.column ?? (data.kind === "metric" ? data.columns[0] : null);
  const passed = DATA.checks.filter((check) => check.status === "pass" && isAbout(spot, spotAt(check.at)));
  const parent = spot.column && button("parent", () => select(table.whole), breakable(data.name));
  return [
    heading(
      [tileOf(table), make("span", "", kindOf(spot))],
      parent,
      make("h2", "", breakable(spot.column?.name ?? titleOf(table))),
    ),
    ...(REVIEW ? changesAt(spot) : []),
    section("Expression", expressionsOf(column)),
    facts(table, column),
    section("Data quality", [...failuresBehind(spot), ...passed].map(checkItem)),
    ...inputSections(spot),
    section("Feeds", neighbours(spot, "target")),
    // Beside real changes, what another change would reach reads as what these do.
    !REVIEW && reachOfAnyChange([spot], full),
    sourcesSection(full) ??
      (table.lane > 0 && !data.analysis && section("Sources", [make("p", "faint", "None: it is made here.")])),
    section("Not analysed", problemsOf(table, column ? [column] : data.columns).map(warning)),
    gapsSection(full, table),
  ];
}

/** @param {Domain} domain @param {FullTrace} full @returns {Child[]} */
function domainDetails({ name, spots }, full) {
  return [
    heading([make("span", "", "domain")], make("h2", "", breakable(name))),
    section(
      "Holds",
      spots.map((spot) => spotItem(spot, kindOf(spot))),
      counted(spots.length, "node"),
    ),
    !REVIEW && reachOfAnyChange(spots, full),
    sourcesSection(full),
    gapsSection(full),
  ];
}

/** @param {string} text */
function warning(text) {
  return make("p", "callout warn", text);
}

/** @param {ColumnData | null} column */
function expressionsOf(column) {
  if (!column?.expression) return [];
  const { expression, oldExpression } = column;
  return oldExpression ? [sqlBlock(oldExpression, "was"), sqlBlock(expression, "is")] : [sqlBlock(expression)];
}

/** @param {Table} table @param {ColumnData | null} column */
function facts({ data }, column) {
  const { url } = data.about;
  /** @type {[string, Child][]} */
  const pairs = [
    [
      "Defined in",
      data.path && make("code", "", breakable(`${column?.path ?? data.path}:${column?.line ?? data.line}`)),
    ],
    ["Type", column?.type && make("code", "", column.type)],
    ["Link", url && linked(url, url)],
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

/** What the spot is made from and, for a table in a diff, the filters and keys that came or went. @param {Spot} spot */
function inputSections(spot) {
  const deciding =
    spot.column || isConsumer(spot.table) || cameOrWent(spot)
      ? []
      : spot.into.filter(({ source }) => source.column && !cameOrWent(source.table.whole));
  const moved = byFarEnd(deciding, (link) => link.source).filter(({ change }) => change);
  return [
    section("Comes from", neighbours(spot, "source")),
    section(
      "Filters and keys",
      moved.map(({ other, links, change }) => spotItem(other, typesInWords(links), change)),
    ),
  ];
}

/**
 * The links of each far end, and whether a diff added or removed that end.
 * @param {Link[]} links
 * @param {(link: Link) => Spot} endOf
 */
function byFarEnd(links, endOf) {
  /** @type {Map<Spot, Link[]>} */
  const groups = new Map();
  for (const link of links) ensure(groups, endOf(link), () => []).push(link);
  return [...groups].map(([other, own]) => {
    const change = sharedChange(own);
    return change === "added" || change === "removed"
      ? { other, links: own, change }
      : { other, links: own.filter(isCurrent), change: null };
  });
}

/** What is one step away. Those that came or went are first. @param {Spot} spot @param {"source" | "target"} end */
function neighbours(spot, end) {
  const { kind, biKind } = spot.table.data;
  const isContent = kind === "exposure" && biKind;
  const byColumn = spot.column || (end === "source" && (kind === "metric" || isContent));
  const groups = byFarEnd(linksAt(spot, end), (link) => (byColumn ? link[end] : link[end].table.whole));
  // The rows of a table that is listed by its columns, or of the selection's own, go without saying.
  const listed = new Set([spot.table, ...groups.filter(({ other }) => other.column).map(({ other }) => other.table)]);
  // Every link of what came or went did so too, which says nothing about a neighbour that stays.
  const isNews = (/** @type {Spot} */ other) => !cameOrWent(spot) || cameOrWent(other);
  return groups
    .filter(({ other }) => other.column || !listed.has(other.table))
    .map((group) => (isNews(group.other) ? group : { ...group, change: null }))
    .sort(
      (a, b) =>
        Number(!a.change) - Number(!b.change) || (a.other.table.lane - b.other.table.lane) * (isContent ? -1 : 1),
    )
    .map(({ other, links, change }) => {
      const isTyped = byColumn && !isContent && other.table.data.kind !== "exposure";
      return spotItem(other, isTyped ? typesInWords(links) : kindOf(other), change);
    });
}

/** @param {Link[]} links */
function typesInWords(links) {
  const types = [...new Set(links.map((link) => link.type))];
  return types
    .filter((type) => type !== "rows" || types.length === 1)
    .join(", ")
    .replaceAll("_", " ");
}

/** @param {Spot[]} starts @param {FullTrace} full */
function reachOfAnyChange(starts, { downstream }) {
  const own = new Set(starts.map((spot) => spot.table));
  return section(
    "A change reaches",
    consumersAmong(downstream.tables)
      .filter((one) => !own.has(one))
      .map(consumerItem),
  );
}

/** Where the values start, however far away. @param {FullTrace} full */
function sourcesSection({ upstream }) {
  const byColumn = new Set([...upstream.origins].filter((spot) => spot.column).map((spot) => spot.table));
  const origins = [...upstream.origins].filter((spot) => spot.column || !byColumn.has(spot.table));
  origins.sort((a, b) => a.table.lane - b.table.lane || labelOf(a).localeCompare(labelOf(b), "en"));
  const remarkOf = (/** @type {Table} */ { data, lane, whole }) =>
    lane === 0 ? kindOf(whole) : data.analysis ? "not known beyond" : "made here";
  const columns = origins.filter((spot) => spot.column).length;
  const tables = counted(new Set(origins.map((spot) => spot.table)).size, "table");
  const items = origins.map((spot) => spotItem(spot, remarkOf(spot.table)));
  return section("Sources", items, columns ? `${counted(columns, "column")}, ${tables}` : tables);
}

/** @param {Table} table @param {ColumnData[]} columns Those whose own problems count. */
function problemsOf({ data }, columns) {
  return [...(data.problems ?? []), ...columns.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : []))];
}

/**
 * The traced tables that are not fully analysed, however far away.
 * @param {FullTrace} full
 * @param {Table} [own] Is left out.
 */
function gapsSection(full, own) {
  const items = WAYS.flatMap((way) =>
    [...full[way].tables].flatMap((table) => {
      if (!table.data.analysis || table === own || (way === "downstream" && full.upstream.tables.has(table))) return [];
      const traced = table.columns.flatMap((spot) => (spot.column && isTraced(full[way], spot) ? spot.column : []));
      const problems = problemsOf(table, traced);
      // A gap in another field of a BI view does not count.
      if (table.data.biKind && !problems.length) return [];
      return button(
        "callout warn",
        () => select(table.whole),
        make("strong", "", breakable(titleOf(table)), make("span", "remark", way)),
        make("span", "message", problems[0] ?? detailOf(table)),
        problems.length > 1 && make("span", "faint", `and ${problems.length - 1} more`),
      );
    }),
  );
  return section("Gaps in the trace", items, counted(items.length, "node"));
}
