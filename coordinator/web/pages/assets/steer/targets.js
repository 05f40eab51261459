// The operator's list of targets, and the form for one target's terms.

import { button, field, h, table } from "../lib/dom.js";
import { isSignedIn, operate } from "../lib/operator.js";
import { cpuTime, gameName, stateName, targetName } from "../lib/words.js";

const MOST_ROWS = 200;

/** @type {(target: Api.Target) => HTMLElement} */
function actions({ id, state }) {
  /** @type {(act: string, word: string) => HTMLElement} */
  const action = (act, word) =>
    button(act, id, { class: "small", "aria-label": `${word} target ${id}`, disabled: !isSignedIn() }, word);
  const toggle = state === "paused" ? action("resume", "Resume") : action("pause", "Pause");
  return h("div", { class: "row" }, state !== "proved" && toggle, action("edit", "Edit"), action("remove", "Remove"));
}

/** @param {Api.Target[]} targets */
export function targetTable(targets) {
  const isProved = (/** @type {Api.Target} */ target) => Number(target.state === "proved");
  const shown = [...targets].sort((a, b) => isProved(a) - isProved(b) || b.id - a.id).slice(0, MOST_ROWS);
  const rows = shown.map((target) => {
    const budget = target.budget_seconds === null ? "" : ` of ${cpuTime(target.budget_seconds)}`;
    const side = target.seek ? ` · only ${target.seek}'s win` : "";
    const facts = `${gameName(target)} · share ${target.share} · ${cpuTime(target.cpu_seconds)}${budget}${side}`;
    const name = h("div", {}, h("bdi", {}, targetName(target)), h("div", { class: "muted" }, facts));
    return [String(target.id), name, stateName(target), actions(target)];
  });
  return table({ "No.": "tight", Target: "", State: "tight", Actions: "" }, rows, "None yet.");
}

/** @type {(id: string, isPaused: boolean) => Promise<string>} */
export async function setPause(id, isPaused) {
  const { state } = await operate(`targets/${id}`, { method: "PATCH", json: { is_paused: isPaused } });
  if (!isPaused && state === "paused") return `Target ${id} stays paused by an order; undo that too.`;
  return `Target ${id} is ${isPaused ? "paused" : "resumed"}.`;
}

/** @param {string} id */
export async function remove(id) {
  await operate(`targets/${id}`, { method: "DELETE" });
  return `Target ${id} is removed. Its proofs stay, and adding it again brings it back.`;
}

/** @type {(form: HTMLFormElement, target: Api.Target) => void} */
export function edit(form, { id, name, share, budget_seconds, seek }) {
  for (const [key, value] of Object.entries({ target: id, label: name, share, budget: budget_seconds, seek })) {
    field(form, key).value = String(value ?? "");
  }
  form.hidden = false;
  field(form, "label").focus();
}

/** @param {HTMLFormElement} form */
export async function save(form) {
  const keys = ["target", "label", "share", "budget", "seek"];
  const [id, name, share, budget, seek] = keys.map((key) => field(form, key).value);
  const json = { name, share: Number(share), budget_seconds: budget ? Number(budget) : null, seek: seek || null };
  await operate(`targets/${id}`, { method: "PATCH", json });
  form.hidden = true;
  return `Target ${id} is changed.`;
}
