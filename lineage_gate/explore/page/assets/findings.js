// A diff's findings, linked to the spots that they are in and reach.

const REVIEW = DATA.review;
/**
 * The words and colour for each standing, the gravest first.
 * @type {Record<Standing, {words: string, tone: string}>}
 */
const STANDINGS = {
  blocking: { words: "Blocking", tone: "fail" },
  breaking: { words: "Breaking", tone: "fail" },
  warning: { words: "Warning", tone: "warn" },
  accepted: { words: "Accepted", tone: "pass" },
  "non-breaking": { words: "Not breaking", tone: "calm" },
};

/** @type {Finding[]} */
const FINDINGS = Object.keys(STANDINGS)
  .flatMap((standing) => REVIEW?.findings.filter((data) => data.standing === standing) ?? [])
  .map((data) => {
    const impact = new Set(data.impact.map(spotAt));
    return { data, spots: data.spots.map(spotAt), impact, tables: new Set([...impact].map((spot) => spot.table)) };
  });

/**
 * Whether the spot's every value may change: it is in the impact, or all of its table is.
 * @param {Finding} finding
 * @param {Spot} spot
 */
function covers({ impact }, spot) {
  return impact.has(spot) || impact.has(spot.table.whole);
}

/**
 * What it reaches along no link, as through a hook or a setting.
 * @param {Finding} finding
 */
function reachedWithoutLink(finding) {
  const { spots, impact } = finding;
  const starts = new Set(spots);
  const carries = (/** @type {Link} */ { source }) =>
    covers(finding, source) || starts.has(source) || starts.has(source.table.whole);
  return [...impact].filter((spot) => !linksAt(spot, "source").some(carries));
}

/** The findings in the spot, in its table as a whole or, for a table, in any of its columns. @param {Spot} spot */
function findingsIn(spot) {
  return FINDINGS.filter(({ spots }) => spots.some((own) => isAbout(spot, own)));
}

/** The findings elsewhere that reach the spot or, for a table, any part of it. @param {Spot} spot */
function findingsReaching(spot) {
  const own = new Set(findingsIn(spot));
  return FINDINGS.filter((one) => !own.has(one) && (spot.column ? covers(one, spot) : one.tables.has(spot.table)));
}
