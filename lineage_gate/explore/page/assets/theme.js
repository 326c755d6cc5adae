// Light or dark: the system's, until the reader chooses.

const THEME_KEY = "lineage-gate-theme";

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A sandboxed frame has no storage, so the choice lasts until the page is left.
  }
}

function restoreTheme() {
  withStorage((storage) => (document.documentElement.style.colorScheme = storage.getItem(THEME_KEY) ?? ""));
}

/** Choosing the system's own theme follows the system again. */
function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (style.colorScheme || system) === "dark" ? "light" : "dark";
  style.colorScheme = wanted === system ? "" : wanted;
  withStorage((storage) => storage.setItem(THEME_KEY, style.colorScheme));
}
