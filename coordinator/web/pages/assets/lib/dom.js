// Building and updating elements. Strings only ever become text nodes, so nobody's text is markup.

/** @typedef {Node | string | null | false | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  element.append(...present(children));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const formById = (id) => /** @type {HTMLFormElement} */ (byId(id));

/** @type {(form: HTMLFormElement, name: string) => HTMLInputElement} */
export const field = (form, name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));

/**
 * Gives an element new children, but keeps those that it can, so that a live page loses neither
 * the focus nor a click. Listeners belong on the parent: see `onAction`.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function show(parent, ...children) {
  const wanted = present(children).map((child) => (typeof child === "string" ? new Text(child) : child));
  const old = [...parent.childNodes];
  old.slice(wanted.length).forEach((node) => node.remove());
  wanted.forEach((node, index) => {
    const known = old[index];
    if (!known) {
      parent.append(node);
    } else if (known instanceof Element && node instanceof Element && known.tagName === node.tagName) {
      copyAttributes(node, known);
      show(known, ...node.childNodes);
    } else if (!known.isEqualNode(node)) {
      known.replaceWith(node);
    }
  });
}

/** @type {(from: Element, to: Element) => void} */
function copyAttributes(from, to) {
  // `open` is the reader's to set.
  const stale = to.getAttributeNames().filter((name) => !from.hasAttribute(name) && name !== "open");
  stale.forEach((name) => to.removeAttribute(name));
  for (const { name, value } of from.attributes) {
    if (to.getAttribute(name) !== value) to.setAttribute(name, value);
  }
}

/**
 * Shows a text, or hides the element if there is none.
 * @type {(element: HTMLElement, text: string) => void}
 */
export function say(element, text) {
  show(element, text);
  element.hidden = !text;
  element.removeAttribute("data-outage");
}

const [DOUBLE_TAP_MS, DOUBLE_TAP_PIXELS] = [400, 12];
/** @type {WeakSet<Event>} */
const repeats = new WeakSet();
let lastTap = { time: -Infinity, x: 0, y: 0 };
addEventListener(
  "click",
  (event) => {
    // Not every browser counts taps.
    const [last, { timeStamp: time, clientX: x, clientY: y }] = [lastTap, event];
    const isTap = event instanceof PointerEvent && event.pointerType === "touch";
    const isNear = time - last.time < DOUBLE_TAP_MS && Math.hypot(x - last.x, y - last.y) < DOUBLE_TAP_PIXELS;
    if (isTap) lastTap = { time, x, y };
    if (event.detail > 1 || (isTap && isNear)) repeats.add(event);
  },
  { capture: true },
);

/**
 * Whether a click is the second half of a double one, which lands on whatever the first has put there.
 * @param {Event} event
 */
export const isRepeat = (event) => repeats.has(event);

/**
 * Handles clicks on the buttons within, by their `data-act` and `data-value`. A double click counts
 * once, except within `data-repeats`.
 * @type {(parent: Element, actions: Record<string, (value: string) => unknown>) => void}
 */
export function onAction(parent, actions) {
  parent.addEventListener("click", (event) => {
    const button = event.target instanceof Element && event.target.closest("[data-act]");
    if (!(button instanceof HTMLElement) || (isRepeat(event) && !button.closest("[data-repeats]"))) return;
    actions[button.dataset.act ?? ""]?.(button.dataset.value ?? "");
  });
}

/** @type {(act: string, value: string | number, attributes: Attributes, ...children: Child[]) => HTMLElement} */
export const button = (act, value, attributes, ...children) =>
  h("button", { type: "button", "data-act": act, "data-value": value, ...attributes }, ...children);

/** @type {(parent: Element, enabled: Record<string, boolean>) => void} */
export function enable(parent, enabled) {
  for (const [act, isOn] of Object.entries(enabled)) {
    parent.querySelector(`[data-act="${act}"]`)?.toggleAttribute("disabled", !isOn);
  }
}

/**
 * Until `submit` has settled the form is busy, and is not sent again.
 * @type {(form: HTMLFormElement, submit: () => unknown) => void}
 */
export function onSubmit(form, submit) {
  form.addEventListener("click", (event) => {
    if (isRepeat(event) && event.target instanceof HTMLButtonElement) event.preventDefault();
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    try {
      await submit();
    } finally {
      form.removeAttribute("aria-busy");
    }
  });
}

/** @type {(file: Blob, name: string) => void} */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Calls the action of a key, unless a field has the keyboard.
 * @param {Record<string, () => unknown>} actions
 */
export function onKeys(actions) {
  document.addEventListener("keydown", (event) => {
    if (!(event.key in actions) || isField(event.target) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/** @param {EventTarget | null} target */
export const isField = (target) => target instanceof Element && target.matches("select, textarea, input:not([type])");

/** @param {string} text */
export const muted = (text) => h("p", { class: "muted" }, text);

/**
 * @param {Record<string, string>} columns Each head, with the class of its cells.
 * @param {Child[][]} rows
 * @param {string} ifEmpty
 */
export function table(columns, rows, ifEmpty = "") {
  if (rows.length === 0) return muted(ifEmpty);
  const classes = Object.values(columns);
  const heads = Object.keys(columns).map((head, index) => h("th", { scope: "col", class: classes[index] }, head));
  const body = rows.map((row) => h("tr", {}, ...row.map((cell, index) => h("td", { class: classes[index] }, cell))));
  return h("table", {}, h("thead", {}, h("tr", {}, ...heads)), h("tbody", {}, ...body));
}
