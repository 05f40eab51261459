// A board as SVG. One unit is one cell, and rows count upwards.

import { colorOf, columnName, pointOf } from "../lib/cells.js";
import { svg } from "../lib/dom.js";
import { drawMark, layered } from "./marks.js";

/**
 * @typedef {{cell: string, color: string, number?: number, isLast?: boolean}} Stone
 * @typedef {{x: number, y: number, span: number}} View The middle and the width of what is seen.
 * @typedef {object} Scene
 * @property {string} board
 * @property {Stone[]} stones
 * @property {import("./marks.js").Mark[]} marks
 * @property {Stone[]} [coming] A line that has yet to be played.
 * @property {string[]} [five]
 */

export const LEAST_FITTED_SPAN = 16;
export const FARTHEST = 1_000_000;
/** A wider view is an overview: it has fewer lines, no marks, and stones that are larger than a cell. */
export const WIDEST_PLAYABLE = 80;
const OVERVIEW_STONES = 40;

/** @type {(color: string) => SVGElement} */
const shading = (color) =>
  svg(
    "radialGradient",
    { id: `${color}-stone`, cx: 0.36, cy: 0.3, r: 0.75 },
    svg("stop", { class: `lit ${color}`, offset: 0 }),
    svg("stop", { class: `shaded ${color}`, offset: 1 }),
  );
document.body.append(svg("svg", { class: "unseen", "aria-hidden": "true" }, shading("black"), shading("white")));

/** @type {(moves: string[], isNumbered: boolean) => Stone[]} */
export const stonesOf = (moves, isNumbered) =>
  moves.map((cell, ply) => ({
    cell,
    color: colorOf(ply),
    number: isNumbered ? ply + 1 : undefined,
    isLast: ply === moves.length - 1,
  }));

/**
 * A whole board with its coordinates or, on the unbounded one, all the stones.
 * @type {(scene: Scene) => View}
 */
export function fitted({ board, stones }) {
  if (board !== "unbounded") {
    const middle = (Number(board) - 1) / 2 - 0.25;
    return { x: middle, y: middle, span: Number(board) + 0.9 };
  }
  const points = stones.length > 0 ? stones.map(({ cell }) => pointOf(cell)) : [{ x: 7, y: 7 }];
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, right, low, high] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const span = Math.max(LEAST_FITTED_SPAN, 1.15 * Math.max(right - left, high - low) + 6);
  return clamped({ x: (left + right) / 2, y: (low + high) / 2, span });
}

/** @type {(view: View) => View} */
export const clamped = (view) => ({ ...view, span: Math.min(3 * FARTHEST, Math.max(6, view.span)) });

/** @param {View} view */
export const viewBox = ({ span }) => `${-span / 2} ${-span / 2} ${span} ${span}`;

/**
 * Places are relative to the view, as SVG's numbers are too coarse for far cells.
 * @type {(view: View, cell: string) => {transform: string}}
 */
export function placed(view, cell) {
  const { x, y } = pointOf(cell);
  return { transform: `translate(${x - view.x} ${view.y - y})` };
}

/**
 * The cells from one line to the next.
 * @param {number} span
 */
const pitch = (span) => (span > WIDEST_PLAYABLE ? 10 ** Math.ceil(Math.log10(span / 50)) : 1);

/** @type {(board: string, middle: number, span: number) => number[]} */
function lines(board, middle, span) {
  const step = pitch(span);
  const [first, length] =
    board === "unbounded" ? [Math.floor((middle - span / 2) / step), Math.ceil(span / step) + 2] : [0, Number(board)];
  return Array.from({ length }, (_, index) => (first + index) * step);
}

/** @type {(board: string, view: View) => SVGElement} */
function grid(board, view) {
  const xs = lines(board, view.x, view.span).map((x) => x - view.x);
  const ys = lines(board, view.y, view.span).map((y) => view.y - y);
  const path = [...xs.map((x) => `M${x} ${ys[0]}V${ys.at(-1)}`), ...ys.map((y) => `M${xs[0]} ${y}H${xs.at(-1)}`)];
  const size = Number(board);
  const corners =
    size >= 11
      ? [3, size - 4].flatMap((x) => [
          [x, 3],
          [x, size - 4],
        ])
      : [];
  const stars = size % 2 === 1 ? [...corners, [(size - 1) / 2, (size - 1) / 2]] : corners;
  const dots = stars.map(([x, y]) => svg("circle", { class: "star", cx: xs[x], cy: ys[y], r: 0.08 }));
  return svg(
    "g",
    {},
    svg("path", { class: "grid", d: path.join(""), "stroke-width": Math.max(0.025, view.span / 900) }),
    ...dots,
  );
}

