import { Board } from "../board/board.js";
import { fiveOf } from "../board/five.js";
import { adviceMarks, legend } from "../board/marks.js";
import { stonesOf } from "../board/picture.js";
import { EnginePanel } from "../engine/panel.js";
import { insist, report } from "../lib/api.js";
import { cellsIn, colorOf } from "../lib/cells.js";
import { button, byId, enable, field, formById, h, onAction, onKeys, onSubmit, show } from "../lib/dom.js";
import { capital, explorerLink, gameName } from "../lib/words.js";
import { choiceName, choices, guide, log, ownColor } from "./guide.js";
import { marksOf, MEANINGS } from "./marks.js";
import { Session } from "./session.js";
import { openSetup, prepareSetup } from "./setup.js";
import * as store from "./store.js";

const UNSAVED = "This browser does not let the page save the game. Download it to keep it.";

const board = new Board(byId("board"), (cell, isEmpty) => isEmpty && pick(cell));
const engine = new EnginePanel(render, ({ length }) => view(length));
/** @type {Session | null} */
let session = null;
/** @type {Api.Opening[]} */
let openings = [];
/** @type {string[]} */
let hinted = [];
/** How many moves the person has stepped back, to look. */
let behind = 0;

/** @type {(text: string, kind?: string, details?: string) => void} */
function tell(text, kind = "problem", details = "") {
  show(byId("message"), text && h("p", { class: kind }, text), details && h("pre", {}, details));
}

/** @param {unknown} error */
function complain(error) {
  const line = h("p", { class: "problem" });
  report(line, error);
  if (!line.hidden) show(byId("message"), line);
}

function render() {
  if (!session?.state) return;
  const { game, state } = session;
  const [due, moves] = [behind === 0 ? session.due : null, state.moves.slice(0, state.moves.length - behind)];
  engine.follow(game.terms, moves, state.moves);
  const marks = [...(behind === 0 ? marksOf(game, state, hinted) : []), ...adviceMarks(engine.openMoves)];
  const [stones, isPlacing] = [stonesOf(moves, true), due?.kind === "stone" || due?.kind === "offer"];
  const five = fiveOf(stones, game.terms.rule);
  board.draw({ board: game.terms.board, stones, marks, five }, isPlacing ? colorOf(moves.length) : null);
  show(byId("legend"), ...legend(MEANINGS, marks));
  show(
    byId("players"),
    `${gameName(game.terms)}. You are ${capital(ownColor(game, state))}, against ${store.opponent(game)}.`,
  );
  const looking = behind > 0 && !state.ending && [h("p", { class: "headline" }, "Looking back")];
  show(byId("guide"), ...(looking || guide(game, state)));
  show(byId("choices"), looking ? button("last", "", {}, "Return to the game") : choices(game, state, openings));
  show(byId("log"), ...log(game, state, moves.length));
  byId("far").hidden = game.terms.board !== "unbounded" || state.ending !== null;
  byId("explore").setAttribute("href", explorerLink(game.terms, state.moves.join("")));
  enable(byId("walk"), { start: moves.length > 0, back: moves.length > 0, next: behind > 0, last: behind > 0 });
  enable(byId("controls"), { undo: session.undoPoint >= 0, hint: Boolean(due), resign: Boolean(due), download: true });
}

/**
 * Clears the table of all that told of a game.
 * @type {(size: string, headline: string, action?: HTMLElement) => void}
 */
function clear(size, headline, action) {
  engine.clear();
  engine.follow({ rule: "", board: "" }, null, []);
  board.draw({ board: size, stones: [], marks: [] }, null);
  for (const id of ["legend", "players", "log"]) show(byId(id));
  show(byId("guide"), h("p", { class: "headline" }, headline));
  show(byId("choices"), action);
  tell("");
  byId("far").hidden = true;
  byId("explore").setAttribute("href", "explore");
  for (const control of document.querySelectorAll("#walk button, #controls button:not([data-act=new])")) {
    control.setAttribute("disabled", "");
  }
}

