// One game in progress. The coordinator referees it, and each accepted action is saved at once.

import { ApiError, call, insist, Latest } from "../lib/api.js";
import { NAMED_RULES, result } from "./guide.js";
import * as store from "./store.js";

export class Session {
  /** @type {Api.GameState | null} */
  state = null;
  isSaved = true;
  #tasks = new Latest();
  #isActing = false;
  #changed;

  /**
   * @param {store.Game} game
   * @param {() => void} changed
   */
  constructor(game, changed) {
    this.game = game;
    this.#changed = changed;
  }

  /** What the person is asked, if he may answer now. */
  get due() {
    const request = this.state?.request;
    return request?.seat === this.game.seat && !this.#isActing ? request : null;
  }

  /** The number of actions before the person's last; -1 if he has none. A named opening is one. */
  get undoPoint() {
    const last = this.state?.history.findLastIndex(({ seat }) => seat === this.game.seat) ?? -1;
    return last === 2 && NAMED_RULES.includes(this.game.terms.opening) ? 0 : last;
  }

  resume() {
    return this.#advance(this.game.actions);
  }

  close() {
    this.#tasks.next();
  }

  /** @param {string[]} actions */
  act(actions) {
    return this.#advance([...this.game.actions, ...actions]);
  }

  /** A finished game stays as it is, and play goes on in a copy. */
  undo() {
    if (this.state?.ending) this.game = { ...this.game, started: Date.now() };
    return this.#advance(this.game.actions.slice(0, this.undoPoint));
  }

  /** @returns {Promise<string[]>} */
  hint() {
    const json = { game: store.soFar(this.game), seconds: Math.max(1, this.game.seconds) };
    return call("engine/decision", { json, signal: this.#tasks.next() });
  }

  /**
   * Makes `actions` the game's, and lets the computer answer.
   * @type {(actions: string[]) => Promise<void>}
   */
  async #advance(actions) {
    const signal = this.#tasks.next();
    this.#isActing = true;
    /** @type {Api.GameState} */
    const state = await insist("games/state", { json: store.soFar(this.game, actions), signal }).finally(() => {
      if (!signal.aborted) this.#isActing = false;
    });
    signal.throwIfAborted();
    this.state = state;
    Object.assign(this.game, { actions, result: result(this.game, state) });
    this.isSaved = store.save(this.game);
    this.#changed();
    if (state.request && state.request.seat !== this.game.seat) {
      const answer = await this.#decide(state, signal);
      signal.throwIfAborted();
      await this.#advance([...actions, ...answer]);
    }
  }

  /** @type {(state: Api.GameState, signal: AbortSignal) => Promise<string[]>} */
  async #decide({ moves }, signal) {
    const { terms, level, seconds } = this.game;
    if (level !== "proof")
      return insist("engine/decision", { json: { game: store.soFar(this.game), level, seconds }, signal });
    /** @type {Api.Position} */
    const { move } = await insist("positions", {
      query: { rule: terms.rule, board: terms.board, moves: moves.join("") },
      signal,
    });
    if (!move) throw new ApiError("this coordinator has no proof of the position", 404);
    return [move];
  }
}
