// Studies from players' files, and to them. The coordinator knows the formats.

import { ApiError, call } from "../lib/api.js";
import { download } from "../lib/dom.js";

const MOST_FILE_MB = 2;

/** @type {(file: File, board: string, signal: AbortSignal) => Promise<Api.FileContents>} */
export async function readFile(file, board, signal) {
  if (file.size > MOST_FILE_MB << 20) {
    throw new ApiError(
      `${file.name}: a game file may have ${MOST_FILE_MB} MB; \`five convert\` can take one game out of a larger one`,
      413,
    );
  }
  // Where pasted text is bare moves, the board in view is the best guess.
  const query = file.name === "pasted.txt" ? { name: file.name, board } : { name: file.name };
  return call("records/trees", { query, file, signal });
}

/** @type {(study: import("./study.js").Study, format: string) => Promise<string>} Tells what was saved. */
export async function saveFile(study, format) {
  const all = study.contents.games;
  const games = format === "lib" ? [all[study.number]] : all;
  const name = `${study.name.replace(/\.\w+$/, "") || "study"}.${format}`;
  download(await call("records/file", { query: { format }, json: { games }, wantsFile: true }), name);
  if (format === "sgf") return `Saved as ${name}.`;
  return `Saved ${all.length > 1 ? "this game " : ""}as ${name}. RenLib keeps no rule, players or details; SGF does.`;
}
