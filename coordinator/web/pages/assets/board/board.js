// A board to play on, by mouse, touch or keyboard.

import { nameOf, pointOf } from "../lib/cells.js";
import { button, h, isRepeat, onAction, show, svg } from "../lib/dom.js";
import { Gestures } from "./gestures.js";
import {
  clamped,
  drawStone,
  FARTHEST,
  fitted,
  layers,
  LEAST_FITTED_SPAN,
  placed,
  viewBox,
  WIDEST_PLAYABLE,
} from "./picture.js";

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_STEP = 1.3;

export class Board {
  #element = svg("svg", {
    class: "board",
    tabindex: 0,
    role: "application",
    "aria-label": "Board. The arrow keys choose a cell, and Enter plays it.",
  });
  #picture = svg("g");
  #pointers = svg("g");
  #caption = h("p", { class: "board-caption", "aria-live": "polite" });
  #tools = h(
    "div",
    { class: "board-tools row", hidden: true, "data-repeats": true },
    button("in", "", { "aria-label": "Zoom in" }, "+"),
    button("out", "", { "aria-label": "Zoom out" }, "−"),
    button("fit", "", {}, "Fit"),
  );
  /** @type {import("./picture.js").Scene} */
  #scene = { board: "", stones: [], marks: [] };
  #view = { x: 0, y: 0, span: 1 };
  #cursor = "a1";
  /** @type {string | null} */
  #hovered = null;
  /** @type {string | null} */
  #nextColor = null;

  /**
   * @param {HTMLElement} parent
   * @param {(cell: string, isEmpty: boolean) => unknown} pick
   */
  constructor(parent, pick) {
    this.#element.append(this.#picture, this.#pointers);
    parent.append(h("div", { class: "board-frame" }, this.#element, this.#tools), this.#caption);
    const gestures = new Gestures(this.#element, {
      isOn: () => this.#isUnbounded,
      pan: (right, down) => {
        const { x, y, span } = this.#view;
        this.#look({ x: x - right * span, y: y + down * span, span });
      },
      zoom: (factor) => this.#zoom(factor),
    });
    onAction(this.#tools, {
      in: () => this.#zoom(1 / ZOOM_STEP),
      out: () => this.#zoom(ZOOM_STEP),
      fit: () => this.#look(fitted(this.#scene)),
    });
    /** @param {string | null} cell */
    const choose = (cell) => {
      if (cell && this.#isOverview) this.#zoomTo(cell);
      else if (cell) pick(cell, !this.#stoneAt(cell));
    };
    this.#element.addEventListener("mousedown", (event) => {
      // After a click the arrow keys are the page's, not the board's or a field's.
      event.preventDefault();
      if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
      this.#element.blur();
    });
    this.#element.addEventListener("click", (event) => {
      if (!gestures.wasDragged && !isRepeat(event)) choose(this.#cellUnder(event));
    });
    this.#element.addEventListener("pointermove", (event) => {
      if (event.pointerType === "mouse") this.#point(this.#cellUnder(event));
    });
    this.#element.addEventListener("pointerleave", () => this.#point(null));
    this.#element.addEventListener("blur", () => this.#point(null));
    this.#element.addEventListener("keydown", (event) => {
      if (event.key in ARROWS) this.#moveCursor(ARROWS[event.key]);
      else if (event.key === "Enter" || event.key === " ") choose(this.#cursor);
      else return;
      event.preventDefault();
      event.stopPropagation();
    });
  }

  /**
   * @param {import("./picture.js").Scene} scene
   * @param {string | null} nextColor The colour of the stone that a click would place.
   */
  draw(scene, nextColor) {
    const [old, last] = [this.#scene, scene.stones.at(-1)?.cell];
    [this.#scene, this.#nextColor] = [scene, nextColor];
    if (scene.board !== old.board) {
      this.#view = fitted(scene);
      this.#cursor = nameOf({ x: Math.round(this.#view.x), y: Math.round(this.#view.y) });
    }
    this.#element.classList.toggle("unbounded", this.#isUnbounded);
    this.#tools.hidden = !this.#isUnbounded;
    this.#look(
      scene.board === old.board && last && last !== old.stones.at(-1)?.cell ? this.#viewWith(last) : this.#view,
    );
  }

  get #isUnbounded() {
    return this.#scene.board === "unbounded";
  }

  /** Its cells are too small to be hit. */
  get #isOverview() {
    return this.#view.span > WIDEST_PLAYABLE;
  }

  /**
   * Goes from an overview to a cell, or to the stone that is drawn over it.
   * @param {string} cell
   */
  #zoomTo(cell) {
    const aim = pointOf(cell);
    const stones = this.#scene.stones.map((stone) => pointOf(stone.cell));
    const point = stones.findLast(({ x, y }) => Math.hypot(x - aim.x, y - aim.y) < this.#view.span / 30) ?? aim;
    this.#cursor = nameOf(point);
    this.#look({ ...point, span: LEAST_FITTED_SPAN });
  }

  /** @param {import("./picture.js").View} view */
  #look(view) {
    this.#view = view;
    this.#element.setAttribute("viewBox", viewBox(view));
    show(this.#picture, ...layers(this.#scene, view));
    this.#point(this.#hovered);
  }

  /** @param {number} factor */
  #zoom(factor) {
    this.#look(clamped({ ...this.#view, span: this.#view.span * factor }));
  }

  /** @param {string} cell */
  #viewWith(cell) {
    const [{ x, y }, view] = [pointOf(cell), this.#view];
    const isSeen = Math.max(Math.abs(x - view.x), Math.abs(y - view.y)) < view.span / 2 - 1;
    return isSeen || !this.#isUnbounded ? view : { ...view, x, y };
  }

  /** @param {import("../lib/cells.js").Point} point */
  #cellAt({ x, y }) {
    const [least, most] = this.#isUnbounded ? [-FARTHEST, FARTHEST] : [0, Number(this.#scene.board) - 1];
    return Math.min(x, y) >= least && Math.max(x, y) <= most ? nameOf({ x, y }) : null;
  }

  /** @param {MouseEvent} event */
  #cellUnder({ clientX, clientY }) {
    const [box, { x, y, span }] = [this.#element.getBoundingClientRect(), this.#view];
    return this.#cellAt({
      x: Math.round(x + ((clientX - box.left) / box.width - 0.5) * span),
      y: Math.round(y - ((clientY - box.top) / box.height - 0.5) * span),
    });
  }

  /** @param {string} cell */
  #stoneAt(cell) {
    return this.#scene.stones.find((stone) => stone.cell === cell);
  }

  /** @param {number[]} step */
  #moveCursor([right, up]) {
    const { x, y } = pointOf(this.#cursor);
    this.#hovered = this.#cursor = this.#cellAt({ x: x + right, y: y + up }) ?? this.#cursor;
    this.#look(this.#viewWith(this.#cursor));
  }

  /** @param {string | null} cell */
  #point(cell) {
    this.#hovered = cell;
    const stone = cell && this.#stoneAt(cell);
    const color = !stone && !this.#isOverview && this.#nextColor;
    const ghost = cell && color && drawStone({ cell, color }, this.#view, "data-ghost");
    const cursor = { class: "cursor", x: -0.5, y: -0.5, width: 1, height: 1, rx: 0.15 };
    show(
      this.#pointers,
      svg("rect", { ...cursor, ...placed(this.#view, this.#cursor) }),
      svg("g", { class: "ghost" }, ghost),
    );
    const texts = this.#scene.marks.filter((mark) => mark.cell === cell).map((mark) => mark.text);
    const meaning = [stone && `${stone.color} stone`, ...texts].filter(Boolean).join("; ");
    show(this.#caption, cell && [cell, meaning].filter(Boolean).join(": "));
  }
}
