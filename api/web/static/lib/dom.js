// Builds elements. Children become text nodes, never markup, so any name is safe to show.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, any>} Attributes `onx` is a listener, `--x` a CSS variable; false and null are left out. */

/** @type {(children: Child[]) => (Node | string)[]} */
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** @type {<E extends Element>(element: E, attributes: Attributes, children: Child[]) => E} */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(name: string) => Child} A name such as row=1,column=2 then wraps between its fields. */
export const breakable = (name) => name.split(/(?<=,)(?=[^,=]+=)/).map((field, i) => [i > 0 && h("wbr"), field]);

/** @type {(id: string) => HTMLElement | null} */
export const byId = (id) => (id ? document.getElementById(id) : null);

/**
 * Replaces an element's children. The focus passes to the new element of the same id, and
 * whatever scrolls sideways stays where it was scrolled to.
 * @type {(element: Element, ...children: Child[]) => void}
 */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) ? document.activeElement.id : "";
  const offsets = Array.from(element.querySelectorAll(".scroll"), ({ scrollLeft }) => scrollLeft);
  element.replaceChildren(...present(children));
  for (const [i, scroller] of element.querySelectorAll(".scroll").entries()) if (offsets[i]) scroller.scrollLeft = offsets[i];
  byId(focused)?.focus({ preventScroll: true });
}
