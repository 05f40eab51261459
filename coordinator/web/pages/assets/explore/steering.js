// The operator's tools in the explorer.

import { ApiError, call, report } from "../lib/api.js";
import { byId, field, formById, h, onAction, say, show } from "../lib/dom.js";
import { isSignedIn, orderTable, steer, undo } from "../lib/operator.js";

const TOOLS = { pin: "pins the move", ban: "bans the move" };

export class SteeringPanel {
  #study;
  #refresh;

  /**
   * @param {import("./study.js").Study} study
   * @param {() => unknown} refresh Called after each change.
   */
  constructor(study, refresh) {
    this.#study = study;
    this.#refresh = refresh;
    if (!isSignedIn()) return;
    byId("steering").hidden = false;
    field(formById("tool"), "tool").append(
      ...Object.entries(TOOLS).map(([value, text]) => h("option", { value }, text)),
    );
    onAction(byId("steering"), {
      target: () => this.#report(this.#steer("target")),
      raise: () => this.#report(this.#steer("raise")),
      pause: () => this.#report(this.#steer("pause")),
      undo: (id) => this.#report(undo(id)),
    });
    this.#report(Promise.resolve(""));
  }

  /**
   * Pins or bans a clicked cell, if that is what a click does now.
   * @param {string} cell
   */
  takes(cell) {
    const tool = field(formById("tool"), "tool");
    if (!(tool.value in TOOLS)) return false;
    this.#report(this.#steer(tool.value, cell));
    tool.value = "play";
    return true;
  }

  /** @type {(action: string, cell?: string) => Promise<string>} */
  async #steer(action, cell) {
    if (!this.#study.position) throw new ApiError("no game reaches this position", 400);
    return steer(action, this.#study.position, cell);
  }

  /** @param {Promise<string>} change */
  async #report(change) {
    try {
      const done = await change;
      show(byId("orders"), orderTable(await call("steering"), "No order is in force."));
      byId("steered").className = "good";
      say(byId("steered"), done);
      if (done) this.#refresh();
    } catch (error) {
      byId("steered").className = "problem";
      report(byId("steered"), error);
    }
  }
}
