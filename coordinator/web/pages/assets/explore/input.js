// The ways in which a position comes in: typed, pasted, picked or dropped.

import { byId, field, formById, isField, onSubmit } from "../lib/dom.js";

/** @type {(handlers: {moves: (text: string) => unknown, file: (file: File) => unknown}) => void} */
export function listen({ moves, file }) {
  /**
   * All but a plain list is read as a file, since it may name its board, rule and players.
   * @param {string} text
   */
  const takeText = (text) => {
    if (/\(\s*;/.test(text)) return file(new File([text], "pasted.sgf"));
    return /[\n/<[]/.test(text) ? file(new File([text], "pasted.txt")) : moves(text);
  };
  const [box, picker] = [field(formById("paste"), "moves"), /** @type {HTMLInputElement} */ (byId("file"))];
  onSubmit(formById("paste"), () => {
    box.blur();
    return takeText(box.value);
  });
  document.addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text").trim();
    // The box would join the lines, and a title could no longer be told from the moves.
    const isTaken = !isField(event.target) || (event.target === box && text?.includes("\n"));
    if (!text || !isTaken) return;
    event.preventDefault();
    takeText(text);
  });
  picker.addEventListener("change", () => {
    if (picker.files?.[0]) file(picker.files[0]);
    picker.value = "";
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    if (event.dataTransfer?.files[0]) file(event.dataTransfer.files[0]);
  });
}
