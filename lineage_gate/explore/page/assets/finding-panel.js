// Findings in the panel: in brief for a list, or in full.

const NOUN_OF_LANE = ["table", "table", "cube", "metric", "consumer"];
const LIST_IN_WORDS = new Intl.ListFormat("en-GB");

/** A finding in a list. @param {Finding} finding */
function findingItem(finding) {
  const { standing, heading, changes, because, reason } = finding.data;
  // What comes before the colon is said by the title.
  const detail = heading ? "" : changes[0].message.split(": ").slice(1).join(": ");
  return button(
    `callout finding ${STANDINGS[standing].tone}`,
    () => showSubject(subjectOf(finding)),
    standingLine(finding.data),
    make("span", "title", ...findingTitle(finding)),
    detail && make("span", "message", detail),
    because && make("span", "faint", "Blocks because ", sentence(because)),
    reason && make("span", "message", `Reason: ${reason}`),
    make("span", "faint", reachInWords(finding)),
  );
}

/** Such as `orders.total is computed differently`. @param {Finding} finding */
function findingTitle({ spots: [spot], data: { heading, meaning, changes } }) {
  if (heading) return [make("b", "", breakable(heading.replace(/^the/, "The")))];
  const name = spot ? labelOf(spot) : changes[0].file?.place.replace(/:\d+$/, "");
  return [make("b", "", breakable(name ?? "The project")), ` ${meaning}`];
}

/** The words with a full stop, unless they have an end. @param {string} words */
function sentence(words) {
  return breakable(/[.?!]$/.test(words) ? words : `${words}.`);
}

/** @param {FindingData} data */
function standingLine({ standing, rule, grade }) {
  return make(
    "strong",
    "",
    STANDINGS[standing].words,
    make("span", "remark", grade ? `${rule}, grade ${grade[0]}` : rule),
  );
}

/** Such as `Reaches 2 metrics, 1 consumer and 3 tables.` @param {Finding} finding */
function reachInWords({ tables, data }) {
  /** @type {Map<string, number>} */
  const numbers = new Map();
  for (const { data, lane } of [...consumersAmong(tables), ...[...tables].filter((table) => !isConsumer(table))]) {
    const noun = data.biKind ?? NOUN_OF_LANE[lane];
    numbers.set(noun, (numbers.get(noun) ?? 0) + 1);
  }
  const counts = [...numbers].map(([noun, number]) => counted(number, noun));
  return [counts.length && `Reaches ${LIST_IN_WORDS.format(counts)}.`, data.beyond].filter(Boolean).join(" ");
}

/** A spot's own findings, a single one in full, and those that reach it. @param {Spot} spot @returns {Child[]} */
function changesAt(spot) {
  const [own, reaching] = [findingsIn(spot), findingsReaching(spot)];
  const known = new Set([...own, ...reaching]);
  const unbounded = FINDINGS.filter((finding) => finding.data.isUnbounded && !known.has(finding));
  const isUntouched = !known.size && !unbounded.length && !(spot.column ?? spot.table.data).change;
  const rebuilds = rebuildsSection((table) => table === spot.table);
  return [
    isUntouched && make("p", "faint", "No change is in it or reaches it."),
    ...(own.length === 1 ? findingInFull(own[0]) : [section("Changes", own.map(findingItem)), rebuilds]),
    section("Changes that reach it", reaching.map(findingItem)),
    section("Changes that may reach it", unbounded.map(findingItem)),
  ];
}

/** The panel of an opened finding. @param {Finding} finding @param {FullTrace} full @returns {Child[]} */
function findingDetails(finding, full) {
  const [spot] = finding.data.heading ? [] : finding.spots;
  const position = make("span", "", `Change ${FINDINGS.indexOf(finding) + 1} of ${FINDINGS.length}`);
  return [
    heading([position, ...stepButtons(finding)], make("h2", "title", ...findingTitle(finding))),
    ...findingInFull(finding, ...(spot ? inputSections(spot) : [])),
    gapsSection(full),
  ];
}

/** To the finding before and the one after. @param {Finding} finding */
function stepButtons(finding) {
  if (FINDINGS.length < 2) return [];
  return [-1, 1].map((by) => {
    const next = FINDINGS[(FINDINGS.indexOf(finding) + by + FINDINGS.length) % FINDINGS.length];
    const step = button("tool", () => showSubject(subjectOf(next)), icon(by < 0 ? "back" : "on"));
    return Object.assign(titled(step, by < 0 ? "Previous change" : "Next change"), { id: `step${by}` });
  });
}

