// Cells by name: `h8`, or `(x,y)` beyond the letters. Both count from the bottom left.

/** @typedef {{x: number, y: number}} Point */

/** @param {number} x */
export const columnName = (x) => String.fromCharCode(97 + x);

/** @param {Point} point */
export const nameOf = ({ x, y }) =>
  Math.min(x, y) >= 0 && Math.max(x, y) < 26 ? `${columnName(x)}${y + 1}` : `(${x},${y})`;

/** @type {(name: string) => Point} */
export function pointOf(name) {
  if (!name.startsWith("(")) return { x: name.charCodeAt(0) - 97, y: Number(name.slice(1)) - 1 };
  const [x, y] = name.slice(1, -1).split(",").map(Number);
  return { x, y };
}

/**
 * The cells in a text that the coordinator wrote.
 * @type {(text: string) => string[]}
 */
export const cellsIn = (text) => text.match(/\(-?\d+,-?\d+\)|[a-z]\d+/g) ?? [];

/** @param {number} ply From 0. */
export const colorOf = (ply) => (ply % 2 === 0 ? "black" : "white");

/** @type {(board: string) => string[]} */
export const cellsOf = (board) =>
  Array.from({ length: Number(board) ** 2 }, (_, index) =>
    nameOf({ x: index % Number(board), y: Math.floor(index / Number(board)) }),
  );

/** @type {(cell: string, board: string) => boolean} */
export function isOnBoard(cell, board) {
  const { x, y } = pointOf(cell);
  return board === "unbounded" || (Math.min(x, y) >= 0 && Math.max(x, y) < Number(board));
}

/**
 * A, B and so on.
 * @param {number} index
 */
export const letterOf = (index) => (index < 26 ? String.fromCharCode(65 + index) : String(index + 1));
