// What the explorer says beside the board.

import { address } from "../lib/api.js";
import { button, h, muted } from "../lib/dom.js";
import { capital, cpuTime, foulDetails, other, several, verdictName } from "../lib/words.js";
import { isOpen } from "./standing.js";

const LINE_SHOWN = 60;

/** @param {Api.Position} position */
function headline({ finished, verdict, cannot_win, foul, move }) {
  if (finished && verdict === "draw") return "A draw: the board is full";
  if (finished) return `${capital(verdict)} has won${foul ? `, by Black’s ${foul}` : ""}`;
  if (verdict === "unknown") return cannot_win.length > 0 ? `${capital(cannot_win[0])} cannot win` : "Unknown";
  return `${verdictName(verdict)}${move ? ` by ${move}` : ""}`;
}

/** @param {Api.Study} study */
function situation({ position, colony, steering, opening }) {
  const work = colony?.cpu_seconds
    ? `${capital(colony.winner)}’s win has been sought here for ${cpuTime(colony.cpu_seconds)}.`
    : position.cannot_win.length > 0
      ? `Whether ${capital(other(position.cannot_win[0]))} can is unknown.`
      : "";
  return [
    opening && `Opening ${opening}.`,
    !position.finished && `${capital(position.turn)} to move.`,
    isOpen(position) && work,
    steering.is_target && "It is a target.",
    steering.is_raised && "It is raised.",
    steering.is_paused && "It is paused.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @type {(cells: string[], first: number) => HTMLElement} */
function winningLine(cells, first) {
  const items = cells.map((cell, index) =>
    button("follow", index + 1, {}, h("small", {}, String(first + index)), cell),
  );
  return h("ol", { class: "move-list" }, ...items.map((item) => h("li", {}, item)));
}

/** @param {Api.Position} position */
function certificate({ rule, board, moves }) {
  const name = `${rule}-${board}-${moves.replace(/[^a-z\d]/g, "").slice(0, 40) || "empty"}.proof`;
  const href = address("api/v1/proof", { rule, board, moves });
  const link = h("a", { href, download: name }, "Download the certificate");
  return [h("p", {}, link, ", and check it with ", h("code", {}, `five verify ${name}`))];
}

/** @param {Api.Position} position */
const isProved = ({ cannot_win, finished }) => cannot_win.length > 0 && !finished;

/** @type {(study: Api.Study, played: import("./tree.js").Replay) => HTMLElement[]} */
export const verdictPanel = (study, { isPlain }) => [
  h("p", { class: `headline${isProved(study.position) ? " good" : ""}` }, headline(study.position)),
  muted(situation({ ...study, opening: isPlain ? study.opening : null })),
];

/** @type {(study: Api.Study, played: import("./tree.js").Replay) => import("../lib/dom.js").Child[]} */
export function proofPanel({ position, line, zone }, { moves }) {
  const threat = `${capital(other(position.turn))}’s threat is proved`;
  const reply = zone?.length
    ? `: ${capital(position.turn)} must play in the zone to change anything.`
    : ", and no reply changes it.";
  const title = line.length > 0 ? "A winning line" : isProved(position) ? "The proof" : "No proof yet";
  return [
    !position.finished && h("h2", {}, title),
    line.length > 0 && winningLine(line.slice(0, LINE_SHOWN), moves + 1),
    zone && muted(threat + reply),
    ...(isProved(position) ? certificate(position) : []),
  ];
}

/**
 * For a position that the coordinator cannot be asked about.
 * @param {import("./tree.js").Replay} position
 */
export function diagramPanel({ stones, turn }) {
  const black = stones.filter(({ color }) => color === "black").length;
  const counts = `Black has ${several(black, "stone")} and White ${stones.length - black}, with ${capital(turn)} to move.`;
  const advice = "Verdicts here need as many of each with Black to move, or one more black stone with White to move.";
  return [
    h("p", { class: "headline" }, "No game reaches this position"),
    muted(`${counts} ${advice} Any diagram can be saved as SGF for “five solve”.`),
  ];
}

/** @param {Api.Forbidden[]} forbidden */
export const foulsPanel = (forbidden) => [
  h("h2", {}, "Forbidden to Black"),
  h("div", {}, ...forbidden.map(foulDetails)),
];
