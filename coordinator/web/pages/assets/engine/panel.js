// Analysis and review, for the explorer and the playing page.

import { call, explain, insist, Latest } from "../lib/api.js";
import { byId, h, muted, show, table } from "../lib/dom.js";
import { about, explorerLink } from "../lib/words.js";

const BEST = 3;
const FIRST_SECONDS = 0.25;
/** An estimate from here on is an end that the search has seen, and nobody has checked. */
const DECISIVE = 20_000;
const LINE_CELLS = 8;

/** @param {Api.RatedMove} move */
function rating({ proved, estimate }) {
  if (proved === "draw") return h("b", {}, "Proved draw");
  if (proved || estimate === null) return h("b", { class: proved === "win" ? "good" : "bad" }, `Proved ${proved}`);
  if (Math.abs(estimate) >= DECISIVE) return estimate > 0 ? "Likely win" : "Likely loss";
  return `Estimate ${estimate > 0 ? "+" : ""}${estimate}`;
}

/** @param {unknown} error */
function failure(error) {
  const text = explain(error);
  return text && h("p", { class: "problem" }, text);
}

export class EnginePanel {
  /** @type {Api.Game} */
  #game = { rule: "", board: "" };
  /** @type {string[]} */
  #moves = [];
  /** @type {string[]} */
  #line = [];
  #mostSeconds = 0;
  #isRunning = false;
  #analyses = new Latest();
  #reviews = new Latest();
  /** @type {Api.RatedMove[]} */
  #best = [];
  #redraw;

  /** @param {() => void} redraw Called when the marks have changed. */
  constructor(redraw) {
    this.#redraw = redraw;
    byId("analyse").addEventListener("click", () => (this.#isRunning ? this.#stop("Stopped.") : this.#analyse()));
    byId("review").addEventListener("click", () => this.#review());
    insist("status").then((/** @type {Api.Status} */ { engine_seconds }) => {
      this.#mostSeconds = engine_seconds ?? 0;
      byId("engine").hidden = engine_seconds === null;
    });
  }

  /** @returns {import("../board/marks.js").Mark[]} */
  get marks() {
    return this.#best.map(({ move }, index) => ({
      cell: move,
      kind: "advice",
      label: String(index + 1),
      text: `the engine’s choice ${index + 1}`,
    }));
  }

  /**
   * @param {Api.Game} game
   * @param {string[]} moves To the position to analyse.
   * @param {string[]} line The game to review.
   */
  follow({ rule, board }, moves, line) {
    const isSameGame = rule === this.#game.rule && board === this.#game.board;
    if (!isSameGame || moves.join() !== this.#moves.join()) {
      this.#stop("");
      this.#best = [];
      show(byId("analysis"));
    }
    if (!isSameGame || line.join() !== this.#line.join()) {
      this.#reviews.next();
      show(byId("reviewed"));
    }
    [this.#game, this.#moves, this.#line] = [{ rule, board }, [...moves], [...line]];
    byId("review").toggleAttribute("disabled", line.length === 0);
  }

  /** @param {string} note */
  #stop(note) {
    this.#analyses.next();
    this.#isRunning = false;
    show(byId("analyse"), "Analyse");
    byId("analysis").querySelector("[data-note]")?.replaceChildren(note);
  }

  /** Each round has twice the time of the last, so the engine is soon free for other visitors. */
  async #analyse() {
    const [signal, position] = [this.#analyses.next(), { ...this.#game, moves: this.#moves.join("") }];
    const note = () => h("p", { class: "muted", "data-note": true }, "Thinking…");
    this.#isRunning = true;
    show(byId("analyse"), "Stop");
    show(byId("analysis"), note());
    try {
      for (let seconds = FIRST_SECONDS; ; seconds *= 2) {
        /** @type {Api.Analysis} */
        const { moves, depth, nodes } = await call("engine/analysis", {
          json: { position, best: BEST, seconds },
          signal,
        });
        const rows = moves.map((move) => [move.move, rating(move), move.line.slice(1, LINE_CELLS).join(" ")]);
        show(byId("analysis"), table({ Move: "tight", "For its player": "tight", Then: "cells" }, rows), note());
        this.#best = moves;
        this.#redraw();
        if (seconds >= this.#mostSeconds || moves.every(({ proved }) => proved)) {
          return this.#stop(`Done: depth ${depth}, ${about(nodes)} nodes.`);
        }
      }
    } catch (error) {
      if (signal.aborted) return;
      this.#stop("");
      show(byId("analysis"), failure(error));
    }
  }

  async #review() {
    const [signal, game, line] = [this.#reviews.next(), this.#game, this.#line];
    show(byId("reviewed"), muted(`Reviewing, for up to ${this.#mostSeconds} s…`));
    try {
      const json = { position: { ...game, moves: line.join("") }, seconds: this.#mostSeconds };
      /** @type {Api.Review} */
      const { mistakes, unknown, summary } = await call("engine/review", { json, signal });
      const links = mistakes.map(({ number, text }) =>
        h("p", {}, h("a", { href: explorerLink(game, line.slice(0, number).join("")) }, text)),
      );
      show(
        byId("reviewed"),
        ...links,
        h("p", {}, h("b", {}, summary)),
        unknown > 0 && muted(`${unknown} of ${line.length + 1} positions stayed unknown.`),
      );
    } catch (error) {
      if (!signal.aborted) show(byId("reviewed"), failure(error));
    }
  }
}
