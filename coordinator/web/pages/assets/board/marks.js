// The marks on empty cells. Each has a shape of its own, so that none is told by colour alone.

import { h, svg } from "../lib/dom.js";

/**
 * @typedef {object} Mark
 * @property {string} cell
 * @property {keyof typeof SHAPES} kind
 * @property {string} text What it means for this cell.
 * @property {string} [label]
 * @property {number} [strength] From 0 to 1.
 * @property {boolean} [isAside] Whether it is small, in the cell's corner, and above the stones.
 */

/** @type {(radius: number, x?: number, y?: number) => string} */
const disc = (radius, x = 0, y = 0) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;

const SQUARE = "M-.47 -.47h.94v.94h-.94z";
const TICK = "M-.15 0l.11 .12l.19 -.23";

/** A plate and a sign on it, the lowest layer first. */
const SHAPES = {
  allowed: ["M-.5 -.5h1v1h-1z"],
  heat: [SQUARE],
  zone: [SQUARE],
  blank: [],
  open: [disc(0.17)],
  lost: ["", "M-.1 -.1l.2 .2m0 -.2l-.2 .2"],
  drawn: ["", "M-.14 -.06h.28m0 .12h-.28"],
  covered: ["", TICK],
  /** One of many wins. */
  wins: ["", TICK],
  proved: [disc(0.3), TICK],
  won: [disc(0.3), TICK],
  working: ["M0 -.36l.36 .36l-.36 .36l-.36 -.36z"],
  best: [disc(0.44)],
  mirror: ["", "M-.2 -.12h.4m0 .24h-.4"],
  count: [disc(0.36)],
  offer: [disc(0.42)],
  advice: [disc(0.34)],
  forbidden: [disc(0.3), "M-.16 0h.32"],
  branch: [disc(0.27)],
  label: [disc(0.36)],
  hint: ["", "M-.4 .18v.22h.22"],
  pin: [disc(0.19, 0.33, -0.33), "M.33 -.42v.19m-.08 -.08l.08 .08l.08 -.08"],
  ban: [disc(0.19, 0.33, -0.33), "M.25 -.25l.16 -.16"],
};
const LAYERS = Object.keys(SHAPES);

/** @param {Mark[]} marks */
export const layered = (marks) => marks.toSorted((a, b) => LAYERS.indexOf(a.kind) - LAYERS.indexOf(b.kind));

/**
 * About its width in Latin letters.
 * @param {string} label
 */
const breadth = (label) => [...label].reduce((sum, letter) => sum + (letter < "\u1100" ? 0.8 : 1.1), 0);

/** @type {(mark: Pick<Mark, "kind" | "label" | "strength">, attributes?: Record<string, string>) => SVGElement} */
export function drawMark({ kind, label, strength }, attributes = {}) {
  const [plate, sign] = SHAPES[kind];
  return svg(
    "g",
    { class: `mark mark-${kind}`, ...attributes },
    plate && svg("path", { class: "plate", d: plate, opacity: strength }),
    sign && svg("path", { class: "sign", d: sign }),
    label && svg("text", { transform: `scale(${Math.min(1, 2.4 / breadth(label))})` }, label),
  );
}

/**
 * The items of a legend.
 * @param {Partial<Record<Mark["kind"], string>>} meanings
 * @param {Mark[]} marks Only the kinds among these are listed.
 */
export function legend(meanings, marks) {
  const entries = /** @type {[Mark["kind"], string][]} */ (Object.entries(meanings));
  const used = entries.filter(([kind]) => marks.some((mark) => mark.kind === kind));
  const frame = { viewBox: "-.55 -.55 1.1 1.1", "aria-hidden": "true" };
  return used.map(([kind, meaning]) => h("li", {}, svg("svg", frame, drawMark({ kind })), meaning));
}

/** @type {(cells: string[]) => Mark[]} */
export const adviceMarks = (cells) =>
  cells.map((cell, index) => ({
    cell,
    kind: "advice",
    label: String(index + 1),
    text: `the engine’s choice ${index + 1}`,
  }));
