// The row that has won a game, to light it up. The verdict itself is the coordinator's.

import { nameOf, pointOf } from "../lib/cells.js";

const DIRECTIONS = [
  [1, 0],
  [0, 1],
  [1, 1],
  [1, -1],
];

/**
 * The cells of the winning row through the last stone, from end to end; none if it makes none.
 * @type {(stones: import("./picture.js").Stone[], rule: string) => string[]}
 */
export function fiveOf(stones, rule) {
  const last = stones.at(-1);
  if (!last) return [];
  const own = new Set(stones.filter(({ color }) => color === last.color).map(({ cell }) => cell));
  const { x, y } = pointOf(last.cell);
  /** @type {(right: number, up: number) => string[]} */
  const run = (right, up) => {
    const cells = [];
    for (let far = 1; own.has(nameOf({ x: x + far * right, y: y + far * up })); far++) {
      cells.push(nameOf({ x: x + far * right, y: y + far * up }));
    }
    return cells;
  };
  const mayBeLonger = rule === "freestyle" || (rule === "renju" && last.color === "white");
  const rows = DIRECTIONS.map(([right, up]) => [...run(-right, -up).reverse(), last.cell, ...run(right, up)]);
  return rows.find(({ length }) => length === 5 || (length > 5 && mayBeLonger)) ?? [];
}
