// The list of campaigns, for the progress page and the operator's.

import { h, table } from "./dom.js";
import { capital, count, cpuTime } from "./words.js";

/** @param {Api.Campaign} campaign */
function about({ name, state, failure, round_seconds, cpu_seconds }) {
  const stage = state === "open" ? `Trying each for ${round_seconds} s` : capital(failure ?? state);
  return h("div", {}, h("bdi", {}, name), h("div", { class: "muted" }, `${stage} · ${cpuTime(cpu_seconds)}`));
}

/** @param {Api.Campaign} campaign */
function settled({ positions, settled, black, white, drawn, is_counted }) {
  const wins = h(
    "div",
    { class: "muted" },
    `Black ${count(black)}, White ${count(white)}${drawn > 0 ? `, drawn ${count(drawn)}` : ""}`,
  );
  return h("div", {}, `${is_counted ? "" : "at least "}${count(settled)} of ${count(positions)}`, wins);
}

/** @type {(campaigns: Api.Campaign[], actions?: (campaign: Api.Campaign) => HTMLElement) => HTMLElement} */
export const campaignTable = (campaigns, actions) =>
  table(
    { "No.": "tight", Campaign: "", Settled: "", ...(actions && { Actions: "" }) },
    campaigns.map((it) => [String(it.id), about(it), settled(it), ...(actions ? [actions(it)] : [])]),
    "None yet.",
  );
