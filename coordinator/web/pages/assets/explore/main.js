import { Board } from "../board/board.js";
import { legend } from "../board/marks.js";
import { stonesOf } from "../board/picture.js";
import { EnginePanel } from "../engine/panel.js";
import { call, explain, insist, Latest, poll } from "../lib/api.js";
import { colorOf } from "../lib/cells.js";
import { byId, enable, field, formById, onAction, say, show } from "../lib/dom.js";
import { listBoards, RULES } from "../lib/words.js";
import { isField, listen, readRecord } from "./input.js";
import { Line } from "./line.js";
import { marksOf, meanings } from "./marks.js";
import { foulsPanel, movesPanel, notesPanel, verdictPanel } from "./panels.js";
import { SolvingPanel } from "./solving.js";
import { SteeringPanel } from "./steering.js";

const PERIOD_MS = 2000;

const line = new Line();
const [ruleField, boardField] = ["rule", "board"].map((name) => field(formById("game"), name));
const board = new Board(byId("board"), (cell) => study?.position.finished || steering.takes(cell) || play([cell]));
const engine = new EnginePanel(render);
const steering = new SteeringPanel(line, ask);
const solving = new SolvingPanel(line, ask);
const [requests, loads] = [new Latest(), new Latest()];
/**
 * Of the position in view; null until it has come.
 * @type {Api.Study | null}
 */
let study = null;
/**
 * The rest of the winning line, so that keys need not wait for the coordinator.
 * @type {string[]}
 */
let ahead = [];

/** @param {string} name */
const isShown = (name) => /** @type {HTMLInputElement} */ (byId("layers").querySelector(`[name="${name}"]`)).checked;

function render() {
  engine.follow(line.game, line.played, line.moves);
  solving.follow(study?.position ?? null);
  const marks = [...(study ? marksOf(study, { zone: isShown("zone"), heat: isShown("heat") }) : []), ...engine.marks];
  const stones = stonesOf(line.played, isShown("numbers"));
  board.draw({ board: line.game.board, stones, marks }, study?.position.finished ? null : colorOf(line.at));
  show(byId("rule-text"), RULES[line.game.rule]);
  show(byId("moves"), movesPanel(line));
  show(byId("notes"), ...notesPanel(line));
  const canGoOn = line.at < line.moves.length || ahead.length > 0;
  enable(byId("walk"), { start: line.at > 0, back: line.at > 0, next: canGoOn, end: canGoOn });
  for (const id of ["verdict", "fouls"]) byId(id).setAttribute("aria-busy", String(!study));
  if (!study) return;
  show(byId("legend"), ...legend(meanings(study.position.turn), marks));
  show(byId("verdict"), ...verdictPanel(study));
  show(byId("fouls"), ...foulsPanel(study.forbidden));
  byId("fouls").hidden = study.forbidden.length === 0;
}

/** @param {Api.Study} answer */
function take(answer) {
  [study, ahead] = [answer, answer.line];
  render();
}

function ask() {
  const signal = requests.next();
  return insist("study", { query: line.position, signal }).then(take, (error) => signal.aborted || complain(error));
}

/** @param {unknown} error */
function complain(error) {
  say(byId("problem"), explain(error));
  [ruleField.value, boardField.value] = [line.game.rule, line.game.board];
}

/** @param {string[]} rest What is known of the winning line from the new position. */
function moved(rest = []) {
  [study, ahead] = [null, rest];
  [ruleField.value, boardField.value] = [line.game.rule, line.game.board];
  say(byId("problem"), "");
  line.remember();
  render();
}

/** @param {string[]} cells */
function play(cells) {
  if (cells.length === 0) return;
  line.play(cells);
  moved(cells.every((cell, index) => cell === ahead[index]) ? ahead.slice(cells.length) : []);
  ask();
}

/** @param {number} at */
function goTo(at) {
  line.goTo(at);
  moved();
  ask();
}

/**
 * The line stays as it is unless the coordinator can read the new one.
 * @type {(query: object, record?: Api.MainLine | null, request?: typeof call) => Promise<void>}
 */
async function load(query, record = null, request = call) {
  const signal = loads.next();
  try {
    /** @type {Api.Study} */
    const answer = await request("study", { query, signal });
    requests.next();
    line.set(answer.position, answer.stones, record);
    moved();
    take(answer);
  } catch (error) {
    if (signal.aborted) return;
    complain(error);
    if (!study) ask();
  }
}

/** The moves after the position in view stay too, if the new game allows them. */
async function changeGame() {
  const game = { rule: ruleField.value, board: boardField.value };
  const { moves, at, record, position } = line;
  const whole = await call("study", { query: { ...game, moves: moves.join("") } }).catch(() => null);
  if (game.rule !== ruleField.value || game.board !== boardField.value) return;
  if (!whole) return load({ ...position, ...game }, record);
  line.set(whole.position, whole.stones, record);
  goTo(at);
}

/** @param {File} file */
function loadFile(file) {
  /** @param {Api.MainLine} record */
  const open = (record) =>
    load({ rule: record.rule ?? line.game.rule, board: record.board, moves: record.moves.join("") }, record);
  return readRecord(file, line.game.board).then(open, complain);
}

const walk = {
  start: () => goTo(0),
  back: () => goTo(line.at - 1),
  next: () => play(line.at < line.moves.length ? [line.moves[line.at]] : ahead.slice(0, 1)),
  end: () => (line.at < line.moves.length ? goTo(line.moves.length) : play(ahead)),
};
/** @type {Record<string, () => void>} */
const KEYS = { ArrowLeft: walk.back, ArrowRight: walk.next, Home: walk.start, End: walk.end };

listBoards(boardField, true);
onAction(byId("walk"), walk);
onAction(byId("moves"), { go: (at) => goTo(Number(at)) });
onAction(byId("verdict"), { follow: (length) => study && play(study.line.slice(0, Number(length))) });
listen({ moves: (moves) => load({ ...line.game, moves }), file: loadFile });
byId("layers").addEventListener("change", render);
byId("game").addEventListener("change", changeGame);
document.addEventListener("keydown", (event) => {
  if (!(event.key in KEYS) || isField(event.target) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
});

if (line.recall()) {
  goTo(line.at);
} else {
  render();
  const named = new URLSearchParams(location.search);
  load(Object.fromEntries(["rule", "board", "moves"].map((name) => [name, named.get(name) ?? ""])), null, insist);
}
poll(PERIOD_MS, async () => {
  const isOpen = study?.position.verdict === "unknown" && !study.position.finished;
  if ((await solving.poll()) || isOpen) await ask();
});
