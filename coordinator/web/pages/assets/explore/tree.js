// A tree of variations. Nothing here recurses, as a line may be thousands of moves long.

import { other } from "../lib/words.js";

/**
 * @typedef {import("../board/picture.js").Stone} Stone
 *
 * @typedef {object} Step A move, or a node that only has notes.
 * @property {number} id
 * @property {Step | null} parent
 * @property {Step[]} children The main line first.
 * @property {string | null} move A cell, or `pass`.
 * @property {string | null} color
 * @property {Api.Notes} notes
 * @property {Step} [visited] The child that was last gone through.
 *
 * @typedef {object} Replay
 * @property {Stone[]} stones
 * @property {string} turn
 * @property {number} moves How many were made, passes too.
 * @property {string[]} since The moves since the last pass, set-up stone or move out of turn.
 * @property {boolean} isPlain Whether there was none of these.
 */

let lastId = 0;

/** @type {(parent: Step | null, move?: string | null, color?: string | null, notes?: Api.Notes) => Step} */
export function addStep(parent, move = null, color = null, notes = {}) {
  const step = { id: ++lastId, parent, children: [], move, color, notes };
  parent?.children.push(step);
  return step;
}

/**
 * The step and all below it, parents first and variations in order.
 * @param {Step} top
 */
export function stepsFrom(top) {
  const [steps, waiting] = [/** @type {Step[]} */ ([]), [top]];
  for (let step = waiting.pop(); step; step = waiting.pop()) {
    steps.push(step);
    for (const child of step.children.toReversed()) waiting.push(child);
  }
  return steps;
}

/** @param {Step} top */
export const movesFrom = (top) => stepsFrom(top).filter(({ move }) => move).length;

/** @type {(nodes: Api.TreeNode[]) => Step} */
export function fromNodes(nodes) {
  /** @type {Step[]} */
  const steps = [];
  for (const { parent, move, color, notes } of nodes) {
    steps.push(addStep(parent === null ? null : steps[parent], move, color, notes));
  }
  return steps[0];
}

/** @param {Step} step */
export const hasNotes = ({ notes }) => Object.keys(notes).length > 0;

/** @type {(root: Step) => Api.TreeNode[]} */
export function toNodes(root) {
  const indices = new Map(stepsFrom(root).map((step, index) => [step, index]));
  return [...indices.keys()].map((step) => ({
    parent: step.parent && (indices.get(step.parent) ?? null),
    move: step.move,
    color: step.color,
    ...(hasNotes(step) && { notes: step.notes }),
  }));
}

/** @type {(end: Step) => Step[]} */
export function pathTo(end) {
  const path = [];
  for (let step = /** @type {Step | null} */ (end); step; step = step.parent) path.push(step);
  return path.reverse();
}

/** @type {(step: Step) => Step | undefined} */
export const nextOf = ({ visited, children }) => (visited && children.includes(visited) ? visited : children[0]);

/** @type {(start: Step) => Step} */
export function endOf(start) {
  let end = start;
  for (let step = nextOf(start); step; step = nextOf(step)) end = step;
  return end;
}

/**
 * The side that has fewer stones, or else Black.
 * @param {Stone[]} stones
 */
export const turnByCount = (stones) =>
  2 * stones.filter(({ color }) => color === "black").length > stones.length ? "white" : "black";

/** @type {(end: Step) => Replay} */
export function replay(end) {
  /** @type {Map<string, Stone>} */
  const stones = new Map();
  const state = { turn: "black", moves: 0, since: /** @type {string[]} */ ([]), isPlain: true };
  const breakLine = () => Object.assign(state, { since: [], isPlain: false });
  for (const { move, color, notes, children } of pathTo(end)) {
    const setup = Object.entries(notes.setup ?? {});
    setup.forEach(([cell, stone]) => (stone ? stones.set(cell, { cell, color: stone }) : stones.delete(cell)));
    if (setup.length > 0) breakLine().turn = color ?? children[0]?.color ?? turnByCount([...stones.values()]);
    if (move && color) {
      if (move === "pass" || color !== state.turn || stones.delete(move)) breakLine();
      else state.since.push(move);
      [state.turn, state.moves] = [other(color), state.moves + 1];
      if (move !== "pass") stones.set(move, { cell: move, color, number: state.moves });
    }
    if (notes.turn && notes.turn !== state.turn) breakLine().turn = notes.turn;
  }
  return { ...state, stones: [...stones.values()] };
}

/**
 * Moves that lead to a position, since the coordinator knows positions by them. Null if the sides' stones do not
 * add up. Each `shift` gives Black's set-up stones another order, in case the rules forbid one.
 * @type {(position: Replay, shift: number) => string[] | null}
 */
export function moveList({ stones, turn, since, isPlain }, shift) {
  if (isPlain) return since;
  const earlier = stones.filter(({ cell }) => !since.includes(cell));
  const [black, white] = ["black", "white"].map((side) => earlier.filter(({ color }) => color === side));
  const isBlacksTurn = (turn === "black") === (since.length % 2 === 0);
  if (black.length - white.length !== (isBlacksTurn ? 0 : 1)) return null;
  const inTurn = earlier.map((_, ply) => (ply % 2 === 0 ? black[(ply / 2 + shift) % black.length] : white[ply >> 1]));
  return [...inTurn.map(({ cell }) => cell), ...since];
}
