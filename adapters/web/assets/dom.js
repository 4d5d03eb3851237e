// @ts-check
// Builds nodes, and updates the page with them in place, so that focus, typed
// text and scroll positions outlast an update. A string is only ever text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Props */

const handlers = ["onclick", "onsubmit", "oninput", "onfocus", "onblur", "onkeydown"];
const svgTags = ["svg", "path"];

/**
 * Makes an element. `data-key` tells it from its siblings in an update.
 * @param {string} tag
 * @param {Props} props
 * @param {...(Child | Child[])} children
 */
export function el(tag, props = {}, ...children) {
  const node = svgTags.includes(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(props)) {
    if (typeof value === "function") Reflect.set(node, name, value);
    else if (value !== undefined && value !== false) setAttribute(node, name, value === true ? "" : String(value));
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/** @param {HTMLElement | SVGElement} node @param {string} name @param {string} value */
function setAttribute(node, name, value) {
  if (name === "style") node.style.cssText = value; // the content policy refuses the attribute
  else node.setAttribute(name, value);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Makes an element's children match the given ones.
 * @param {HTMLElement} parent
 * @param {...(Child | Child[])} children
 */
export function update(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && parent.contains(focused);
  const rows = () => [...parent.querySelectorAll("li[tabindex]")];
  const row = hadFocus ? rows().findIndex((row) => row.contains(focused)) : -1;
  matchChildren(parent, el("div", {}, ...children));
  if (!hadFocus || document.activeElement === focused) return;
  // The row that has moved up gets the focus, and none of its buttons, so that a second Enter does nothing.
  const nextRow = row < 0 ? undefined : (rows()[row] ?? rows().at(-1));
  const heirs = [focused, nextRow, parent.closest("section, header, dialog") ?? byId("needs").closest("section")];
  heirs.some((heir) => focusQuietly(heir));
}

/** Scrolls nothing, and reports whether the element could take the focus. @param {Element | null | undefined} node */
export function focusQuietly(node) {
  if (node instanceof HTMLElement) node.focus({ preventScroll: true });
  return document.activeElement === node;
}

/** @param {Element} parent @param {Element} model */
function matchChildren(parent, model) {
  const old = keyed(parent);
  const wanted = keyed(model);
  for (const [key, node] of old) if (!wanted.has(key)) node.remove();
  let next = parent.firstChild;
  for (const [key, fresh] of wanted) {
    const node = old.get(key) ?? fresh;
    if (node !== fresh) match(node, fresh);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Element} parent */
function keyed(parent) {
  /** @type {Map<string, ChildNode>} */
  const nodes = new Map();
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const node of parent.childNodes) {
    const key = `${node.nodeName} ${node instanceof Element ? node.getAttribute("data-key") : ""}`;
    counts.set(key, (counts.get(key) ?? 0) + 1);
    nodes.set(`${counts.get(key)} ${key}`, node);
  }
  return nodes;
}

/** @param {ChildNode} node @param {ChildNode} model */
function match(node, model) {
  if (!(node instanceof HTMLElement || node instanceof SVGElement) || !(model instanceof Element)) {
    if (node.nodeValue !== model.nodeValue) node.nodeValue = model.nodeValue;
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...model.getAttributeNames()])) {
    const value = model.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue; // what is unfolded is the reader's choice
    if (value === null) node.removeAttribute(name);
    else setAttribute(node, name, value);
  }
  for (const name of handlers) Reflect.set(node, name, Reflect.get(model, name));
  matchChildren(node, model);
}
