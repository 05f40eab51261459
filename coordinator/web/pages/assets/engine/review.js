// A game's review: a strip of verdicts along it, and the findings. Each leads to its move.

import { call, Latest, report } from "../lib/api.js";
import { button, byId, h, muted, onAction, say, show } from "../lib/dom.js";
import { verdictName } from "../lib/words.js";

/** @type {Record<Api.Verdict, string>} */
const SIGNS = { black: "B", white: "W", draw: "=", unknown: "" };

export class ReviewPanel {
  #tasks = new Latest();
  #isRunning = false;
  /** @type {{moves: string[], review: Api.Review} | null} */
  #done = null;
  /** @type {string[] | null} */
  #played = null;

  /** @param {(moves: string[]) => unknown} jump */
  constructor(jump) {
    onAction(byId("reviewed"), { jump: (ply) => this.#done && jump(this.#done.moves.slice(0, Number(ply))) });
  }

  get isRunning() {
    return this.#isRunning;
  }

  /** @param {string[] | null} played The moves on the board. */
  follow(played) {
    this.#played = played;
    if (!this.#done) return;
    const { moves, review } = this.#done;
    const current = played?.every((cell, ply) => cell === moves[ply]) ? played.length : -1;
    const cells = review.verdicts.map((verdict, ply) => {
      const isMistake = review.mistakes.some(({ number }) => number === ply);
      const name = `${ply > 0 ? `After ${ply}. ${moves[ply - 1]}` : "The start"}: ${verdictName(verdict)}`;
      const attributes = { title: name, "aria-label": name, "aria-current": ply === current && "step" };
      return button("jump", ply, { class: `${verdict}${isMistake ? " mistake" : ""}`, ...attributes }, SIGNS[verdict]);
    });
    show(
      byId("reviewed"),
      h("div", { class: "strip", role: "group", "aria-label": "The verdict after each move" }, ...cells),
      ...review.mistakes.map(({ number, text }) => h("p", {}, button("jump", number, { class: "link" }, text))),
      h("p", {}, h("b", {}, review.summary)),
      review.unknown > 0 && muted(`${review.unknown} of ${review.verdicts.length} positions stayed unknown.`),
    );
  }

  /** The coordinator stops a search whose request is called off. */
  clear() {
    this.#tasks.next();
    [this.#isRunning, this.#done] = [false, null];
    show(byId("review"), "Review game");
    show(byId("reviewed"));
  }

  /** @type {(game: Api.Game, moves: string[], seconds: number) => Promise<void>} */
  async start(game, moves, seconds) {
    const signal = this.#tasks.next();
    [this.#isRunning, this.#done] = [true, null];
    say(byId("engine-problem"), "");
    show(byId("review"), "Stop the review");
    show(byId("reviewed"), h("p", { class: "muted working" }, `Reviewing, for up to ${seconds} s…`));
    try {
      const json = { position: { ...game, moves: moves.join("") }, seconds };
      const review = await call("engine/review", { json, signal });
      this.clear();
      this.#done = { moves, review };
      this.follow(this.#played);
    } catch (error) {
      if (signal.aborted) return;
      this.clear();
      report(byId("engine-problem"), error);
    }
  }
}
