// Each target as a board with its replies.

import { legend } from "../board/marks.js";
import { picture } from "../board/picture.js";
import { h, muted } from "../lib/dom.js";
import { capital, cpuTime, explorerLink, gameName, other, stateName, targetName, timeLeft } from "../lib/words.js";

/** The first so many targets get a large board. */
const LARGE = 2;
const MEANINGS = {
  proved: "proved",
  covered: "outside a proved threat’s zone",
  working: "being worked on",
  open: "open",
};
const KINDS = /** @type {(keyof typeof MEANINGS)[]} */ (Object.keys(MEANINGS));

/** @type {(target: Api.Target, hasWorkers: boolean) => string} */
function summary(target, hasWorkers) {
  const { state, failure, near_replies, favourite, move, turn, cpu_seconds, ants_spent, forecast } = target;
  if (target.verdict === "draw") return `Neither side can win${move ? `, and ${capital(turn)} holds by ${move}` : ""}.`;
  const half = target.cannot_win.map((color) => ` ${capital(color)} cannot win.`).join("");
  if (target.seeks_draw) return `Seeking a win or a draw, with ${cpuTime(cpu_seconds)} spent so far.${half}`;
  if (!favourite && half) return `The search has no move left to try.${half}`;
  if (!favourite) return failure ? `${capital(failure)}.` : "The search has no move left to try for either side.";
  const [winner, loser, time] = [capital(favourite), capital(other(favourite)), cpuTime(cpu_seconds)];
  if (state === "proved") return `${winner} wins${move ? ` by ${move}` : ""}, whatever ${loser} replies.`;
  if (state !== "open") return `It has had ${time}, and gets no more for now.`;
  if (ants_spent === 0 && cpu_seconds === 0)
    return hasWorkers ? "The first job has yet to come back." : "It waits for a worker: see “Donate a machine” above.";
  const seeking = `Seeking ${winner}’s win${move ? ` by ${move}` : ""}, with ${time} spent so far.`;
  if (near_replies)
    return `${seeking} ${near_replies.proved} of ${near_replies.total} near replies are proved.${forecast ? ` Time left: ${timeLeft(forecast)}.` : ""}`;
  const board = move || turn !== favourite ? ` The board shows ${loser}’s replies.` : "";
  return `${seeking} Time left: ${timeLeft(forecast)}.${half}${board}`;
}

/** @type {(progress: Api.TargetProgress, isLarge: boolean, hasWorkers: boolean) => HTMLElement} */
function card({ status, place, replies }, isLarge, hasWorkers) {
  const stones = [
    ...status.black.map((cell) => ({ cell, color: "black" })),
    ...status.white.map((cell) => ({ cell, color: "white" })),
    ...(status.move ? [{ cell: status.move, color: status.turn, isLast: true }] : []),
  ];
  const marks = KINDS.flatMap((kind) => replies[kind].map((cell) => ({ cell, kind, text: "" })));
  const counts = Object.fromEntries(KINDS.map((kind) => [kind, `${replies[kind].length} ${MEANINGS[kind]}`]));
  const name = targetName({ name: status.name, moves: place.moves });
  const href = place.moves === null ? null : explorerLink(place, place.moves + (status.move ?? ""));
  const tone = status.state === "proved" ? "good" : status.state === "open" ? "busy" : "muted";
  return h(
    "article",
    { class: `card target${isLarge ? "" : " compact"}` },
    h(
      "div",
      { class: "row spread" },
      h("h2", {}, h("bdi", {}, name), h("span", { class: "muted" }, ` · ${gameName(place)}`)),
      h("span", { class: `state ${tone}` }, stateName(status)),
    ),
    muted(summary(status, hasWorkers)),
    h("a", { href }, picture({ board: place.board, stones, marks }, `Explore: ${name}`)),
    h("ul", { class: "legend" }, ...legend(counts, marks)),
  );
}

/** @type {(targets: Api.TargetProgress[], status: Api.Status) => HTMLElement[]} */
export function targetCards(targets, status) {
  const cards = targets.map((target, index) => card(target, index < LARGE, status.worker_counts.present > 0));
  const more = status.targets.length - targets.length;
  return more > 0 ? [...cards, muted(`${more} more targets are in the API’s status.`)] : cards;
}
