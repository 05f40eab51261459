// The games in this browser's storage, each under a key of its own so that tabs do not overwrite each other.

import { call } from "../lib/api.js";
import { download as saveFile } from "../lib/dom.js";
import { explorerLink } from "../lib/words.js";

/**
 * @typedef {object} Game
 * @property {1} version
 * @property {number} started In ms since 1970; it names the game.
 * @property {Api.Terms} terms
 * @property {Api.Seat} seat The person's.
 * @property {string} level One of the engine's, or `proof`.
 * @property {number} seconds
 * @property {boolean} warns Whether a forbidden move is held back.
 * @property {string[]} actions
 * @property {string} result For the list of games.
 */

const PREFIX = "five.game.";
const CURRENT = "five.current";

/** @type {(started: string | number | null) => Game | null} */
export function load(started) {
  try {
    const game = JSON.parse(localStorage.getItem(PREFIX + started) ?? "null");
    return game?.version === 1 ? game : null;
  } catch {
    return null;
  }
}

/** A browser may deny its storage, and the game can still be played. */
function keys() {
  try {
    return Object.keys(localStorage);
  } catch {
    return [];
  }
}

/** This tab's game, or else the one that was last played. */
export const current = () =>
  keys().includes(CURRENT) ? load(sessionStorage.getItem(CURRENT) ?? localStorage.getItem(CURRENT)) : null;

/** @type {(event: StorageEvent, game: Game) => boolean} */
export const isAbout = ({ key }, game) => key === PREFIX + game.started;

/** The newest first. */
export function all() {
  const names = keys().filter((key) => key.startsWith(PREFIX));
  return names.flatMap((key) => load(key.slice(PREFIX.length)) ?? []).sort((a, b) => b.started - a.started);
}

/** @type {(game: Game) => boolean} */
export function save(game) {
  try {
    localStorage.setItem(PREFIX + game.started, JSON.stringify(game));
    for (const storage of [localStorage, sessionStorage]) storage.setItem(CURRENT, String(game.started));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} started */
export const remove = (started) => localStorage.removeItem(PREFIX + started);

/**
 * The game as the coordinator takes it.
 * @param {Game} game
 * @param {string[]} actions The saved ones, perhaps with fewer or more at the end.
 */
export const soFar = (game, actions = game.actions) => ({ ...game.terms, actions, saved: game.actions.length });

/** @param {Game} game */
export const opponent = ({ level }) => (level === "proof" ? "the proof" : `five (${level})`);

/**
 * SGF cannot hold the unbounded board, but a link can, and five reads a file with one.
 * @param {Game} game
 */
export async function download(game) {
  const name = `five-${new Date(game.started).toISOString().slice(0, 19).replace(/[T:]/g, "-")}`;
  if (game.terms.board === "unbounded") {
    const moves = game.actions.filter((action) => action !== "resign").join("");
    return saveFile(new Blob([`${new URL(explorerLink(game.terms, moves), location.href)}\n`]), `${name}.txt`);
  }
  const [first, second] = game.seat === "first" ? ["", opponent(game)] : [opponent(game), ""];
  const sgf = await call("games/record", { json: { ...soFar(game), first, second } });
  saveFile(new Blob([sgf], { type: "application/x-go-sgf" }), `${name}.sgf`);
}
