// The operator's form for a campaign, and his changes to one.

import { ApiError } from "../lib/api.js";
import { button, field, h } from "../lib/dom.js";
import { isSignedIn, operate } from "../lib/operator.js";
import { count } from "../lib/words.js";

/** @type {(campaign: Api.Campaign) => HTMLElement} */
export function campaignActions({ id, state }) {
  /** @type {(act: string, word: string) => HTMLElement} */
  const action = (act, word) =>
    button(act, id, { class: "small", "aria-label": `${word} campaign ${id}`, disabled: !isSignedIn() }, word);
  const toggle = [state === "open" && action("pause", "Pause"), state === "paused" && action("resume", "Resume")];
  return h("div", { class: "row" }, ...toggle, action("remove", "Remove"));
}

/** @param {HTMLFormElement} form */
export function showFields(form) {
  for (const label of form.querySelectorAll("label")) {
    label.hidden = label.dataset.kinds?.split(" ").includes(field(form, "kind").value) === false;
  }
}

/** @param {HTMLFormElement} form */
export async function startCampaign(form) {
  const [kind, rule, board, stones, moves, area] = ["kind", "rule", "board", "stones", "moves", "area"].map(
    (name) => field(form, name).value,
  );
  const file = field(form, "games").files?.[0];
  if (kind === "games" && !file) throw new ApiError("choose a file of games", 400);
  const terms = kind === "fifths" ? { moves } : { rule, stones: Number(stones) };
  /** @type {Api.Campaign} */
  const { id, positions } = await (kind === "games"
    ? operate("campaigns/games", { query: { name: file?.name, rule, board }, file })
    : operate("campaigns", { json: { kind, board, area: area ? Number(area) : null, ...terms } }));
  return `Campaign ${id} has ${count(positions)} positions.`;
}

/** @type {(id: string, isPaused: boolean) => Promise<string>} */
export async function pauseCampaign(id, isPaused) {
  await operate(`campaigns/${id}`, { method: "PATCH", json: { is_paused: isPaused } });
  return `Campaign ${id} is ${isPaused ? "paused" : "resumed"}.`;
}

/** @param {string} id */
export async function removeCampaign(id) {
  await operate(`campaigns/${id}`, { method: "DELETE" });
  return `Campaign ${id} is removed. Its proofs stay.`;
}