/** @type {(board: string, view: View) => SVGElement} */
function coordinates(board, view) {
  const isUnbounded = board === "unbounded";
  const [half, scale] = [view.span / 2, isUnbounded ? view.span / 16 : 1];
  const edge = half - 0.35 * scale;
  const [xs, ys] = [lines(board, view.x, view.span), lines(board, view.y, view.span)];
  const isLettered = Math.min(xs[0], ys[0]) > -3 && Math.max(...xs, ...ys) < 28;
  const digits = Math.max(String(xs[0]).length, String(xs.at(-1)).length);
  const step = pitch(view.span) * Math.ceil((scale * (isLettered ? 0.7 : 0.3 + 0.3 * digits)) / pitch(view.span));
  /** @type {(all: number[], middle: number) => number[]} */
  const labelled = (all, middle) =>
    all.filter(
      (at) =>
        at % step === 0 &&
        middle - at < edge - 0.4 &&
        at - middle < half - 0.3 * scale &&
        (!isLettered || (at >= 0 && at < 26)),
    );
  /** @type {(x: number, y: number, text: string | number) => SVGElement} */
  const label = (x, y, text) => svg("text", { class: "coordinate", x: x / scale, y: y / scale }, String(text));
  const margin = "M-8 -8h.7V7.3H8V8H-8z";
  return svg(
    "g",
    // Browsers limit the size of a font.
    { "font-size": 0.36, transform: `scale(${scale})` },
    isUnbounded && svg("path", { class: "margin", d: margin }),
    ...labelled(xs, view.x).map((x) => label(x - view.x, edge, isLettered ? columnName(x) : x)),
    ...labelled(ys, view.y).map((y) => label(-edge, view.y - y, isLettered ? y + 1 : y)),
  );
}

/** @type {(stone: Stone, view: View, name?: string) => SVGElement} */
export function drawStone({ cell, color, number, isLast }, view, name = "data-stone") {
  const size = view.span > WIDEST_PLAYABLE ? view.span / OVERVIEW_STONES : name === "data-coming" ? 0.72 : 1;
  return svg(
    "g",
    { transform: `${placed(view, cell).transform} scale(${size})`, [name]: cell },
    name === "data-stone" && svg("circle", { class: "shadow", r: 0.46, cx: 0.03, cy: 0.05 }),
    svg("circle", { class: `stone ${color}`, r: 0.46, fill: `url(#${color}-stone)` }),
    isLast && svg("circle", { class: "last", r: number ? 0.43 : 0.2 }),
    number !== undefined && svg("text", { class: `numeral ${color}` }, String(number)),
  );
}

/** @type {(five: string[], view: View) => SVGElement | false} */
function drawFive(five, view) {
  const points = five.map(pointOf).map(({ x, y }) => `${x - view.x} ${view.y - y}`);
  return (
    five.length > 0 && svg("path", { class: "five", d: `M${points[0]}L${points.at(-1)}`, "data-five": five.join(" ") })
  );
}

/** @type {(scene: Scene, view: View) => SVGElement[]} */
export function layers({ board, stones, marks, coming = [], five = [] }, view) {
  const shown = view.span > WIDEST_PLAYABLE ? [] : layered(marks);
  /** @param {boolean} areAside */
  const drawMarks = (areAside) =>
    shown
      .filter(({ isAside = false }) => isAside === areAside)
      .map((mark) => {
        const transform = placed(view, mark.cell).transform + (areAside ? " translate(.3 -.3) scale(.7)" : "");
        return drawMark(mark, { transform, "data-cell": mark.cell });
      });
  return [
    grid(board, view),
    svg("g", {}, drawFive(five, view)),
    svg("g", {}, ...drawMarks(false)),
    svg("g", { class: "coming" }, ...coming.map((stone) => drawStone(stone, view, "data-coming"))),
    svg("g", {}, ...stones.map((stone) => drawStone(stone, view))),
    svg("g", {}, ...drawMarks(true)),
    coordinates(board, view),
  ];
}

/**
 * A board to look at.
 * @type {(scene: Scene, label: string) => SVGElement}
 */
export function picture(scene, label) {
  const view = fitted(scene);
  return svg(
    "svg",
    { class: "board", viewBox: viewBox(view), role: "img", "aria-label": label },
    ...layers(scene, view),
  );
}

/**
 * The part of a board that holds some moves, with room around them.
 * @param {string[]} moves
 * @param {import("../lib/cells.js").Point} [middle] By default that of the stones.
 */
export function thumbnail(moves, middle) {
  const points = moves.map(pointOf);
  /** @type {(axis: "x" | "y") => number} */
  const centre = (axis) =>
    Math.round((Math.min(...points.map((it) => it[axis])) + Math.max(...points.map((it) => it[axis]))) / 2);
  const { x, y } = middle ?? (moves.length > 0 ? { x: centre("x"), y: centre("y") } : { x: 0, y: 0 });
  const reach = Math.max(2, ...points.map((point) => Math.max(Math.abs(point.x - x), Math.abs(point.y - y))));
  const view = { x, y, span: 2 * reach + 1.3 };
  const stones = moves.map((cell, ply) => drawStone({ cell, color: colorOf(ply) }, view));
  return svg(
    "svg",
    { class: "board", viewBox: viewBox(view), "aria-hidden": "true" },
    grid("unbounded", view),
    ...stones,
  );
}

/**
 * A named opening, on 15x15.
 * @param {string[]} moves
 */
export const openingThumbnail = (moves) => thumbnail(moves, pointOf(moves[0]));
