// The games under study, the place in them, and the changes that can be made to them.

import { isOnBoard } from "../lib/cells.js";
import {
  addStep,
  endOf,
  fromNodes,
  hasNotes,
  moveList,
  pathTo,
  replay,
  stepsFrom,
  toNodes,
  turnByCount,
} from "./tree.js";

/** @typedef {import("./tree.js").Step} Step */

/** @type {(game: Api.Game) => Api.GameTree} */
export const emptyGame = ({ rule, board }) => ({ rule, board, nodes: [{ parent: null, move: null, color: null }] });

export class Study {
  /** Of its file, if it came from one. */
  name = "";
  /** @type {{facts: Omit<Api.GameTree, "nodes">, root: Step}[]} */
  games = [];
  /** Which of them is on the board. */
  number = 0;
  /** For the games that name none. */
  rule = "freestyle";
  at = addStep(null);
  /** See `moveList`. */
  shift = 0;
  /** Called after each change of the games. */
  onChange = () => {};
  /** @type {{step: Step, index: number}[]} */
  #deleted = [];

  constructor() {
    this.open({ name: "", rule: this.rule, games: [emptyGame({ rule: this.rule, board: "15" })] });
  }

  /** @type {(contents: import("./shelf.js").Contents, place?: number[]) => void} */
  open({ name, rule, games }, [number = 0, ...turnings] = []) {
    this.games = games.map(({ nodes, ...facts }) => ({ facts, root: fromNodes(nodes) }));
    [this.name, this.rule, this.number, this.#deleted] = [name, rule, Math.min(number, games.length - 1), []];
    this.goTo(turnings.reduce((step, index) => step.children[index] ?? step, this.root));
  }

  /** @returns {import("./shelf.js").Contents} */
  get contents() {
    const games = this.games.map(({ facts, root }) => ({ ...facts, nodes: toNodes(root) }));
    return { name: this.name, rule: this.rule, games };
  }

  /** The game's number, and then which child each step is. */
  get place() {
    return [this.number, ...pathTo(this.at).flatMap((step) => step.parent?.children.indexOf(step) ?? [])];
  }

  /** Whether it is no more than a list of moves. */
  get isBare() {
    return !this.name && stepsFrom(this.root).every((step) => step.children.length < 2 && !hasNotes(step));
  }

  get root() {
    return this.games[this.number].root;
  }

  get facts() {
    return this.games[this.number].facts;
  }

  /** @returns {Api.Game} */
  get game() {
    return { rule: this.facts.rule ?? this.rule, board: this.facts.board };
  }

  /** Some moves that lead to the position, if any do. */
  get moves() {
    return moveList(replay(this.at), this.shift);
  }

  /** @returns {Api.PositionName | null} */
  get position() {
    const moves = this.moves;
    return moves && { ...this.game, moves: moves.join("") };
  }

  /** The line through the position to its end, if it is a plain game. */
  get line() {
    const { since, isPlain } = replay(endOf(this.at));
    return isPlain ? since : [];
  }

  /** @param {Step} step */
  goTo(step) {
    this.at = step;
    for (const passed of pathTo(step)) if (passed.parent) passed.parent.visited = passed;
  }

  /** @param {number} number */
  openGame(number) {
    this.number = number;
    this.goTo(this.root);
  }

  /**
   * Follows the moves as far as the tree has them, and makes a branch of the rest.
   * @type {(cells: string[], start?: Step) => void}
   */
  play(cells, start = this.at) {
    let [step, isNew] = [start, false];
    for (const cell of cells) {
      // A file may have nodes of mere notes between its moves.
      const bridged = step.children.flatMap((child) => (child.move || child.notes.setup ? child : child.children));
      const known = bridged.find(({ move }) => move === cell);
      [step, isNew] = [known ?? addStep(step, cell, replay(step).turn), !known];
    }
    this.goTo(step);
    if (isNew) this.onChange();
  }

  /**
   * Puts a stone on the board, or with null takes one off. Moves that follow keep their position.
   * @type {(cell: string, color: string | null) => void}
   */
  setStone(cell, color) {
    const step = this.#setupStep();
    const wasThere = step.parent && replay(step.parent).stones.find((stone) => stone.cell === cell);
    step.notes.setup = { ...step.notes.setup, [cell]: color };
    if ((wasThere?.color ?? null) === color) delete step.notes.setup[cell];
    step.notes.turn = turnByCount(replay(step).stones);
    this.onChange();
  }

  /** @param {string} color */
  setTurn(color) {
    this.#setupStep().notes.turn = color;
    this.onChange();
  }

  #setupStep() {
    if (this.at.move || this.at.children.length > 0) this.goTo(addStep(this.at));
    return this.at;
  }

  /** @param {string} text */
  setComment(text) {
    if (text) this.at.notes.comment = text;
    else delete this.at.notes.comment;
    this.onChange();
  }

  /** @type {(game: Api.Game) => boolean} False, and no change, if the game does not fit the board. */
  setGame({ rule, board }) {
    const cells = stepsFrom(this.root).flatMap(({ move, notes }) => [
      ...(move && move !== "pass" ? [move] : []),
      ...Object.keys({ ...notes.setup, ...notes.labels }),
    ]);
    if (!cells.every((cell) => isOnBoard(cell, board))) return false;
    [this.rule, this.facts.rule, this.facts.board] = [rule, rule, board];
    this.onChange();
    return true;
  }

  /** The start of the innermost side branch that the position is in. */
  get branch() {
    return pathTo(this.at).findLast((step) => step.parent && step.parent.children[0] !== step);
  }

  promote() {
    const branch = this.branch;
    if (!branch?.parent) return;
    branch.parent.children = [branch, ...branch.parent.children.filter((step) => step !== branch)];
    this.onChange();
  }

  /** Deletes the step with all that follows it. */
  delete() {
    const [step, parent] = [this.at, this.at.parent];
    if (!parent) return;
    this.#deleted.push({ step, index: parent.children.indexOf(step) });
    parent.children = parent.children.filter((child) => child !== step);
    this.goTo(parent);
    this.onChange();
  }

  get canRestore() {
    return this.#deleted.length > 0;
  }

  restore() {
    const last = this.#deleted.pop();
    if (!last) return;
    last.step.parent?.children.splice(last.index, 0, last.step);
    const root = pathTo(last.step)[0];
    this.number = this.games.findIndex((game) => game.root === root);
    this.goTo(last.step);
    this.onChange();
  }
}
