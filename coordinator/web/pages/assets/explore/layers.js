// The switches for what the board shows. They are remembered, where the browser lets them be.

import { byId } from "../lib/dom.js";

const KEY = "five.layers";
const boxes = [...byId("layers").querySelectorAll("input")];

/** @returns {Record<string, boolean>} */
export const layers = () => Object.fromEntries(boxes.map(({ name, checked }) => [name, checked]));

/** @param {() => unknown} changed */
export function prepareLayers(changed) {
  try {
    const stored = JSON.parse(localStorage.getItem(KEY) ?? "{}");
    for (const box of boxes) box.checked = stored[box.name] ?? box.checked;
    byId("layers").addEventListener("change", () => localStorage.setItem(KEY, JSON.stringify(layers())));
  } catch {
    // They keep their defaults.
  }
  byId("layers").addEventListener("change", changed);
}