function changed() {
  const fatal =
    session?.state?.ending && session.state.forbidden.find(({ move }) => move === session?.state?.moves.at(-1));
  [hinted, behind] = [[], 0];
  engine.clear();
  if (fatal) tell("", "", fatal.explanation);
  else tell(session?.isSaved ? "" : UNSAVED);
  render();
}

/** @param {number} moves How many to show. The game stays as it is. */
function view(moves) {
  const all = session?.state?.moves.length ?? 0;
  behind = all - Math.max(0, Math.min(all, moves));
  render();
}

/** @param {string[]} actions */
function act(actions) {
  if (session?.due) session.act(actions).catch(complain);
}

/** @param {string} cell */
function pick(cell) {
  if (!session?.due || !session.state || behind > 0) return;
  const { game, state, due } = session;
  const foul = state.forbidden.find(({ move }) => move === cell);
  if (due.kind === "offer" || due.kind === "keep") act([`${due.kind} ${cell}`]);
  else if (due.kind !== "stone") tell("First answer with one of the buttons.");
  else if (foul && game.warns && colorOf(state.moves.length) === "black")
    tell(`${cell} is forbidden, and would lose the game.`, "problem", foul.explanation);
  else act([cell]);
}

function pickTyped() {
  const box = field(formById("far"), "cell");
  const cell = box.value
    .toLowerCase()
    .replace(/\s/g, "")
    .replace(/^-?\d+,-?\d+$/, "($&)");
  if (cellsIn(cell)[0] !== cell) return tell("Type one cell, such as h8 or 500,-40.");
  pick(cell);
  box.value = "";
}

async function hint() {
  const color = session?.due?.color;
  if (!session || !color) return;
  engine.clear();
  tell("Thinking…", "muted");
  const actions = await session.hint();
  hinted = cellsIn(actions.join(" "));
  tell(`Hint: ${hinted.length > 0 ? hinted.join(", ") : choiceName(actions[0], color)}.`, "done");
  render();
}

function showTable() {
  [byId("setup").hidden, byId("table").hidden] = [true, false];
  byId("guide").focus();
  scrollTo(0, 0);
}

function close() {
  session?.close();
  session = null;
  byId("resume").hidden = true;
}

/** @param {store.Game} game */
function open(game) {
  close();
  session = new Session(game, changed);
  clear(game.terms.board, "Opening the game…");
  showTable();
  session.resume().catch(complain);
}

/** @param {string} started */
function takeUp(started) {
  const game = store.load(started);
  if (game) open(game);
  else openSetup(false);
}

const shown = () => (session?.state?.moves.length ?? 0) - behind;
const walk = {
  start: () => view(0),
  back: () => view(shown() - 1),
  next: () => view(shown() + 1),
  last: () => view(Infinity),
};

prepareSetup({ open, resume: showTable, deleted: (started) => session?.game.started === started && close() });
onAction(byId("choices"), { do: (actions) => act(actions.split(";")), last: walk.last, takeUp });
onAction(byId("walk"), walk);
onAction(byId("log"), { view: (moves) => view(Number(moves)) });
onKeys({ ArrowLeft: walk.back, ArrowRight: walk.next });
onSubmit(formById("far"), pickTyped);
onAction(byId("controls"), {
  undo: () => session?.undo().catch(complain),
  hint: () => hint().catch(complain),
  resign: () => confirm("Resign this game?") && act(["resign"]),
  download: () => session && store.download(session.game).catch(complain),
  new: () => {
    engine.clear();
    openSetup(session !== null);
    byId("terms").querySelector("select")?.focus();
  },
});
addEventListener("storage", (event) => {
  if (!session || !store.isAbout(event, session.game)) return;
  const { terms, started } = session.game;
  close();
  if (event.newValue === null) clear(terms.board, "This game was deleted in another tab");
  else clear(terms.board, "This game goes on in another tab", button("takeUp", started, {}, "Take it up here"));
});
insist("openings").then((named) => {
  openings = named;
  render();
});
const current = store.current();
if (current) open(current);
else openSetup(false);
