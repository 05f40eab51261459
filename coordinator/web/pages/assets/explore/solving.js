// Settles more of a position: its map by the coordinator's engine, or a request to the workers.

import { call, explain, insist, Latest } from "../lib/api.js";
import { byId, enable, onAction, say } from "../lib/dom.js";
import { cpuTime } from "../lib/words.js";

const MAP_SECONDS = 5;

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

export class SolvingPanel {
  #line;
  #refresh;
  #tasks = new Latest();
  /** The position that the message is about. */
  #place = "";
  /** @type {number | null} */
  #request = null;
  /** @type {Api.Status | null} */
  #status = null;
  /** @type {Api.Position | null} */
  #position = null;

  /**
   * @param {import("./line.js").Line} line
   * @param {() => unknown} refresh Asks for the position again.
   */
  constructor(line, refresh) {
    this.#line = line;
    this.#refresh = refresh;
    onAction(byId("solve-actions"), {
      map: () => this.#attempt((signal) => this.#map(signal)),
      ask: () => this.#attempt((signal) => this.#ask(false, signal)),
      askMap: () => this.#attempt((signal) => this.#ask(true, signal)),
    });
    insist("status").then((status) => {
      this.#status = status;
      this.follow(this.#position);
    });
  }

  /** @param {Api.Position | null} position Null until it has come. */
  follow(position) {
    const place = JSON.stringify(this.#line.position);
    if (place !== this.#place) {
      this.#tasks.next();
      this.#request = null;
      say(byId("solved"), "");
    }
    [this.#place, this.#position] = [place, position];
    const [hasEngine, hasWorkers] = [Boolean(this.#status?.engine_seconds), Boolean(this.#status?.request_seconds)];
    const hasMap = position !== null && !position.finished && position.board !== "unbounded";
    const isOpen = position?.verdict === "unknown" && !position.finished;
    byId("solving").hidden = !hasEngine && !hasWorkers;
    for (const act of ["ask", "askMap"]) {
      byId("solve-actions").querySelector(`[data-act="${act}"]`)?.toggleAttribute("hidden", !hasWorkers);
    }
    enable(byId("solve-actions"), { map: hasEngine && hasMap, ask: isOpen, askMap: hasMap });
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
    say(byId("solved"), describe(request));
  }

  /** @param {(signal: AbortSignal) => Promise<void>} task */
  async #attempt(task) {
    const signal = this.#tasks.next();
    try {
      await task(signal);
      this.#refresh();
    } catch (error) {
      if (!signal.aborted) say(byId("solved"), explain(error));
    }
  }

  /** @param {AbortSignal} signal */
  async #map(signal) {
    const seconds = Math.min(this.#status?.engine_seconds ?? 1, MAP_SECONDS);
    say(byId("solved"), `Searching every move, for up to ${seconds} s…`);
    /** @type {Api.Map} */
    const { turn, moves } = await call("engine/map", { json: { position: this.#line.position, seconds }, signal });
    const [won, drawn, open] = [turn, "draw", "unknown"].map(
      (wanted) => moves.filter(({ verdict }) => verdict === wanted).length,
    );
    const more = open > 0 ? " Map them again to go on from here." : "";
    say(
      byId("solved"),
      `${won} won${drawn > 0 ? `, ${drawn} drawn` : ""}, ${moves.length - won - drawn - open} lost, ${open} open.${more}`,
    );
  }

  /** @type {(map: boolean, signal: AbortSignal) => Promise<void>} */
  async #ask(map, signal) {
    this.#show(await call("requests", { json: { ...this.#line.position, map }, signal }));
  }
}
