// How a position stands for the side to move.

/** @param {Api.Position} position */
export const isOpen = ({ verdict, finished }) => verdict === "unknown" && !finished;

/** @param {Api.Position} position */
export const isLost = ({ verdict, turn }) => ![turn, "draw", "unknown"].includes(verdict);
