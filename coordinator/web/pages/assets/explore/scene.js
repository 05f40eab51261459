// A position of the study, with all that is known of it, as the board draws it.

import { fiveOf } from "../board/five.js";
import { other } from "../lib/words.js";
import { marksOf, ownMarks } from "./marks.js";
import { replay } from "./tree.js";

/**
 * @param {import("./study.js").Study} study
 * @param {Api.Study | null} answer
 * @param {import("../board/marks.js").Mark[]} advice
 * @param {Record<string, boolean>} layers
 * @returns {import("../board/picture.js").Scene}
 */
export function sceneOf({ at, game }, answer, advice, { numbers, line, zone, heat }) {
  const played = replay(at);
  const stones = played.stones.map((stone) => ({
    ...stone,
    number: numbers ? stone.number : undefined,
    isLast: stone.cell === at.move,
  }));
  const proved = answer ? marksOf(answer, advice, { zone, heat }) : [];
  const coming = (line && answer ? answer.line : []).map((cell, index) => ({
    cell,
    color: index % 2 === 0 ? played.turn : other(played.turn),
    number: played.moves + index + 1,
  }));
  const drawn = [...stones, ...coming, ...proved.filter(({ kind }) => !["blank", "open", "zone"].includes(kind))];
  const hasFive = coming.length > 0 || (answer?.position.finished && !answer.position.foul);
  return {
    board: game.board,
    stones,
    coming,
    marks: [...proved, ...ownMarks(at, new Set(drawn.map(({ cell }) => cell)))],
    five: hasFive ? fiveOf([...stones, ...coming], game.rule) : [],
  };
}
