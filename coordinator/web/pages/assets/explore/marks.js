// What the board shows besides its stones.

import { adviceMarks } from "../board/marks.js";
import { cellsOf, letterOf } from "../lib/cells.js";
import { capital, cpuTime, verdictName } from "../lib/words.js";
import { isLost } from "./standing.js";

/** @typedef {import("../board/marks.js").Mark} Mark */

/** Lighter weights get no figure on the board. */
const LABELLED_WEIGHT = 0.02;
/** More wins than this get a lighter mark. */
const MOST_BOLD_WINS = 24;
const LABEL_LETTERS = 4;

/** @param {string} turn */
export const meanings = (turn) => ({
  best: "the proof’s move",
  won: `won for ${capital(turn)}`,
  wins: `won for ${capital(turn)}`,
  drawn: "a draw",
  lost: `lost for ${capital(turn)}`,
  open: "still open",
  blank: `no mark: lost for ${capital(turn)}`,
  branch: "a variation",
  zone: "zone",
  heat: "share of the search, in %",
  forbidden: "forbidden",
  pin: "pinned",
  ban: "banned",
  hint: "in a library",
  advice: "open, in the engine’s order",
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

/** @type {(cells: string[], kind: Mark["kind"], text: string) => Mark[]} */
const all = (cells, kind, text) => cells.map((cell) => ({ cell, kind, text }));

/**
 * Where most moves lose, the others are what matters: they get the marks.
 * @type {(answer: Api.Study) => Mark[]}
 */
function verdicts({ position, stones, forbidden }) {
  const { board, turn, children } = position;
  const decided = children.filter((child) => child.verdict !== "unknown");
  const wins = decided.filter((child) => child.verdict === turn).length;
  const losses = decided.length - wins - decided.filter((child) => child.verdict === "draw").length;
  const isMostlyLost = isLost(position) || (board !== "unbounded" && 2 * losses > Number(board) ** 2 - stones.length);
  const fouls = turn === "black" ? forbidden.map(({ move }) => move) : [];
  const known = new Set([...stones, ...fouls, ...decided.map(({ move }) => move)]);
  const open = isMostlyLost && !isLost(position) ? cellsOf(board).filter((cell) => !known.has(cell)) : [];
  /** @type {[Mark["kind"], Mark["kind"]]} */
  const [won, lost] = [wins > MOST_BOLD_WINS ? "wins" : "won", isMostlyLost ? "blank" : "lost"];
  return [
    ...decided.map(({ move, verdict, answer }) => ({
      cell: move,
      kind: verdict === "draw" ? /** @type {const} */ ("drawn") : verdict === turn ? won : lost,
      text: `${verdictName(verdict)}${answer ? ` by ${answer}` : ""}`,
    })),
    ...all(open, "open", "unknown"),
  ];
}

/** @type {(answer: Api.Study, advice: string[], layers: {zone: boolean, heat: boolean}) => Mark[]} */
export function marksOf(answer, advice, layers) {
  const { position, zone, forbidden, colony, steering } = answer;
  const decided = new Set(position.children.filter(({ verdict }) => verdict !== "unknown").map(({ move }) => move));
  const open = position.finished ? [] : advice.filter((cell) => !decided.has(cell));
  return [
    ...verdicts(answer),
    ...adviceMarks(open),
    ...heat(layers.heat ? (colony?.moves ?? []).filter(({ move }) => !decided.has(move)) : []),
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

/**
 * The study's own labels and variations. Beside a proof's mark, or on a stone, they move to the cell's corner.
 * @type {(step: import("./tree.js").Step, taken: Set<string>) => Mark[]}
 */
export function ownMarks({ notes: { labels = {} }, children }, taken) {
  const branches = children.length > 1 ? children : [];
  /** @type {Mark[]} */
  const marks = branches.flatMap(({ move }, index) =>
    move && move !== "pass" && !labels[move]
      ? [{ cell: move, kind: "branch", label: letterOf(index), text: index === 0 ? "the main line" : "a variation" }]
      : [],
  );
  for (const [cell, text] of Object.entries(labels)) {
    marks.push({ cell, kind: "label", label: [...text].slice(0, LABEL_LETTERS).join(""), text: `“${text}”` });
  }
  return marks.map((mark) => ({ ...mark, isAside: taken.has(mark.cell) }));
}
