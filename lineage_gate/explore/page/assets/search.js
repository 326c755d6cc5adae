// The search box.

const MOST_MATCHES = 30;
const searchBox = byId("search", HTMLInputElement);
const results = byId("results", HTMLElement);

/** Made at the first search. @type {SearchEntry[] | undefined} */
let searchIndex;
let activeResult = 0;

/** The text in lower case, without quotes, and with a space for an underscore or hyphen. @param {string} text */
function plain(text) {
  return text
    .toLowerCase()
    .replace(/["`[\]]/g, "")
    .replace(/[\s_-]+/g, " ");
}

/** @param {Table} table @returns {SearchEntry[]} */
function searchEntries(table) {
  const { id, about, biKind, path } = table.data;
  const names = [id, about.relation].flatMap((name) => (name ? plain(name) : []));
  const title = plain(`${about.label ?? ""} ${biKind ?? ""}`);
  const facts = plain([path, about.owner, about.group, about.namespace, about.job].join("\t"));
  const whole = { spot: table.whole, own: plain(titleOf(table)), names: `${names.join("\n")}\n${title}`, facts };
  const columns = table.columns.map((spot) => {
    const own = plain(spot.column?.name ?? "");
    return { spot, own, names: names.map((name) => `${name}.${own}\n`).join(""), facts: "" };
  });
  return [whole, ...columns];
}

/** Every word must occur. What the text names as a reference comes first. @param {string} query */
function matchesOf(query) {
  const words = query.split(/\s+/).map(plain).filter(Boolean);
  const [phrase, last] = [words.join(" "), words.at(-1)];
  if (!last) return [];
  searchIndex ??= TABLES.flatMap(searchEntries);
  const named = spotNamed(query);
  /** The best first. @type {((entry: SearchEntry) => boolean)[]} */
  const fits = [
    ({ spot }) => spot === named,
    ({ own, names }) => own === phrase || names.includes(`.${phrase}\n`) || names.includes(`\n${phrase}\n`),
    ({ own }) => own === last,
    ({ own }) => own.startsWith(phrase),
    ({ own }) => own.includes(phrase),
    ({ own }) => own.startsWith(last),
    ({ own }) => own.includes(last),
    ({ names }) => words.every((word) => names.includes(word)),
    () => true,
  ];
  const placeOf = (/** @type {SearchEntry} */ entry) => {
    const { column, table } = entry.spot;
    const fit = column?.role === "join" ? fits.length : fits.findIndex((test) => test(entry));
    return 3 * fit + (!column ? 0 : table.data.target ? 1 : 2);
  };
  return searchIndex
    .filter(
      ({ spot, names, facts }) => spot === named || words.every((word) => names.includes(word) || facts.includes(word)),
    )
    .map((entry) => ({ spot: entry.spot, rank: placeOf(entry) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ spot }) => spot);
}

function showResults() {
  const matches = matchesOf(searchBox.value);
  const options = matches.slice(0, MOST_MATCHES).map((spot, index) => {
    const option = Object.assign(spotItem(spot, kindOf(spot)), { id: `result-${index}`, role: "option", tabIndex: -1 });
    option.addEventListener("click", leaveSearch);
    return option;
  });
  const rest = matches.length - options.length;
  const remark = rest ? `${rest.toLocaleString("en")} more: add a word` : !matches.length && "Nothing has that name";
  results.replaceChildren(...options, ...(remark ? [make("p", "faint", remark)] : []));
  openResults(searchBox.value.trim() !== "");
  activate(0);
}

/** Empties the box for the next search, and gives the focus to the selection. */
function leaveSearch() {
  searchBox.value = "";
  searchBox.blur();
  takeFocus(shownButton(state.selected));
}

/** @param {boolean} isOpen */
function openResults(isOpen) {
  results.hidden = !isOpen;
  searchBox.setAttribute("aria-expanded", String(isOpen));
}

/** @param {number} index */
function activate(index) {
  const options = [...results.querySelectorAll("button")];
  activeResult = (index + options.length) % Math.max(options.length, 1);
  options.forEach((option, at) => option.setAttribute("aria-selected", String(at === activeResult)));
  searchBox.setAttribute("aria-activedescendant", options[activeResult]?.id ?? "");
  options[activeResult]?.scrollIntoView({ block: "nearest" });
}

function listenToSearch() {
  searchBox.addEventListener("input", showResults);
  searchBox.addEventListener("focus", showResults);
  searchBox.addEventListener("blur", () => openResults(false));
  // Otherwise the box loses focus, and the list closes before the click lands.
  results.addEventListener("mousedown", (event) => event.preventDefault());
  searchBox.addEventListener("keydown", (event) => {
    if (event.key === "ArrowDown" || event.key === "ArrowUp")
      activate(activeResult + (event.key === "ArrowUp" ? -1 : 1));
    else if (event.key === "Enter") results.querySelectorAll("button")[activeResult]?.click();
    else if (event.key === "Escape") leaveSearch();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
