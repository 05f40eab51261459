import { Board } from "../board/board.js";
import { legend } from "../board/marks.js";
import { EnginePanel } from "../engine/panel.js";
import { ApiError, call, insist, Latest, poll, report } from "../lib/api.js";
import { byId, enable, field, formById, h, onAction, onKeys, say, show } from "../lib/dom.js";
import { BOARDS, gameName, listBoards, RULES } from "../lib/words.js";
import { Editor } from "./editor.js";
import { readFile, saveFile } from "./files.js";
import { listen } from "./input.js";
import { Keeper } from "./keeper.js";
import { layers, prepareLayers } from "./layers.js";
import { meanings } from "./marks.js";
import { diagramPanel, foulsPanel, proofPanel, verdictPanel } from "./panels.js";
import { sceneOf } from "./scene.js";
import { SolvingPanel } from "./solving.js";
import { isOpen } from "./standing.js";
import { SteeringPanel } from "./steering.js";
import { emptyGame, Study } from "./study.js";
import { endOf, nextOf, replay } from "./tree.js";

const PERIOD_MS = 2000;
/** Of a diagram's stones, before its refusal is believed. */
const MOST_ORDERS = 12;

const study = new Study();
const keeper = new Keeper(study);
const [ruleField, boardField] = ["rule", "board"].map((name) => field(formById("game"), name));
const board = new Board(byId("board"), pick);
const engine = new EnginePanel(render, (moves) => play(moves, study.root));
const editor = new Editor(study, { moved, gameOpened, redraw: render });
const steering = new SteeringPanel(study, ask);
const solving = new SolvingPanel(engine, ask, render);
const [requests, loads] = [new Latest(), new Latest()];
/**
 * On the position in view; null until it has come.
 * @type {Api.Study | null}
 */
let answer = null;
/** Whether none will come. */
let isRefused = false;
/**
 * The rest of the winning line, so that keys need not wait for the coordinator.
 * @type {string[]}
 */
let ahead = [];
/** The user's own choice, for files that name no rule. Another file's rule is none. */
let chosenRule = "freestyle";
/** Whether the mouse is on the winning line's moves. */
let isLineWanted = false;

function render() {
  const [played, moves] = [replay(study.at), study.moves];
  engine.follow(study.game, isRefused ? null : moves, study.line);
  solving.follow(answer?.position ?? null, layers().live && editor.stone === undefined);
  const scene = sceneOf(study, answer, engine.openMoves, { ...layers(), isLineWanted });
  board.draw(scene, editor.stone !== undefined ? editor.stone : answer?.position.finished ? null : played.turn);
  editor.draw();
  const [canGoBack, canGoOn] = [study.at.parent !== null, study.at.children.length > 0 || ahead.length > 0];
  enable(byId("walk"), { start: canGoBack, back: canGoBack, next: canGoOn, end: canGoOn });
  const isWaiting = !answer && !isRefused && moves !== null;
  for (const id of ["verdict", "proof", "fouls"]) byId(id).setAttribute("aria-busy", String(isWaiting));
  if (isWaiting) return;
  const refusal = moves ? [h("p", { class: "headline" }, "No verdict")] : diagramPanel(played);
  show(byId("legend"), ...legend(meanings(played.turn), scene.marks));
  show(byId("verdict"), ...(answer ? verdictPanel(answer, played) : refusal));
  show(byId("proof"), ...(answer ? proofPanel(answer, played) : []));
  byId("proving").hidden = !answer || answer.position.finished;
  show(byId("fouls"), ...foulsPanel(answer?.forbidden ?? []));
  byId("fouls").hidden = !answer?.forbidden.length;
}

async function ask() {
  const [signal, { isPlain, since }] = [requests.next(), replay(study.at)];
  for (let orders = isPlain ? 1 : MOST_ORDERS; study.position; study.shift++) {
    try {
      /** @type {Api.Study} */
      const found = await insist("study", { query: study.position, signal });
      // Set-up stones are no moves, and so no fouls.
      if (found.position.foul && since.length === 0) throw new ApiError("no legal game was found to reach this", 400);
      [answer, ahead] = [found, found.line];
    } catch (error) {
      if (signal.aborted) return;
      if (--orders > 0) continue;
      isRefused = true;
      complain(error);
    }
    return render();
  }
}

/** @param {unknown} error */
const complain = (error) => report(byId("problem"), error);

/** @param {string[]} rest What is known of the winning line from the new position. */
function moved(rest = []) {
  [answer, isRefused, ahead] = [null, false, rest];
  [ruleField.value, boardField.value] = [study.game.rule, study.game.board];
  for (const id of ["problem", "edited", "filed"]) say(byId(id), "");
  keeper.remember();
  render();
  ask();
}

function gameOpened() {
  engine.clear();
  moved();
}

/** @type {(cells: string[], start?: import("./tree.js").Step) => void} */
function play(cells, start = study.at) {
  const isAhead = start === study.at && cells.every((cell, index) => cell === ahead[index]);
  if (isAhead && cells.length === 0) return;
  study.play(cells, start);
  moved(isAhead ? ahead.slice(cells.length) : []);
}

/** @param {import("./tree.js").Step | null | undefined} step */
function goTo(step) {
  if (!step || step === study.at) return;
  study.goTo(step);
  moved();
}

