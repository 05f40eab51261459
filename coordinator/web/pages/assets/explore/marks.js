// What the board shows of a study.

import { capital, cpuTime, verdictName } from "../lib/words.js";

/** @typedef {import("../board/marks.js").Mark} Mark */

/** Lighter weights get no figure on the board. */
const LABELLED_WEIGHT = 0.02;

/** @param {string} turn */
export const meanings = (turn) => ({
  best: "the proof’s move",
  won: `won for ${capital(turn)}`,
  drawn: "a draw",
  lost: `lost for ${capital(turn)}`,
  zone: "zone",
  heat: "share of the search, in %",
  forbidden: "forbidden",
  pin: "pinned",
  ban: "banned",
  hint: "in a library",
  advice: "the engine’s choice",
});

/** @param {Api.Weight[]} weights @returns {Mark[]} */
function heat(weights) {
  const most = Math.max(...weights.map(({ weight }) => weight));
  return weights.map(({ move, weight, cpu_seconds, is_working }) => ({
    cell: move,
    kind: "heat",
    strength: 0.12 + 0.8 * Math.sqrt(weight / most),
    label: weight >= LABELLED_WEIGHT ? String(Math.round(100 * weight)) : undefined,
    text: `unknown; weight ${(100 * weight).toFixed(1)}%, ${cpuTime(cpu_seconds)}${is_working ? ", being worked on" : ""}`,
  }));
}

/** @type {(study: Api.Study, layers: {zone: boolean, heat: boolean}) => Mark[]} */
export function marksOf({ position, zone, forbidden, colony, steering }, layers) {
  /** @type {(cells: string[], kind: Mark["kind"], text: string) => Mark[]} */
  const all = (cells, kind, text) => cells.map((cell) => ({ cell, kind, text }));
  const unknown = new Set(position.children.filter(({ verdict }) => verdict === "unknown").map(({ move }) => move));
  const weights = heat(layers.heat ? (colony?.moves ?? []).filter(({ move }) => unknown.has(move)) : []);
  const decided = position.children.filter(({ verdict }) => verdict !== "unknown");
  /** @type {Mark[]} */
  const verdicts = decided.map(({ move, verdict, answer }) => ({
    cell: move,
    kind: verdict === "draw" ? "drawn" : verdict === position.turn ? "won" : "lost",
    text: `${verdictName(verdict)}${answer ? ` by ${answer}` : ""}`,
  }));
  return [
    ...verdicts,
    ...weights,
    ...all(position.move ? [position.move] : [], "best", "the proof’s move"),
    ...all((layers.zone && zone) || [], "zone", "in the zone"),
    ...(position.finished ? [] : forbidden).flatMap(({ move, foul }) =>
      all([move], "forbidden", `forbidden to Black (${foul})`),
    ),
    ...all(steering.pins, "pin", "pinned"),
    ...all(steering.bans, "ban", "banned"),
    ...all(steering.hints, "hint", "in a library"),
  ];
}
