// What the player is asked at each step, and what has been done.

import { openingThumbnail } from "../board/picture.js";
import { cellsIn, colorOf, letterOf, nameOf, pointOf } from "../lib/cells.js";
import { button, h, muted } from "../lib/dom.js";
import { capital, other, several } from "../lib/words.js";

/** @typedef {import("./store.js").Game} Game */

export const NAMED_RULES = ["competition", "rif", "yamaguchi"];

/** @type {(game: Game, state: Api.GameState) => string} */
export const ownColor = (game, state) => (state.black === game.seat ? "black" : "white");

/** @type {(game: Game, state: Api.GameState) => string} */
export function result(game, state) {
  if (!state.ending) return "";
  if (state.ending.winner === "unknown") return "A draw";
  return state.ending.winner === ownColor(game, state) ? "You won" : "You lost";
}

/** @type {(game: Game, state: Api.GameState) => boolean} */
const namesOpening = (game, state) => state.moves.length === 0 && NAMED_RULES.includes(game.terms.opening);

/** @type {(game: Game, state: Api.GameState, due: Api.Due) => string[]} */
function question(game, state, { kind, square, total }) {
  const number = state.moves.length + 1;
  const declared = state.history.find(({ action }) => action.startsWith("declare"))?.action.split(" ")[1];
  const offers = Number(declared ?? game.terms.offers);
  const duty = offers ? ` Black will have to offer ${several(offers, "fifth move")}.` : "";
  switch (kind) {
    case "choice":
      return [
        `Swap colours, or stay?${offers ? ` N = ${offers}` : ""}`,
        `The stones stay as they are.${duty} Take the colour whose chances you prefer.`,
      ];
    case "count":
      return [
        "Name N, the number of fifth moves",
        "Black must offer so many, and White keeps one. The higher N is, the worse for Black.",
      ];
    case "offer":
      return [
        `Offer fifth move ${state.offers.length + 1} of ${total}`,
        "White keeps the one that suits you least. No two may mirror each other.",
      ];
    case "keep":
      return ["Keep one of the offered fifth moves", "It becomes Black’s move, and you play on."];
  }
  if (!state.is_in_opening) return ["Your move"];
  if (namesOpening(game, state))
    return ["Choose an opening", "Or place its three stones yourself. Keep it even, as the computer may then swap."];
  const place = square === 1 ? "It goes on the centre." : `It goes in the central ${square}×${square} square.`;
  return [`Place stone ${number}, a ${colorOf(number - 1)} one`, square ? place : "It may go anywhere."];
}

/** @type {(game: Game, state: Api.GameState) => import("../lib/dom.js").Child[]} */
export function guide(game, state) {
  const { request, ending } = state;
  let [headline, help] = [state.is_in_opening ? "The computer is deciding…" : "The computer is thinking…", ""];
  if (ending) [headline, help] = [result(game, state), `${capital(ending.text)}.`];
  else if (request?.seat === game.seat) [headline, help] = question(game, state, request);
  return [h("p", { class: "headline" }, headline), help && muted(help)];
}

/** @type {(action: string, color: string) => string} */
export function choiceName(action, color) {
  /** @type {Record<string, string>} */
  const names = {
    stay: `Stay ${capital(color)}`,
    swap: `Swap, and take ${capital(other(color))}`,
    "offer-ten": "Offer ten fifth moves",
    "add-two": "Add two stones",
  };
  return names[action] ?? capital(action);
}

/** @type {(openings: Api.Opening[], board: string) => HTMLElement} */
function openingButtons(openings, board) {
  const shift = (Number(board) - 15) / 2;
  const buttons = openings.map(({ code, name, kanji, moves }) => {
    const cells = moves.map(pointOf).map(({ x, y }) => nameOf({ x: x + shift, y: y + shift }));
    return button("do", cells.join(";"), { title: kanji }, openingThumbnail(moves), h("b", {}, code), ` ${name}`);
  });
  return h("div", { class: "openings" }, ...buttons);
}

/**
 * Buttons whose values are actions, with `;` between several.
 * @type {(game: Game, state: Api.GameState, openings: Api.Opening[]) => HTMLElement | null}
 */
export function choices(game, state, openings) {
  const due = state.request;
  if (due?.seat !== game.seat) return null;
  if (namesOpening(game, state)) return openingButtons(openings, game.terms.board);
  if (!["choice", "count", "keep"].includes(due.kind)) return null;
  const buttons = due.options.map((action) => {
    const cell = action.split(" ")[1];
    const kept = `Keep ${letterOf(state.offers.indexOf(cell))}: ${cell}`;
    const name = { count: action.replace("declare", "N ="), keep: kept }[due.kind] ?? choiceName(action, due.color);
    return button("do", action, { class: "primary" }, name);
  });
  return h("div", { class: "row" }, ...buttons);
}

/** @type {(action: string, color: string) => string} */
function deed(action, color) {
  const [verb, object] = action.split(" ");
  /** @type {Record<string, string>} */
  const deeds = {
    stay: `stayed ${capital(color)}`,
    swap: `swapped, and took ${capital(other(color))}`,
    declare: `named N = ${object}`,
    offer: `offered ${object}`,
    keep: `kept ${object}`,
    "offer-ten": "chose to offer ten fifth moves",
    "add-two": "chose to add two stones",
    resign: "resigned",
  };
  return deeds[verb];
}

/** @type {(game: Game, state: Api.GameState, shown: number) => import("../lib/dom.js").Child[]} */
export function log(game, { moves, history, opening }, shown) {
  const decisions = history.filter(({ action }) => cellsIn(action)[0] !== action);
  const steps = decisions.map(({ seat, color, action }) =>
    h("li", {}, `${seat === game.seat ? "You" : "The computer"} ${deed(action, color)}.`),
  );
  const cells = moves.map((cell, ply) => {
    const attributes = { "aria-current": ply + 1 === shown && "step" };
    return h("li", {}, button("view", ply + 1, attributes, h("small", {}, String(ply + 1)), cell));
  });
  return [
    opening && h("p", {}, `Opening ${opening}`),
    cells.length > 0 ? h("ol", { class: "move-list" }, ...cells) : muted("None yet."),
    steps.length > 0 && h("ol", { class: "steps" }, ...steps),
  ];
}
