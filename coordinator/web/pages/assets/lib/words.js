// Numbers, games and positions in words.

import { address } from "./api.js";
import { cellsIn } from "./cells.js";
import { h, show } from "./dom.js";

const whole = new Intl.NumberFormat("en");
const rough = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {Record<string, string>} */
export const RULES = {
  freestyle: "Five or more in a row win.",
  standard: "Exactly five in a row win; six do not.",
  renju: "Black needs exactly five, and may not make a double three, a double four or an overline.",
};

/** @param {number} number */
export const count = (number) => whole.format(number);

/** @param {number} number */
export const about = (number) => rough.format(number);

/** @type {(number: number, thing: string) => string} */
export const several = (number, thing) => `${count(number)} ${thing}${number === 1 ? "" : "s"}`;

/** @param {string} word */
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** @param {string} color */
export const other = (color) => (color === "black" ? "white" : "black");

/** @param {string} board */
const boardName = (board) => (board === "unbounded" ? "unbounded" : `${board}×${board}`);

/** @param {Api.Game} game */
export const gameName = ({ rule, board }) => `${capital(rule)}, ${boardName(board)}`;

/** @param {number} seconds */
export function cpuTime(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} CPU s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} CPU min` : `${count(Math.round(seconds / 3600))} CPU h`;
}

/** @param {Api.Forecast | null} forecast */
export const timeLeft = (forecast) =>
  forecast ? `${cpuTime(forecast.least_seconds)} to ${cpuTime(forecast.most_seconds)}` : "cannot tell";

/** @type {(target: {name: string, moves: string | null}) => string} */
export const targetName = ({ name, moves }) =>
  name || (moves === null ? "A diagram" : cellsIn(moves).join(" ") || "The empty board");

/** @param {Api.Verdict} verdict */
export const verdictName = (verdict) =>
  verdict === "unknown" ? "Unknown" : verdict === "draw" ? "A draw" : `${capital(verdict)} wins`;

/** @param {Api.Target} target */
export function stateName({ state, verdict }) {
  const names = { open: "Open", paused: "Paused", spent: "Budget spent", given_up: "Given up", removed: "Removed" };
  return state === "proved" ? `✓ ${verdictName(verdict)}` : names[state];
}

/** @type {(game: Api.Game, moves: string) => string} */
export const explorerLink = ({ rule, board }, moves) => address("explore", { rule, board, moves });

export const BOARDS = [...Array.from({ length: 22 }, (_, index) => String(index + 5)), "unbounded"];

/** @type {(select: Element, hasUnbounded: boolean) => void} */
export function listBoards(select, hasUnbounded) {
  const boards = hasUnbounded ? BOARDS : BOARDS.slice(0, -1);
  show(select, ...boards.map((board) => h("option", { value: board, selected: board === "15" }, boardName(board))));
}

/** @param {Api.Forbidden} foul */
export const foulDetails = ({ move, foul, explanation }) =>
  h("details", {}, h("summary", {}, `${move}: ${foul}`), h("pre", {}, explanation));
