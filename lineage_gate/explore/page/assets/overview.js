// The panel when nothing is selected: the size of a lineage, or the verdict on a diff.

const OUTCOMES = {
  failed: { words: "The check fails", tone: "fail" },
  overridden: { words: "The check is overridden", tone: "warn" },
  passed: { words: "The check passes", tone: "pass" },
};

/** @returns {Child[]} */
function overview() {
  const failing = DATA.checks.filter((check) => check.status !== "pass").sort(byUrgency);
  const starts = TABLES.filter((table) => isConsumer(table) || (table.data.target && table.lane === 1));
  starts.sort((a, b) => b.lane - a.lane || b.into.length - a.into.length);
  return [
    ...(REVIEW ? verdictParts(REVIEW) : sizeParts()),
    section("Data quality", failing.map(checkItem)),
    !IS_SMALL &&
      !FINDINGS.length &&
      section(
        "Start from",
        starts.map((one) => spotItem(one.whole, kindOf(one.whole))),
      ),
    section(
      "Keys",
      SHORTCUTS.map(([keys, words]) => make("p", "shortcut", words, ...keys.map((key) => make("kbd", "", key)))),
    ),
  ];
}

function sizeParts() {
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
  const hint = TABLES.length ? "Select a column, model or metric to trace it." : "This lineage is empty.";
  return [
    make("header", "", make("h2", "", "Overview"), make("p", "faint", hint)),
    make("div", "totals", ...cells.map(([number, noun]) => make("p", "", make("strong", "", number), noun))),
  ];
}

/** @param {ReviewData} review @returns {Child[]} */
function verdictParts(review) {
  const outcome = review.outcome && OUTCOMES[review.outcome];
  const breaks = FINDINGS.filter(({ data }) => data.standing !== "non-breaking");
  const others = FINDINGS.filter((finding) => !breaks.includes(finding));
  const reached = consumersAmong(new Set(breaks.flatMap(({ tables }) => [...tables])));
  const { caution, command, more } = review.rebuilding;
  const rebuilding = [caution && make("p", "", caution), command && commandBlock(command), make("p", "faint", more)];
  return [
    make("header", "", outcome && make("p", `outcome ${outcome.tone}`, outcome.words), make("h2", "", review.counts)),
    review.sides && make("p", "faint sides", breakable(`From ${review.sides[0]} to ${review.sides[1]}`)),
    review.cautions.length > 0 && make("div", "", ...review.cautions.map(warning)),
    section(
      "Approvals",
      review.approvals.map((words) => make("p", "", words)),
    ),
    section("Changes", breaks.map(findingItem)),
    section("Who is reached", reached.map(consumerItem)),
    ownersSection([...new Set(breaks.flatMap(({ data }) => data.owners ?? []))].sort()),
    rebuildsSection(() => true, ...rebuilding),
    wayForward(review),
    section(
      "Proven unchanged",
      review.proven.map((at) => spotItem(spotAt(at), "rows and columns")),
    ),
    section(breaks.length ? "Other changes" : "Changes", others.map(findingItem)),
    section("Not fully analysed", review.gaps.map(gapItem)),
    section("Colours", [legendOfChanges()]),
  ];
}

/** @param {ReviewData} review */
function wayForward({ slips, acceptCommand, overrideLabel }) {
  const parts = [
    slips && make("p", "", slips),
    acceptCommand && make("p", "", "Run this, and commit the file that it writes:"),
    acceptCommand && commandBlock(acceptCommand),
    overrideLabel && make("p", "", "Or add the label ", make("code", "", overrideLabel), " to the pull request."),
  ];
  return section("If this is intended", [parts.some(Boolean) && make("div", "advice", ...parts)]);
}

/** @param {ReviewData["gaps"][number]} gap */
function gapItem({ at, message, file }) {
  const parts = [make("span", "message", message), file && make("code", "faint", breakable(file.place))];
  if (!at) return make("div", "callout warn", ...parts);
  return button("callout warn", () => select(spotAt(at)), make("strong", "", breakable(labelOf(spotAt(at)))), ...parts);
}

/** The marks that the diff uses. */
function legendOfChanges() {
  const used = new Set(TABLES.flatMap(({ data }) => [data, ...data.columns]).map(({ change }) => change));
  for (const [, change] of DATA.edgeKinds) used.add(change ?? undefined);
  /** @type {Change[]} */
  const marks = ["breaking", "warning", "accepted", "changed", "affected", "added", "removed"];
  const keys = marks
    .filter((change) => used.has(change))
    .map((change) => {
      const key = make("span", "", change);
      key.dataset.change = change;
      return key;
    });
  return keys.length > 0 && make("div", "legend", ...keys);
}
