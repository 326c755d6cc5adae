// The search box.

const MOST_MATCHES = 30;
const searchBox = byId("search", HTMLInputElement);
const results = byId("results", HTMLElement);

/** Made at the first search. @type {{spot: Spot, own: string, full: string}[] | undefined} */
let searchIndex;
let activeResult = 0;

/** Every word must occur. Whole names come before beginnings, and those before the rest. @param {string} query */
function matchesOf(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const last = words.at(-1);
  if (!last) return [];
  const phrase = words.join(" ");
  searchIndex ??= TABLES.flatMap((table) => [table.whole, ...table.columns]).map((spot) => ({
    spot,
    own: (spot.column?.name ?? titleOf(spot.table)).toLowerCase(),
    full: `${referenceOf(spot)} ${spot.column ? "" : wordsFor(spot.table)}`.toLowerCase(),
  }));
  /** @type {Spot[][]} */
  const grades = Array.from({ length: 9 }, () => []);
  for (const { spot, own, full } of searchIndex) {
    if (!words.every((word) => full.includes(word))) continue;
    const grade =
      own === last || own === phrase || full.includes(`.${last} `) ? 0 : own.startsWith(last) ? 1 : own.includes(last) ? 2 : 3;
    grades[spot.column?.role === "join" ? 8 : grade * 2 + (spot.column ? 1 : 0)].push(spot);
  }
  return grades.flat();
}

/** @param {Table} table */
function wordsFor({ data }) {
  return `${data.about.label ?? ""} ${data.biKind ?? ""}`;
}

function showResults() {
  const matches = matchesOf(searchBox.value);
  const options = matches.slice(0, MOST_MATCHES).map((spot, index) => {
    const option = Object.assign(spotItem(spot, kindOf(spot)), { id: `result-${index}`, role: "option", tabIndex: -1 });
    option.addEventListener("click", () => {
      searchBox.value = "";
      shownButton(spot)?.focus({ preventScroll: true });
    });
    return option;
  });
  const rest = matches.length - options.length;
  const remark = rest ? `${rest.toLocaleString("en")} more: add a word` : !matches.length && "Nothing has that name";
  results.replaceChildren(...options, ...(remark ? [make("p", "faint", remark)] : []));
  openResults(searchBox.value.trim() !== "");
  activate(0);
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
    else if (event.key === "Escape") searchBox.blur();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
