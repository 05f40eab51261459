// The list of campaigns, for the progress page, the atlas and the operator.

import { h, svg, table } from "./dom.js";
import { capital, count, cpuTime } from "./words.js";

/** @param {Api.Campaign} campaign */
function about({ id, name, state, failure, round_seconds, cpu_seconds }) {
  const stage = state === "open" ? `Trying each for ${round_seconds} s` : capital(failure ?? state);
  return h(
    "div",
    {},
    h("a", { href: `atlas?campaign=${id}` }, h("bdi", {}, name)),
    h("div", { class: "muted" }, `${stage} · ${cpuTime(cpu_seconds)}`),
  );
}

/**
 * Black's wins, the draws and White's wins side by side. The rest is open.
 * @param {Api.Campaign} campaign
 */
function bar({ positions, black, white, drawn }) {
  /** @type {(name: string, before: number, size: number) => SVGElement} */
  const part = (name, before, size) =>
    svg("rect", { class: name, x: before / (positions || 1), width: size / (positions || 1), height: 1 });
  const frame = { class: "bar", viewBox: "0 0 1 1", preserveAspectRatio: "none", "aria-hidden": "true" };
  return svg("svg", frame, part("black", 0, black), part("drawn", black, drawn), part("white", black + drawn, white));
}

/** @param {Api.Campaign} campaign */
export function settled(campaign) {
  const { positions, settled, black, white, drawn, is_counted } = campaign;
  const wins = h(
    "div",
    { class: "muted" },
    `Black ${count(black)}, White ${count(white)}${drawn > 0 ? `, drawn ${count(drawn)}` : ""}`,
  );
  return h("div", {}, `${is_counted ? "" : "at least "}${count(settled)} of ${count(positions)}`, bar(campaign), wins);
}

/** @type {(campaigns: Api.Campaign[], actions?: (campaign: Api.Campaign) => HTMLElement) => HTMLElement} */
export const campaignTable = (campaigns, actions) =>
  table(
    { "No.": "tight", Campaign: "", Settled: "", ...(actions && { Actions: "" }) },
    campaigns
      .toSorted((a, b) => Number(b.state === "open") - Number(a.state === "open"))
      .map((it) => [String(it.id), about(it), settled(it), ...(actions ? [actions(it)] : [])]),
    "None yet.",
  );
