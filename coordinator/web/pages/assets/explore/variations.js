// The tree beside the board. Of a large one only the way to the position is unfolded.

import { button, h, muted } from "../lib/dom.js";
import { pathTo, stepsFrom } from "./tree.js";

/** @typedef {import("./tree.js").Step} Step */

const MOST_UNFOLDED_STEPS = 300;
/** Of a fork that is not the position's own. */
const MOST_FOLDED_BRANCHES = 8;

/** @type {WeakMap<Step, boolean>} */
const largeTrees = new WeakMap();

/**
 * A large tree is not counted again, since it seldom gets small.
 * @param {Step} root
 */
function isLarge(root) {
  if (!largeTrees.get(root)) largeTrees.set(root, stepsFrom(root).length > MOST_UNFOLDED_STEPS);
  return largeTrees.get(root);
}

/** @param {Step} step */
const nameOf = ({ move, notes }) => move ?? (notes.setup ? "set-up" : "note");

export class Variations {
  /** @type {Map<string, Step>} */
  #shown = new Map();

  /** @param {string} id A button's value. */
  step(id) {
    return this.#shown.get(id);
  }

  /** @type {(root: Step, at: Step) => HTMLElement[]} */
  draw(root, at) {
    this.#shown.clear();
    if (root.children.length === 0) return [muted("Click the board or paste moves. The arrow keys walk the tree.")];
    const [path, isFolded] = [new Set(pathTo(at)), isLarge(root)];
    /** @type {(step: Step, number: number, isCut?: boolean) => HTMLElement} */
    const chip = (step, number, isCut) => {
      this.#shown.set(String(step.id), step);
      const label = isFolded && step.move && step.parent?.notes.labels?.[step.move];
      const kinds = [(step.notes.comment || step.notes.title) && "commented", isCut && "cut"];
      return button(
        "go",
        step.id,
        { class: kinds.filter(Boolean).join(" "), "aria-current": step === at && "step" },
        step.move && h("small", {}, String(number)),
        nameOf(step),
        label && h("bdi", {}, label),
      );
    };
    /** @type {(step: Step, before: number) => number} */
    const numberOf = (step, before) => before + Number(step.move !== null);
    /** @type {(fork: Step, number: number) => HTMLElement[]} */
    const sideBranches = (fork, number) => {
      const sides = fork.children.slice(1);
      const folded = sides.filter((side) => isFolded && !path.has(side));
      const shown = fork === at ? folded : folded.slice(0, MOST_FOLDED_BRANCHES);
      const chips = shown.map((side) => chip(side, numberOf(side, number), side.children.length > 0));
      this.#shown.set(String(fork.id), fork);
      if (shown.length < folded.length) chips.push(button("go", fork.id, {}, `+${folded.length - shown.length}`));
      const rows = sides.filter((side) => !folded.includes(side)).map((side) => line(side, number));
      return [...(chips.length > 0 ? [chips] : []), ...rows].map((row) => h("div", { class: "branch" }, ...row));
    };
    /** @type {(first: Step, before: number) => HTMLElement[]} */
    const line = (first, before) => {
      const parts = [];
      for (let [step, number] = [first, before]; step; [step, number] = [step.children[0], numberOf(step, number)]) {
        const fork = step !== first ? step.parent : null;
        // The position is in a side branch, so the rest of this line can wait.
        const isLeft = isFolded && fork !== null && fork !== at && path.has(fork) && !path.has(step);
        if (step.parent) parts.push(chip(step, numberOf(step, number), isLeft && step.children.length > 0));
        if (fork && fork.children.length > 1) parts.push(...sideBranches(fork, number));
        if (isLeft) break;
      }
      return parts;
    };
    return line(root, 0);
  }
}
