// Settles more of a position: its map by the coordinator's engine, or a request to the workers.

import { ApiError, call, insist, Latest, report, sleep } from "../lib/api.js";
import { byId, enable, onAction, say } from "../lib/dom.js";
import { cpuTime } from "../lib/words.js";
import { isLost, isOpen } from "./standing.js";

/** Short rounds come first, so that the marks fill in while one looks. */
const ROUND_SECONDS = [0.25, 0.5, 1, 2, 4];
const RANK_SECONDS = 0.3;
/** A position that is only stepped through gets no search. */
const DWELL_MS = 400;

/** @param {Api.Request} request */
function describe({ state, place, cpu_seconds, budget_seconds }) {
  const spent = `${cpuTime(cpu_seconds)} of ${cpuTime(budget_seconds)} spent`;
  return {
    waiting: `Your request is number ${place} in the queue; ${spent}.`,
    running: `A worker is on your request; ${spent}.`,
    solved: "Your request is solved.",
    spent: `Your request has ended with no more to show; ${spent}.`,
  }[state];
}

/** @type {(map: Api.Map) => {open: number, text: string}} */
function tally({ turn, moves }) {
  const [won, drawn, open] = [turn, "draw", "unknown"].map(
    (wanted) => moves.filter(({ verdict }) => verdict === wanted).length,
  );
  const lost = moves.length - won - drawn - open;
  return { open, text: `${won} won${drawn > 0 ? `, ${drawn} drawn` : ""}, ${lost} lost, ${open} open.` };
}

/** @type {(text: string, isWorking?: boolean) => void} */
function tell(text, isWorking = false) {
  say(byId("solved"), text);
  byId("solved").classList.toggle("working", isWorking);
}

export class SolvingPanel {
  #engine;
  #refresh;
  #tasks = new Latest();
  /** The position that the message is about. */
  #place = "";
  #hasSearched = false;
  /** @type {number | null} */
  #request = null;
  /** @type {Api.Status | null} */
  #status = null;
  /** @type {Api.Position | null} */
  #position = null;

  /**
   * @param {import("../engine/panel.js").EnginePanel} engine
   * @param {() => unknown} refresh Asks for the position again.
   * @param {() => unknown} redraw
   */
  constructor(engine, refresh, redraw) {
    this.#engine = engine;
    this.#refresh = refresh;
    onAction(byId("solve-actions"), {
      map: () => this.#attempt((signal) => this.#search(signal)),
      ask: () => this.#attempt((signal) => this.#ask(false, signal)),
      askMap: () => this.#attempt((signal) => this.#ask(true, signal)),
    });
    insist("status").then((status) => {
      this.#status = status;
      redraw();
    });
  }

  /**
   * @param {Api.Position | null} position Null until it has come.
   * @param {boolean} isLive Whether a search starts by itself.
   */
  follow(position, isLive) {
    const place = position ? [position.rule, position.board, position.moves].join() : "";
    if (place !== this.#place) {
      this.#tasks.next();
      [this.#request, this.#hasSearched] = [null, false];
      tell("");
    }
    [this.#place, this.#position] = [place, position];
    const [hasEngine, hasWorkers] = [Boolean(this.#status?.engine_seconds), Boolean(this.#status?.request_seconds)];
    const hasMap = position !== null && !position.finished && !isLost(position) && position.board !== "unbounded";
    const canAsk = position !== null && isOpen(position);
    if (position) byId("solve-actions").hidden = (!hasEngine && !hasWorkers) || (!hasMap && !canAsk);
    for (const act of ["ask", "askMap"]) {
      byId("solve-actions").querySelector(`[data-act="${act}"]`)?.toggleAttribute("hidden", !hasWorkers);
    }
    enable(byId("solve-actions"), { map: hasEngine && hasMap, ask: canAsk, askMap: hasMap });
    if (isLive && hasEngine && (hasMap || canAsk) && !this.#hasSearched) {
      this.#attempt((signal) => this.#searchUnasked(signal));
    }
  }

  /** Shows how the request stands, and tells whether there is one. */
  async poll() {
    const id = this.#request;
    if (id === null) return false;
    const request = await call(`requests/${id}`);
    if (id === this.#request) this.#show(request);
    return true;
  }

  /** @param {Api.Request} request */
  #show(request) {
    this.#request = ["waiting", "running"].includes(request.state) ? request.id : null;
    tell(describe(request), this.#request !== null);
  }

  /** @param {(signal: AbortSignal) => Promise<void>} task */
  async #attempt(task) {
    const signal = this.#tasks.next();
    this.#hasSearched = true;
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      tell("");
      report(byId("solved"), error);
    }
  }

  /** @param {AbortSignal} signal */
  async #searchUnasked(signal) {
    do await sleep(DWELL_MS);
    while (this.#engine.isBusy && !signal.aborted);
    signal.throwIfAborted();
    await this.#search(signal).catch((error) => {
      // Other visitors have the engine, and nobody asked for this.
      if (error instanceof ApiError && error.isPassing) tell("The engine is busy, so the search has stopped.");
      else throw error;
    });
  }

  /** @param {AbortSignal} signal */
  async #search(signal) {
    if (!this.#position) return;
    const { rule, board, moves } = this.#position;
    let text = "";
    tell("Searching…", true);
    for (const [round, seconds] of (board === "unbounded" ? [] : ROUND_SECONDS).entries()) {
      const counts = tally(await call("engine/map", { json: { position: { rule, board, moves }, seconds }, signal }));
      tell((text = counts.text), counts.open > 0);
      await this.#refresh();
      if (counts.open === 0) return;
      if (this.#engine.isBusy) break;
      if (round === 0) await this.#engine.rank(RANK_SECONDS, signal);
    }
    if (!this.#engine.isBusy) await this.#engine.rank(1, signal);
    await this.#refresh();
    signal.throwIfAborted();
    tell(text && `${text} Map them again to go on from here.`);
  }

  /** @type {(map: boolean, signal: AbortSignal) => Promise<void>} */
  async #ask(map, signal) {
    if (!this.#position) return;
    const { rule, board, moves } = this.#position;
    this.#show(await call("requests", { json: { rule, board, moves, map }, signal }));
    await this.#refresh();
  }
}
