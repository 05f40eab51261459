// What the board shows of a game besides its stones.

import { cellsOf, letterOf } from "../lib/cells.js";

/** @typedef {import("../board/marks.js").Mark} Mark */

export const MEANINGS = {
  allowed: "where the stone may go",
  offer: "offered",
  mirror: "mirrors an offer",
  forbidden: "forbidden to Black",
  advice: "the engine’s choice",
};

/** @type {(board: string, state: Api.GameState, due: Api.Due) => string[]} */
function mirrors(board, { moves, offers }, { options }) {
  return cellsOf(board).filter((cell) => ![...moves, ...offers].includes(cell) && !options.includes(`offer ${cell}`));
}

/** @type {(game: import("./store.js").Game, state: Api.GameState, hinted: string[]) => Mark[]} */
export function marksOf(game, state, hinted) {
  const due = state.request?.seat === game.seat ? state.request : null;
  /** @type {(cells: string[], kind: keyof typeof MEANINGS) => Mark[]} */
  const all = (cells, kind) => cells.map((cell) => ({ cell, kind, text: MEANINGS[kind] }));
  const fouls = game.warns && state.request ? state.forbidden : [];
  return [
    ...all(due?.square ? due.options : [], "allowed"),
    ...all(state.offers, "offer").map((mark, index) => ({ ...mark, label: letterOf(index) })),
    ...all(due?.kind === "offer" ? mirrors(game.terms.board, state, due) : [], "mirror"),
    ...fouls.flatMap(({ move, foul }) =>
      all([move], "forbidden").map((mark) => ({ ...mark, text: `${mark.text} (${foul})` })),
    ),
    ...all(hinted, "advice").map((mark) => ({ ...mark, label: "?" })),
  ];
}
