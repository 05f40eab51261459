// A position of the study, with all that is known of it, as the board draws it.

import { fiveOf } from "../board/five.js";
import { other } from "../lib/words.js";
import { marksOf, ownMarks } from "./marks.js";
import { replay } from "./tree.js";

/**
 * @param {import("./study.js").Study} study
 * @param {Api.Study | null} answer
 * @param {string[]} advice The engine's open moves.
 * @param {Record<string, boolean>} layers
 * @returns {import("../board/picture.js").Scene}
 */
export function sceneOf({ at, game }, answer, advice, { numbers, line, isLineWanted, zone, heat }) {
  const played = replay(at);
  const stones = played.stones.map((stone) => ({
    ...stone,
    number: numbers ? stone.number : undefined,
    isLast: stone.cell === at.move,
  }));
  // The study's own marks come first, since the line would bury them.
  const isCrowded = Boolean(at.notes.labels) || at.children.length > 1;
  const isLineShown = isLineWanted || (line && !isCrowded);
  const coming = (isLineShown && answer ? answer.line : []).map((cell, index) => ({
    cell,
    color: index % 2 === 0 ? played.turn : other(played.turn),
    number: played.moves + index + 1,
  }));
  const proved = answer ? marksOf(answer, coming.length > 0 ? [] : advice, { zone, heat }) : [];
  const drawn = [...stones, ...proved.filter(({ kind }) => !["blank", "open", "zone"].includes(kind))];
  const own = coming.length > 0 ? [] : ownMarks(at, new Set(drawn.map(({ cell }) => cell)));
  const hasFive = coming.length > 0 || (answer?.position.finished && !answer.position.foul);
  const five = hasFive ? fiveOf([...stones, ...coming], game.rule) : [];
  return { board: game.board, stones, coming, marks: [...proved, ...own], five };
}
