// The panel. It is drawn only when what it says changes, so that it keeps its place and its opened lists.

const panel = byId("panel", HTMLElement);
/** The overview as the reader left it, to go on down its lists. @type {PanelView | undefined} */
let leftOverview;

/** @param {FullTrace} full @param {State} [earlier] What it was last drawn for. */
function drawPanel(full, earlier) {
  const { finding, domain, selected, missing, filters } = state;
  const isSameTopic = earlier && topicOf(earlier) === topicOf(state);
  if (isSameTopic && earlier.missing === missing && (earlier.filters === filters || !topicOf(state))) return;
  const active = document.activeElement;
  const focused = active instanceof HTMLElement && panel.contains(active) ? active : null;
  const left = { parts: [...panel.children], top: panel.scrollTop, focused };
  if (earlier && !topicOf(earlier) && !earlier.missing) leftOverview = left;
  const resumed = topicOf(state) || missing ? undefined : leftOverview;
  const parts = finding
    ? findingDetails(finding, full)
    : domain
      ? domainDetails(domain, full)
      : selected
        ? details(selected, full)
        : (resumed?.parts ?? overview());
  if (missing) parts.unshift(warning(`${missing} is not in this lineage.`));
  panel.replaceChildren(...parts.filter((part) => part instanceof Node));
  panel.scrollTop = resumed?.top ?? (isSameTopic ? left.top : 0);
  showDifferingCells();
  // A button that every panel of its kind has keeps the focus, so that it can be pressed again.
  if (focused) takeFocus(resumed?.focused ?? document.getElementById(focused.id) ?? panel.querySelector("h2"));
}
