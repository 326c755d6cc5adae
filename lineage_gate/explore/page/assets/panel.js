// The panel. It is drawn only when what it says changes, so that it keeps its place and its opened lists.

const panel = byId("panel", HTMLElement);

/** @param {FullTrace} full @param {State} [earlier] What it was last drawn for. */
function drawPanel(full, earlier) {
  const { finding, domain, selected, missing, filters } = state;
  const isSameTopic = earlier && topicOf(earlier) === topicOf(state);
  if (isSameTopic && earlier.missing === missing && (earlier.filters === filters || !topicOf(state))) return;
  const parts = finding
    ? findingDetails(finding, full)
    : domain
      ? domainDetails(domain, full)
      : selected
        ? details(selected, full)
        : overview();
  if (missing) parts.unshift(warning(`${missing} is not in this lineage.`));
  const [focused, top] = [panel.contains(document.activeElement) && document.activeElement, panel.scrollTop];
  panel.replaceChildren(...parts.filter((part) => part instanceof Node));
  panel.scrollTop = isSameTopic ? top : 0;
  // A button that every panel of its kind has keeps the focus, so that it can be pressed again.
  if (focused) takeFocus(document.getElementById(focused.id) ?? panel.querySelector("h2"));
}
