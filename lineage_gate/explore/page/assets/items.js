// The parts that every panel is made of.

const MOST_LISTED = 12;
/** Of the items that take several lines. */
const MOST_CALLOUTS = 5;
const SQL_PIECE =
  /('(?:[^']|'')*'|\b\d+(?:\.\d+)?\b)|\b(and|as|between|by|case|desc|distinct|else|end|filter|from|in|is|like|not|null|or|order|over|partition|select|then|when|where)\b|(\w+)(?=\()|\w+|[^]/gi;

/**
 * A titled part of the panel, or nothing when it would be empty.
 * @param {string} title
 * @param {(HTMLElement | null | undefined | false | "")[]} items
 * @param {string} [count] Stands beside the title.
 */
function section(title, items, count = "") {
  const present = items.filter((item) => item instanceof HTMLElement);
  if (!present.length) return null;
  const head = make("div", "section-head", make("h3", "", title), count && make("span", "remark", count));
  return make("section", "", head, ...folded(present));
}

/** The first few items, and a button for the others. @param {HTMLElement[]} items */
function folded(items) {
  const most = items[0].matches(".callout, .change") ? MOST_CALLOUTS : MOST_LISTED;
  const rest = items.slice(most);
  if (rest.length < 2) return items;
  const unfold = () => {
    more.replaceWith(...rest);
    takeFocus(rest[0]);
  };
  const more = button("more", unfold, `Show ${rest.length.toLocaleString("en")} more`);
  return [...items.slice(0, most), more];
}

/** @param {string} text @param {string} [classes] */
function sqlBlock(text, classes = "") {
  const block = make("pre", classes);
  for (const [piece, literal, keyword, call] of visible(text).matchAll(SQL_PIECE)) {
    const kind = literal ? "literal" : keyword ? "keyword" : call ? "call" : "";
    block.append(kind ? make("span", kind, piece) : piece);
  }
  block.normalize();
  return block;
}

/** A shell line, which wraps between its words only. @param {string} command */
function commandBlock(command) {
  return make("pre", "command", ...command.split(/( )/).map((word) => (word === " " ? word : make("span", "", word))));
}

/** @param {Spot} spot @param {string} remark @param {Change | null} [change] Is shown in place of the remark. */
function spotItem(spot, remark, change = null) {
  const { table, column } = spot;
  const owner = column && make("span", "faint", breakable(`${table.data.name}.`));
  const name = make("span", "name", owner, breakable(column?.name ?? titleOf(table)));
  const item = button("item", () => select(spot), tileOf(table), name, make("span", "remark", change ?? remark));
  if (change) item.dataset.change = change;
  return titled(item, [labelOf(spot), remark].filter(Boolean).join(" · "));
}

/** A metric or consumer, with its owner. @param {Table} table */
function consumerItem({ whole, data }) {
  return spotItem(whole, data.about.owner ?? kindOf(whole));
}

/** Metrics first, and dashboards before the charts on them. @param {Iterable<Table>} tables */
function consumersAmong(tables) {
  const isPart = (/** @type {Table} */ table) => Number(table.data.kind === "exposure" && table.out.length > 0);
  return [...tables].filter(isConsumer).sort((a, b) => a.lane - b.lane || isPart(a) - isPart(b));
}

/**
 * The content as a link, if the address is that of a web page.
 * @param {string | undefined} url
 * @param {Node | string} content
 */
function linked(url, content) {
  if (!url || !/^https?:\/\//i.test(url)) return content;
  return Object.assign(make("a", "", content), { href: url, rel: "noreferrer" });
}

/** @param {CheckData} check */
function checkItem({ at, name, status, message, root }) {
  if (status === "pass") return make("p", "passed", statusDot(status, false), make("span", "", name));
  const spot = spotAt(at);
  return button(
    `callout ${status}`,
    () => select(spot),
    make("strong", "", statusDot(status, root), root ? "Likely root cause" : STATUS_WORDS[status]),
    make("code", "", labelOf(spot)),
    make("span", "faint", message ? `${name}: ${message}` : name),
  );
}

/** The head of the panel. @param {Child[]} kind What it is about. @param {...Child} names */
function heading(kind, ...names) {
  const copy = button("tool", () => copyLink(copy), icon("link"));
  const close = button("tool", () => select(null), icon("close"));
  const tools = [titled(copy, "Copy a link to this view"), titled(close, "Clear the selection")];
  return make("header", "", make("div", "kind", make("span", "what", ...kind), ...tools), ...names);
}

/** @param {HTMLElement} control */
async function copyLink(control) {
  // A sandboxed frame cannot keep its address up to date.
  const link = `${location.href.split("#")[0]}${addressOfState()}`;
  try {
    await navigator.clipboard.writeText(link);
    control.replaceChildren("Copied");
    setTimeout(() => control.replaceChildren(icon("link")), 1500);
  } catch {
    prompt("A link to this view", link);
  }
}
