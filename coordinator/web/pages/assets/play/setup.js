// Choosing a game: new, against a proof, or saved.

import { call, explain, poll, report } from "../lib/api.js";
import { button, byId, field, formById, h, muted, onAction, onSubmit, say, show, table } from "../lib/dom.js";
import { BOARDS, gameName, listBoards, RULES } from "../lib/words.js";
import * as store from "./store.js";

const PERIOD_MS = 3000;
const GAMES = BOARDS.flatMap((board) => Object.keys(RULES).map((rule) => ({ rule, board })));
/** @type {Record<string, string>} */
const OPENING_RULES = {
  none: "",
  competition:
    "Black sets one of 26 openings, and White may swap. White plays move 4 and names N, and Black may swap. Black offers N fifth moves, and White keeps one.",
  rif: "Black sets one of 26 openings, and White may swap. After move 4 Black offers two fifth moves, and White keeps one.",
  yamaguchi:
    "Black sets one of 26 openings and names N, and White may swap. After move 4 Black offers N fifth moves, and White keeps one.",
  "taraguchi-10":
    "Moves 1 to 5 go in growing squares, and after each the other player may swap. After move 4 Black may offer ten fifth moves instead.",
  swap2: "One player places three stones. The other picks a colour, or adds two stones and lets the first pick.",
};

const form = formById("terms");
/** @param {string} name */
const value = (name) => field(form, name).value;
const hasDeclaration = () => ["competition", "yamaguchi"].includes(value("opening"));

/** @param {unknown} error */
const complain = (error) => report(byId("terms-problem"), error);

/** @type {(terms: Api.Terms, seat: string, level: string) => store.Game} */
const newGame = (terms, seat, level) => ({
  version: 1,
  started: Date.now(),
  terms,
  seat: seat === "first" ? "first" : "second",
  level,
  seconds: Number(value("seconds")),
  warns: value("fouls") === "warn",
  actions: [],
  result: "",
});

/** @returns {Api.Terms} */
const chosenTerms = () => ({
  rule: value("rule"),
  board: value("board"),
  opening: value("opening"),
  free_start: value("opening") === "competition" && field(form, "free").checked,
  offers: hasDeclaration() && value("offers") ? Number(value("offers")) : null,
});

function adjust() {
  byId("fouls-field").hidden = value("rule") !== "renju";
  byId("offers-field").hidden = !hasDeclaration();
  byId("free-field").hidden = value("opening") !== "competition";
  show(byId("terms-text"), `${RULES[value("rule")]} ${OPENING_RULES[value("opening")]}`);
}

function listGames() {
  const rows = store.all().map((game) => {
    const started = new Date(game.started).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const actions = ["Open", "Download", "Delete"].map((name) =>
      button(name.toLowerCase(), game.started, { class: "small" }, name),
    );
    const name = h("span", {}, `${gameName(game.terms)}, against ${store.opponent(game)}`, muted(started));
    return [name, game.result || "Unfinished", h("span", {}, ...actions)];
  });
  show(
    byId("saved"),
    table({ Game: "", Result: "tight", Actions: "number" }, rows, "Each game that you play is kept in this browser."),
  );
}

async function listOffers() {
  if (byId("setup").hidden) return;
  /** @type {Api.Status} */
  const status = await call("status");
  const builtIn = new Set(status.built_in_wins.map(gameName));
  const others = GAMES.filter((game) => !builtIn.has(gameName(game)));
  /** @type {Api.Finding[]} */
  const found = await call("lookups", { json: { positions: others, search: false } });
  const proved = GAMES.filter((game) => builtIn.has(gameName(game)) || found[others.indexOf(game)].verdict === "black");
  const buttons = proved.map((game) => button("proof", `${game.rule} ${game.board}`, {}, gameName(game)));
  const none = muted(
    "This coordinator has no proof of an empty board yet. One appears here once it is proved or imported.",
  );
  show(byId("proofs"), ...(buttons.length > 0 ? buttons : [none]));
  byId("start").toggleAttribute("disabled", status.engine_seconds === null);
  if (status.engine_seconds === null)
    say(byId("terms-problem"), "This coordinator’s engine is turned off. Run “five play” to play on your own machine.");
}

/** @param {boolean} hasGame Whether there is one to go back to. */
export function openSetup(hasGame) {
  [byId("setup").hidden, byId("table").hidden, byId("resume").hidden] = [false, true, !hasGame];
  adjust();
  listGames();
  listOffers().catch(explain);
}

/**
 * @param {object} table
 * @param {(game: store.Game) => unknown} table.open
 * @param {() => unknown} table.resume
 * @param {(started: number) => unknown} table.deleted
 */
export function prepareSetup({ open, resume, deleted }) {
  listBoards(field(form, "board"), true);
  form.addEventListener("change", ({ target }) => {
    if (target === field(form, "opening") && value("opening") !== "none") {
      field(form, "rule").value = value("opening") === "swap2" ? "standard" : "renju";
    }
    adjust();
  });
  onSubmit(form, () => {
    const terms = chosenTerms();
    say(byId("terms-problem"), "");
    return call("games/state", { json: terms }).then(
      () => open(newGame(terms, value("seat"), value("level"))),
      complain,
    );
  });
  /** @type {(use: (game: store.Game) => unknown) => (started: string) => unknown} */
  const withSaved = (use) => (started) => {
    const game = store.load(started);
    return game ? use(game) : listGames();
  };
  onAction(byId("setup"), {
    resume,
    proof: (key) => {
      const [rule, board] = key.split(" ");
      open(newGame({ rule, board, opening: "none", free_start: false, offers: null }, "second", "proof"));
    },
    open: withSaved(open),
    download: withSaved((game) => store.download(game).catch(complain)),
    delete: (started) => {
      if (!confirm("Delete this game?")) return;
      deleted(Number(started));
      store.remove(started);
      listGames();
    },
  });
  poll(PERIOD_MS, listOffers);
}