/** @type {(cell: string, isEmpty: boolean) => void} */
function pick(cell, isEmpty) {
  if (editor.stone === undefined) {
    if (isEmpty && !answer?.position.finished && !steering.takes(cell)) play([cell]);
  } else if (editor.stone !== null || !isEmpty) {
    const isThere = replay(study.at).stones.some((stone) => stone.cell === cell && stone.color === editor.stone);
    study.setStone(cell, isThere ? null : editor.stone);
    moved();
  }
}

/** @type {(game: Api.Game, moves?: string[]) => void} */
function begin({ rule, board }, moves = []) {
  keeper.begin({ name: "", rule, games: [emptyGame({ rule, board })] });
  study.play(moves);
  gameOpened();
}

/**
 * A list becomes a line of the game in view, so that it also finds a position in a library.
 * @type {(query: object, request?: typeof call) => Promise<boolean>}
 */
async function loadMoves(query, request = call) {
  const signal = loads.next();
  try {
    /** @type {Api.Study} */
    const { position, stones } = await request("study", { query: { ...query, search: false }, signal });
    if (gameName(position) === gameName(study.game) && replay(study.root).isPlain) {
      study.play(stones, study.root);
      moved();
    } else begin(position, stones);
  } catch (error) {
    if (!signal.aborted) complain(error);
    return signal.aborted;
  }
  return true;
}

/** @param {File} file */
async function loadFile(file) {
  const signal = loads.next();
  say(byId("filed"), "Opening…");
  try {
    const isPasted = file.name.startsWith("pasted.");
    const { games, remarks } = await readFile(file, study.game.board, signal);
    keeper.begin({ name: file.name, rule: isPasted ? study.game.rule : chosenRule, games });
    // A game is looked at from its end, and a library from its start.
    if (games[0].nodes.every(({ parent }, index) => index === 0 || parent === index - 1)) study.goTo(endOf(study.root));
    gameOpened();
    say(byId("filed"), remarks.map((remark) => `Left out: ${remark}.`).join(" "));
  } catch (error) {
    if (signal.aborted) return;
    say(byId("filed"), "");
    complain(error);
  }
}

/** An address that cannot be read gets no verdict, and its moves are offered for mending. */
async function loadAddress() {
  const named = new URLSearchParams(location.search);
  const [rule, board, moves] = ["rule", "board", "moves"].map((name) => named.get(name) ?? "");
  const game = { rule: Object.hasOwn(RULES, rule) ? rule : "freestyle", board: BOARDS.includes(board) ? board : "15" };
  keeper.begin({ name: "", rule: game.rule, games: [emptyGame(game)] });
  [chosenRule, ruleField.value, boardField.value, answer] = [game.rule, game.rule, game.board, null];
  render();
  if (await loadMoves({ rule, board, moves }, insist)) return;
  [isRefused, field(formById("paste"), "moves").value] = [true, moves];
  render();
}

async function recall() {
  if (await keeper.recall()) gameOpened();
  else await loadAddress();
}

function changeGame() {
  const game = { rule: ruleField.value, board: boardField.value };
  if (game.rule !== study.game.rule) chosenRule = game.rule;
  if (study.setGame(game)) return gameOpened();
  begin(game);
  say(
    byId("edited"),
    "The stones do not fit this board, so this is a new study. The browser’s Back leads to the old one.",
  );
}

/** @param {number} offset */
const sibling = (offset) => study.at.parent?.children[study.at.parent.children.indexOf(study.at) + offset];

const walk = {
  start: () => goTo(study.root),
  back: () => goTo(study.at.parent),
  next: () => {
    const next = nextOf(study.at);
    return next && next.move !== ahead[0] ? goTo(next) : play(ahead.slice(0, 1));
  },
  end: () => (nextOf(study.at) ? goTo(endOf(study.at)) : play(ahead)),
};

listBoards(boardField, true);
prepareLayers(render);
onAction(byId("walk"), walk);
onAction(byId("proof"), { follow: (length) => answer && play(answer.line.slice(0, Number(length))) });
onAction(byId("files"), {
  new: () => begin(study.game),
  save: (format) =>
    saveFile(study, format).then(
      (text) => say(byId("filed"), text),
      (error) => report(byId("filed"), error),
    ),
  reopen: async (id) => (await keeper.reopen(id)) && gameOpened(),
  forget: async (id) => confirm("Delete this study?") && (await keeper.remove(id)) && begin(study.game),
});
listen({ moves: (moves) => loadMoves({ ...study.game, moves }), file: loadFile });
for (const name of /** @type {const} */ (["pointerenter", "pointerleave"])) {
  byId("proof").addEventListener(name, ({ pointerType }) => {
    isLineWanted = name === "pointerenter" && pointerType === "mouse";
    render();
  });
}
byId("game").addEventListener("change", changeGame);
onKeys({
  ArrowLeft: walk.back,
  ArrowRight: walk.next,
  ArrowUp: () => goTo(sibling(-1)),
  ArrowDown: () => goTo(sibling(1)),
  Home: walk.start,
  End: walk.end,
});
addEventListener("popstate", recall);
recall();
poll(PERIOD_MS, async () => {
  const mayChange = answer && isOpen(answer.position);
  if ((await solving.poll()) || mayChange) await ask();
});
