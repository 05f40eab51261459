// Analysis and review, for the explorer and the playing page.

import { call, insist, Latest, report } from "../lib/api.js";
import { byId, h, onAction, say, show, table } from "../lib/dom.js";
import { about } from "../lib/words.js";
import { ReviewPanel } from "./review.js";

const BEST = 5;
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

export class EnginePanel {
  /** @type {Api.Game} */
  #game = { rule: "", board: "" };
  /** @type {string[] | null} */
  #moves = null;
  /** @type {string[]} */
  #line = [];
  #mostSeconds = 0;
  #isAnalysing = false;
  #analyses = new Latest();
  /** @type {Api.RatedMove[]} */
  #best = [];
  #redraw;
  #review;

  /**
   * @param {() => void} redraw Called when the marks have changed.
   * @param {(moves: string[]) => unknown} jump Shows a position of the reviewed game.
   */
  constructor(redraw, jump) {
    this.#redraw = redraw;
    this.#review = new ReviewPanel(jump);
    onAction(byId("engine"), {
      analyse: () => (this.#isAnalysing ? this.#stop("Stopped.") : this.#analyse()),
      review: () =>
        this.#review.isRunning ? this.#review.clear() : this.#review.start(this.#game, this.#line, this.#mostSeconds),
    });
    insist("status").then((/** @type {Api.Status} */ { engine_seconds }) => {
      this.#mostSeconds = engine_seconds ?? 0;
      byId("engine").hidden = engine_seconds === null;
    });
  }

  /** Whether it is doing what the user has asked for. */
  get isBusy() {
    return this.#isAnalysing || this.#review.isRunning;
  }

  /** The best moves that it has not proved, in its order. */
  get openMoves() {
    return this.#best.filter(({ proved }) => !proved).map(({ move }) => move);
  }

  /**
   * @param {Api.Game} game
   * @param {string[] | null} moves To the position to analyse; null if none lead to it.
   * @param {string[]} line The game to review.
   */
  follow({ rule, board }, moves, line) {
    const isSameGame = rule === this.#game.rule && board === this.#game.board;
    if (!isSameGame || moves?.join() !== this.#moves?.join()) this.#forgetAnalysis();
    if (!isSameGame) this.#review.clear();
    [this.#game, this.#moves, this.#line] = [{ rule, board }, moves, line];
    this.#review.follow(moves);
    byId("analyse").toggleAttribute("disabled", moves === null);
    byId("review").toggleAttribute("disabled", line.length === 0 && !this.#review.isRunning);
  }

  /** For another game, or one that has gone on. It frees the coordinator's threads. */
  clear() {
    this.#forgetAnalysis();
    this.#review.clear();
  }

  /**
   * Rates the position's best moves, once.
   * @type {(seconds: number, signal: AbortSignal) => Promise<Api.Analysis>}
   */
  async rank(seconds, signal) {
    const position = { ...this.#game, moves: this.#moves?.join("") };
    /** @type {Api.Analysis} */
    const analysis = await call("engine/analysis", { json: { position, best: BEST, seconds }, signal });
    const rows = analysis.moves.map((move) => [move.move, rating(move), move.line.slice(1, LINE_CELLS).join(" ")]);
    show(byId("analysis"), table({ Move: "tight", "For its player": "tight", Then: "cells" }, rows));
    this.#best = analysis.moves;
    this.#redraw();
    return analysis;
  }

  #forgetAnalysis() {
    this.#stop("");
    this.#best = [];
    show(byId("analysis"));
    say(byId("engine-problem"), "");
  }

  /** @param {string} note */
  #stop(note) {
    this.#analyses.next();
    this.#isAnalysing = false;
    show(byId("analyse"), "Analyse");
    say(byId("analysis-note"), note);
  }

  /** Each round has twice the time of the last, so the engine is soon free for other visitors. */
  async #analyse() {
    const signal = this.#analyses.next();
    this.#isAnalysing = true;
    show(byId("analyse"), "Stop");
    say(byId("analysis-note"), "Thinking…");
    say(byId("engine-problem"), "");
    try {
      for (let seconds = FIRST_SECONDS; ; seconds *= 2) {
        const { moves, depth, nodes } = await this.rank(seconds, signal);
        if (seconds >= this.#mostSeconds || moves.every(({ proved }) => proved)) {
          return this.#stop(`Done: depth ${depth}, ${about(nodes)} nodes.`);
        }
      }
    } catch (error) {
      if (signal.aborted) return;
      this.#stop("");
      report(byId("engine-problem"), error);
    }
  }
}
