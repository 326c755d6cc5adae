// Zooming and panning. The viewport scrolls natively, so wheels, touch and focus all work as usual.

// At `readable`, the smallest text on a card is over 9 pixels high.
const ZOOM = { least: 0.2, readable: 0.8, scrolling: 0.85, most: 2, step: 1.2 };
const MARGIN = 60;
const viewport = byId("viewport", HTMLElement);
const world = byId("world", HTMLElement);
let zoom = 1;
/** Once the reader has zoomed, a new drawing keeps that zoom. */
let isZoomChosen = false;

/** Keeps the point under (x, y) of the viewport in place. @param {number} wanted */
function zoomTo(wanted, x = viewport.clientWidth / 2, y = viewport.clientHeight / 2) {
  const ratio = clamp(wanted, ZOOM.least, ZOOM.most) / zoom;
  const [left, top] = [(viewport.scrollLeft + x) * ratio - x, (viewport.scrollTop + y) * ratio - y];
  zoom *= ratio;
  world.style.zoom = String(zoom);
  world.style.setProperty("--zoom", String(zoom));
  viewport.scrollTo(left, top);
}

/** @param {number} factor @param {number} [x] @param {number} [y] */
function zoomBy(factor, x, y) {
  isZoomChosen = true;
  zoomTo(zoom * factor, x, y);
}

/** Ends the reader's own zoom if a card could not be read at it, or would not fit. */
function dropUnreadableZoom() {
  if (zoom < ZOOM.readable || zoom * SIZE.mostCard > viewport.clientWidth) isZoomChosen = false;
}

/** A drawing that cannot both fit and be read is shown at a comfortable size. @param {Layout} layout */
function fitWidth({ width }) {
  const fitting = Math.min((viewport.clientWidth - 1) / width, 1);
  if (!isZoomChosen) zoomTo(fitting < ZOOM.readable ? ZOOM.scrolling : fitting);
}

/** @param {Layout} layout */
function fitAll({ width, height }) {
  zoomBy(Math.min((viewport.clientWidth - 1) / width, (viewport.clientHeight - 90) / height, 1) / zoom);
}

/**
 * Scrolls an element into view.
 * @param {HTMLElement} element
 * @param {DOMRect | null} [before] Where it was before the drawing changed. Null centres one that is new.
 */
function keepInView(element, before) {
  if (before) {
    const now = element.getBoundingClientRect();
    viewport.scrollBy(now.left - before.left, now.top - before.top);
  }
  const [box, frame] = [element.getBoundingClientRect(), viewport.getBoundingClientRect()];
  const isInside =
    box.top >= frame.top + 40 && box.bottom <= frame.bottom - 50 && box.left >= frame.left && box.right <= frame.right;
  if (!isInside || before === null) {
    viewport.scrollBy(
      (box.left + box.right - frame.left - frame.right) / 2,
      (box.top + box.bottom - frame.top - frame.bottom) / 2,
    );
  }
}

/** Shows as much of the lit cards, or of all, as leaves this element in view. @param {HTMLElement} [element] */
function centreDrawing(element) {
  const boxes = [...world.querySelectorAll(".card:not(.dim)")].map((card) => card.getBoundingClientRect());
  if (!boxes.length) return;
  const [frame, own] = [viewport.getBoundingClientRect(), (element?.closest(".card") ?? null)?.getBoundingClientRect()];
  /** @param {"left" | "top"} start @param {"right" | "bottom"} end */
  const shift = (start, end) => {
    const middle = (Math.min(...boxes.map((box) => box[start])) + Math.max(...boxes.map((box) => box[end]))) / 2;
    const wanted = middle - (frame[start] + frame[end]) / 2;
    return own ? clamp(wanted, own[end] - frame[end] + MARGIN, own[start] - frame[start] - MARGIN) : wanted;
  };
  viewport.scrollBy(own ? shift("left", "right") : 0, shift("top", "bottom"));
  // A card can be larger than a small screen.
  if (element) keepInView(element);
}

function listenToPointer() {
  const onWheel = (/** @type {WheelEvent} */ event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const frame = viewport.getBoundingClientRect();
    zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 200), event.clientX - frame.left, event.clientY - frame.top);
  };
  viewport.addEventListener("wheel", onWheel, { passive: false });

  /** @type {{x: number, y: number, travelled: number} | null} */
  let drag = null;
  world.addEventListener("pointerdown", (event) => {
    const isOnCard = event.target instanceof Element && event.target.closest(".card");
    if (isOnCard || event.button !== 0) return;
    drag = { x: event.clientX, y: event.clientY, travelled: 0 };
    world.setPointerCapture(event.pointerId);
  });
  world.addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
    if (!drag) return;
    viewport.scrollBy(drag.x - x, drag.y - y);
    drag = { x, y, travelled: drag.travelled + Math.hypot(drag.x - x, drag.y - y) };
  });
  world.addEventListener("pointerup", () => {
    if (drag && drag.travelled < 4 && topicOf(state)) select(null);
    drag = null;
  });
  world.addEventListener("pointercancel", () => (drag = null));
}