/** @param {Finding} finding @param {...Child} inputs Sections that follow the old and new SQL. @returns {Child[]} */
function findingInFull(finding, ...inputs) {
  const { standing, changes, because, grade, reason, notes, example, owners } = finding.data;
  const own = new Set(finding.spots.map((spot) => spot.table));
  const verdict = make(
    "div",
    `callout finding ${STANDINGS[standing].tone}`,
    standingLine(finding.data),
    because && make("p", "", make("b", "", "Blocks because "), sentence(because)),
    standing === "warning" && make("p", "", "It is breaking, but the policy does not block on it."),
    reason && make("p", "", make("b", "", "Reason: "), reason),
    grade && make("p", "", make("b", "", `Grade ${grade[0]}: `), `${grade[1]}.`),
    ...folded(changes.map(changeBlock)),
    ...(notes ?? []).map((note) => make("p", "faint", note)),
  );
  return [
    verdict,
    ...inputs,
    example && section("Example", [make("div", "example", ...exampleParts(example))]),
    section("Who is reached", reachItems(finding)),
    ownersSection(owners ?? []),
    rebuildsSection((table) => own.has(table) || finding.tables.has(table)),
  ];
}

/** One change with its old and new SQL. @param {ChangeData} change */
function changeBlock({ message, file, before, after }) {
  return make(
    "div",
    "change",
    make("p", "", breakable(message.replace(`: ${before} => ${after}`, ""))),
    before && sqlBlock(before, "before"),
    after && sqlBlock(after, "after"),
    file && fileLink(file),
  );
}

/** @param {FileData} file */
function fileLink({ place, url }) {
  return make("code", "faint", linked(url, breakable(place)));
}

/** The consumers with their owners, then the tables. @param {Finding} finding */
function reachItems(finding) {
  const { impact, tables, data } = finding;
  const broken = new Set(data.breaks?.map(spotAt));
  /** @type {Map<Table, Spot[]>} */
  const parts = new Map();
  for (const spot of impact) if (!isConsumer(spot.table)) ensure(parts, spot.table, () => []).push(spot);
  const tableItems = [...parts].map(([table, [first, ...more]]) => {
    if (first.column && !more.length) return spotItem(first, kindOf(first), broken.has(first) ? "broken" : null);
    return spotItem(table.whole, impact.has(table.whole) ? "all of it" : counted(more.length + 1, "column"));
  });
  const hits = (data.hits ?? []).map((hit) => make("p", "hit", "It ", sentence(hit)));
  const words = make("div", "reach", make("p", "", reachInWords(finding)), ...hits);
  return [words, ...consumersAmong(tables).map(consumerItem), ...tableItems];
}

/** With the logins and teams that speak for each. @param {string[]} names */
function ownersSection(names) {
  const handles = new Map(REVIEW?.handles);
  const lines = names.map((name) =>
    make("p", "owner", name, " ", make("span", "faint", handles.get(name)?.join(", "))),
  );
  return section("Owners", lines);
}

/**
 * The tables that an ordinary run leaves out of date.
 * @param {(table: Table) => boolean} isWanted
 * @param {...Child} advice
 */
function rebuildsSection(isWanted, ...advice) {
  const items = (REVIEW?.rebuilds ?? []).flatMap(({ at, label, text }) => {
    const spot = spotAt(at);
    const name = make("strong", "", breakable(`${label} ${labelOf(spot)}`));
    return isWanted(spot.table) ? button("callout warn", () => select(spot), name, make("span", "", text)) : [];
  });
  const element = section("After merging", items);
  element?.append(make("div", "advice", ...advice));
  return element;
}

/** @param {ExampleData} example */
function exampleParts({ sentences, tables }) {
  const [summary, ...remarks] = sentences.map((pieces) =>
    pieces.map((text, at) => (at % 2 ? make("code", "", text) : text)),
  );
  return [
    make("p", "sentence", ...summary, "."),
    ...tables.map(exampleTable),
    ...remarks.map((pieces) => make("p", "faint", "Note: ", ...pieces, ".")),
  ];
}

/** Scrolls each example that is wider than the panel to its first cell that differs. */
function showDifferingCells() {
  for (const grid of panel.querySelectorAll(".grid")) {
    const cell = grid.querySelector("td:has(mark)");
    if (cell) grid.scrollLeft += cell.getBoundingClientRect().right - grid.getBoundingClientRect().right + 1;
  }
}

/** @param {ExampleTableData} table */
function exampleTable({ title, columns, rows, sides, leftOut }) {
  const names = [...(sides.length ? [""] : []), ...columns].map((name) => make("th", "", name));
  const lines = rows.map((cells, at) => {
    const values = cells.map(([text, differs]) => make("td", "", differs ? make("mark", "", text) : text));
    return make("tr", sides[at] ?? "", sides.length > 0 && make("th", "", sides[at]), ...values);
  });
  const caption = make(
    "figcaption",
    "faint",
    sides.length ? "Result " : "Input ",
    make("code", "", title),
    leftOut && ` (${leftOut})`,
  );
  return make("figure", "", caption, make("div", "grid", make("table", "", make("tr", "", ...names), ...lines)));
}
