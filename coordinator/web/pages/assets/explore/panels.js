// What the explorer says beside the board.

import { address } from "../lib/api.js";
import { button, h, muted } from "../lib/dom.js";
import { capital, cpuTime, foulDetails, other, verdictName } from "../lib/words.js";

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
  const isOpen = position.verdict === "unknown" && !position.finished;
  const work = colony?.cpu_seconds
    ? `${capital(colony.winner)}’s win has been sought here for ${cpuTime(colony.cpu_seconds)}.`
    : position.cannot_win.length > 0
      ? `Whether ${capital(other(position.cannot_win[0]))} can is unknown.`
      : "This coordinator has no proof of this position.";
  return [
    opening && `Opening ${opening}.`,
    !position.finished && `${capital(position.turn)} to move.`,
    isOpen && work,
    steering.is_target && "It is a target.",
    steering.is_raised && "It is raised.",
    steering.is_paused && "It is paused.",
    isOpen && "Cells without a mark are unknown.",
  ]
    .filter(Boolean)
    .join(" ");
}

/** @type {(cells: string[], first: number, act: string, current?: number) => HTMLElement} */
function cellList(cells, first, act, current) {
  const items = cells.map((cell, index) =>
    button(
      act,
      index + 1,
      { "aria-current": index + 1 === current && "step" },
      h("small", {}, String(first + index)),
      cell,
    ),
  );
  return h("ol", { class: "move-list" }, ...items.map((item) => h("li", {}, item)));
}

/** @param {Api.Position} position */
function certificate({ rule, board, moves }) {
  const name = `${rule}-${board}-${moves.replace(/[^a-z\d]/g, "").slice(0, 40) || "empty"}.proof`;
  const href = address("api/v1/proof", { rule, board, moves });
  return [
    h("p", {}, h("a", { href, download: name }, "Download the certificate"), ", and check it yourself:"),
    h("pre", {}, `five verify ${name}`),
  ];
}

/** @param {Api.Study} study */
export function verdictPanel(study) {
  const { position, stones, line, zone } = study;
  const isProved = position.cannot_win.length > 0 && !position.finished;
  const defender = capital(position.turn);
  const threat = `${capital(other(position.turn))}’s threat is proved`;
  return [
    h("p", { class: `headline${isProved ? " good" : ""}` }, headline(position)),
    muted(situation(study)),
    zone &&
      muted(
        zone.length > 0
          ? `${threat}: ${defender} must play in the zone to change anything.`
          : `${threat}, and no reply changes it.`,
      ),
    line.length > 0 && h("h2", {}, "A winning line"),
    line.length > 0 && cellList(line.slice(0, LINE_SHOWN), stones.length + 1, "follow"),
    ...(isProved ? certificate(position) : []),
  ];
}

/** @param {import("./line.js").Line} line */
export const movesPanel = ({ moves, at }) =>
  moves.length > 0
    ? cellList(moves, 1, "go", at)
    : muted("Click the board or paste moves. The arrow keys walk the line.");

/** @param {import("./line.js").Line} line */
export function notesPanel({ record, comment }) {
  if (!record) return [];
  const players = [h("bdi", {}, record.black || "?"), " (Black) against ", h("bdi", {}, record.white || "?")];
  return [
    (record.black || record.white) && h("p", {}, ...players),
    ...record.remarks.map(muted),
    comment && h("p", { class: "comment" }, comment),
  ];
}

/** @param {Api.Forbidden[]} forbidden */
export const foulsPanel = (forbidden) => [
  h("h2", {}, "Forbidden to Black"),
  h("div", {}, ...forbidden.map(foulDetails)),
];
