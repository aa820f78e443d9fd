// Building and refreshing elements. Text only ever becomes a text node, so a name cannot become markup.

/** @typedef {Node | string | number | false | undefined} Child */

const SVG_TAGS = ["svg", "path"];

/**
 * @param {string} tag
 * @param {Record<string, string | (() => unknown)>} attributes A function is the handler of clicks.
 * @param {Child[]} children
 */
export function h(tag, attributes, ...children) {
  const element = SVG_TAGS.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.onclick = value;
    else element.setAttribute(name, value);
  }
  for (const child of children) {
    if (child !== false && child !== undefined) element.append(child instanceof Node ? child : `${child}`);
  }
  return element;
}

/**
 * @param {string[]} headings
 * @param {Element[]} rows
 */
export function grid(headings, rows) {
  const head = h("tr", {}, ...headings.map((heading) => h("th", { scope: "col" }, heading)));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows));
}

/** @param {Child[]} children */
export const cell = (...children) => h("td", {}, ...children);

/**
 * Make `parent` show `wanted`, keeping the elements that it has, so that a refresh costs no focus or click.
 * @param {Element} parent
 * @param {Node[]} wanted
 */
export function show(parent, ...wanted) {
  for (const [index, next] of wanted.entries()) {
    const old = parent.childNodes[index];
    if (!old) parent.append(next);
    else if (old instanceof Element && next instanceof Element && isSame(old, next)) update(old, next);
    else if (!old.isEqualNode(next)) old.replaceWith(next);
  }
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @type {(old: Element, next: Element) => boolean} */
const isSame = (old, next) =>
  old.tagName === next.tagName && old.getAttribute("data-key") === next.getAttribute("data-key");

/** @type {(old: Element, next: Element) => void} */
function update(old, next) {
  for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) old.setAttribute(name, value);
  if (old instanceof HTMLElement && next instanceof HTMLElement) old.onclick = next.onclick;
  show(old, ...next.childNodes);
}
