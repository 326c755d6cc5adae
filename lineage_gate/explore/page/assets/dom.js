// Building elements. Text only ever becomes a text node, so names and SQL cannot become markup.

const SVG = "http://www.w3.org/2000/svg";

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {...Child} children
 */
function make(tag, classes, ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  for (const child of children) if (child) element.append(typeof child === "string" ? visible(child) : child);
  return element;
}

/**
 * The text with invisible characters spelled out, as in reports. They could hide an edit, or reorder what is shown.
 * @param {string} text
 */
function visible(text) {
  return text.replace(/[^\P{Cc}\t\n\r]|\p{Cf}/gu, (character) => {
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
}

/** @param {string} classes @param {() => void} action @param {...Child} children */
function button(classes, action, ...children) {
  const element = make("button", classes, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @template {HTMLElement} E @param {E} element @param {string} title */
function titled(element, title) {
  element.title = title;
  return element;
}

/**
 * Moves the focus there without scrolling, even if it is no control.
 * @param {HTMLElement | null | undefined} element
 */
function takeFocus(element) {
  if (element && element.tabIndex < 0) element.tabIndex = -1;
  element?.focus({ preventScroll: true });
}

/** A name in the pieces between which a line may break. @param {string} name */
function piecesOf(name) {
  return name.split(/(?<=[_./: -])(?![_./: -])/);
}

/** Text that may also wrap within its long names. @param {string} text */
function breakable(text) {
  return make(
    "span",
    "",
    ...piecesOf(text).flatMap((piece) => (piece.endsWith(" ") ? piece : [piece, make("wbr", "")])),
  );
}

const RULER = /** @type {CanvasRenderingContext2D} */ (make("canvas", "").getContext("2d"));
const FONT_FAMILY = getComputedStyle(document.body).fontFamily;

/** @param {string} text @param {string} font Its weight and size, as canvas.css sets them. */
function widthOfText(text, font) {
  RULER.font = `${font} ${FONT_FAMILY}`;
  return RULER.measureText(visible(text)).width;
}

/** @param {string} name */
function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  svg.appendChild(document.createElementNS(SVG, "use")).setAttribute("href", `#icon-${name}`);
  return svg;
}

/** @template {Element} E @param {string} id @param {new () => E} kind */
function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`The page has no #${id}.`);
  return element;
}

/** @param {number} number @param {string} noun */
function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {number} value @param {number} least @param {number} most */
function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** @template K, V @param {Map<K, V>} map @param {K} key @param {() => V} create */
function ensure(map, key, create) {
  if (!map.has(key)) map.set(key, create());
  return /** @type {V} */ (map.get(key));
}
