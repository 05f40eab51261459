// The controls that change a study, and those that tell of its game.

import { byId, enable, field, formById, h, muted, onAction, say, show } from "../lib/dom.js";
import { capital, RULES, several, verdictName } from "../lib/words.js";
import { movesFrom, replay } from "./tree.js";
import { Variations } from "./variations.js";

/** @type {(game: {facts: Omit<Api.GameTree, "nodes">}, index: number) => string} */
function gameTitle({ facts: { black, white, details } }, index) {
  const about = [(black || white) && `${black || "?"} – ${white || "?"}`, details?.GN, details?.EV, details?.DT];
  return [`Game ${index + 1}`, ...about].filter(Boolean).join(" · ");
}

/** @param {import("./study.js").Study} study */
function notes({ facts, game, at }) {
  const { black, white, result, details } = facts;
  const players = [h("bdi", {}, black || "?"), " (Black) against ", h("bdi", {}, white || "?")];
  const about = [details?.EV, details?.DT, result && `Recorded result: ${verdictName(result)}`].filter(Boolean);
  return [
    (black || white) && h("p", {}, ...players),
    about.length > 0 && muted(about.join(" · ")),
    !facts.rule && muted(`The file names no rule, so it is shown under ${capital(game.rule)}.`),
    at.notes.title && h("p", {}, h("b", {}, at.notes.title)),
  ];
}

export class Editor {
  #study;
  #variations = new Variations();
  #comment = /** @type {HTMLTextAreaElement} */ (byId("comment"));
  #games = /** @type {HTMLSelectElement} */ (byId("games"));
  /** @type {unknown} */
  #listed = null;
  /** @type {unknown} */
  #seen = null;

  /**
   * @param {import("./study.js").Study} study
   * @param {{moved: () => unknown, gameOpened: () => unknown, redraw: () => unknown}} page
   */
  constructor(study, { moved, gameOpened, redraw }) {
    this.#study = study;
    /** @type {(change: () => void, text?: string) => void} */
    const edit = (change, text = "") => {
      change();
      moved();
      say(byId("edited"), text);
    };
    onAction(byId("moves"), { go: (id) => edit(() => study.goTo(this.#variations.step(id) ?? study.at)) });
    onAction(byId("edit"), {
      promote: () => edit(() => study.promote()),
      delete: () => edit(() => study.delete(), `Deleted ${several(movesFrom(study.at), "move")}.`),
      restore: () => edit(() => study.restore()),
    });
    this.#comment.addEventListener("input", () => {
      study.setComment(this.#comment.value);
      redraw();
    });
    this.#games.addEventListener("change", () => {
      study.openGame(this.#games.selectedIndex);
      gameOpened();
    });
    formById("tool").addEventListener("change", ({ target }) => {
      const turn = field(formById("tool"), "turn");
      if (target === turn) edit(() => study.setTurn(turn.value));
      else redraw();
    });
  }

  /** What a click on the board does. */
  get tool() {
    return field(formById("tool"), "tool").value;
  }

  /** @returns {string | null | undefined} The stone that a click sets: null for none, and undefined if it sets none. */
  get stone() {
    return { black: "black", white: "white", remove: null }[this.tool];
  }

  draw() {
    const study = this.#study;
    if (this.#listed !== study.games) {
      this.#listed = study.games;
      this.#games.replaceChildren(...study.games.map((game, index) => h("option", {}, gameTitle(game, index))));
    }
    this.#games.selectedIndex = study.number;
    byId("games-field").hidden = study.games.length < 2;
    show(byId("study-name"), study.name || "Moves");
    byId("game").title = RULES[study.game.rule];
    show(byId("moves"), ...this.#variations.draw(study.root, study.at));
    show(byId("notes"), ...notes(study));
    enable(byId("edit"), {
      promote: Boolean(study.branch),
      delete: study.at.parent !== null,
      restore: study.canRestore,
    });
    if (this.#comment.value !== (study.at.notes.comment ?? "")) this.#comment.value = study.at.notes.comment ?? "";
    byId("turn-field").hidden = this.stone === undefined;
    field(formById("tool"), "turn").value = replay(study.at).turn;
    if (this.#seen !== study.at) this.#reveal();
    this.#seen = study.at;
  }

  /** It scrolls the tree alone, so that a phone keeps the board in view. */
  #reveal() {
    const [tree, current] = [byId("moves"), byId("moves").querySelector("[aria-current]")];
    const top = current instanceof HTMLElement ? current.offsetTop : 0;
    if (top < tree.scrollTop || top > tree.scrollTop + 0.7 * tree.clientHeight) {
      tree.scrollTop = top - tree.clientHeight / 3;
    }
  }
}
