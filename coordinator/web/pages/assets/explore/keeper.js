// Keeps the study through reloads. A bare list of moves lives in the tab's history, and any more on the shelf.

import { button, byId, h, muted, say, show, table } from "../lib/dom.js";
import { explorerLink, gameName, several } from "../lib/words.js";
import * as shelf from "./shelf.js";
import { movesFrom } from "./tree.js";

/** Typing makes many changes, and a library takes a moment to store. */
const DELAY_MS = 250;
const UNSAVED = "This browser does not let the page keep the study. Save it as a file.";

export class Keeper {
  #study;
  /** @type {shelf.Ticket | null} */
  #ticket = null;
  #timer = 0;
  #changes = 0;
  #isSaved = true;

  /** @param {import("./study.js").Study} study */
  constructor(study) {
    this.#study = study;
    study.onChange = () => this.#changed();
    addEventListener("beforeunload", (event) => {
      this.#flush();
      if (!this.#isSaved) event.preventDefault();
    });
    this.#list();
  }

  /** The address holds the position, and the tab's history the rest. */
  remember() {
    const { place, game, position } = this.#study;
    const state = this.#ticket ? { place, id: this.#ticket.id } : { place, contents: this.#study.contents };
    try {
      history.replaceState(state, "", explorerLink(game, position?.moves ?? ""));
    } catch {
      // Safari refuses more than 100 changes in 10 s; the next one makes up for it.
    }
  }

  /**
   * Takes up another study. The browser's Back leads to the one before.
   * @param {shelf.Contents} contents
   */
  begin(contents) {
    this.#leave();
    this.#take(null, contents);
    this.#changed();
  }

  /** @type {(id: string) => Promise<boolean>} Whether it is still there. */
  async reopen(id) {
    this.#leave();
    return this.#load(id);
  }

  /** @returns {Promise<boolean>} Whether the tab had a study here, or its address asks for the latest. */
  async recall() {
    const { id, contents, place } = history.state ?? {};
    this.#flush();
    if (contents) this.#take(null, contents, place);
    else if (id) return this.#load(id, place);
    else if (!location.search) return this.#load((await shelf.list().catch(() => []))[0]?.id ?? "");
    return Boolean(contents);
  }

  /** @type {(id: string) => Promise<boolean>} Whether it was the one on the board. */
  async remove(id) {
    const isOpen = id === this.#ticket?.id;
    if (isOpen) this.#flush();
    await shelf.remove(id);
    await this.#list();
    return isOpen;
  }

  #leave() {
    this.#flush();
    if (this.#ticket || this.#study.root.children.length > 0) history.pushState(history.state, "");
  }

  /** @type {(id: string, place?: number[]) => Promise<boolean>} */
  async #load(id, place) {
    const [entry, contents] = await shelf.load(id).catch(() => []);
    if (entry && contents) this.#take({ id, revision: entry.revision }, contents, place ?? entry.place);
    return Boolean(entry);
  }

  /** @type {(ticket: shelf.Ticket | null, contents: shelf.Contents, place?: number[]) => void} */
  #take(ticket, contents, place) {
    this.#ticket = ticket;
    this.#study.open(contents, place);
    say(byId("kept"), ticket ? "Kept in this browser." : "");
  }

  #changed() {
    if (!this.#ticket && this.#study.isBare) return;
    this.#ticket ??= shelf.newTicket();
    [this.#isSaved, this.#changes] = [false, this.#changes + 1];
    say(byId("kept"), "Keeping…");
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#flush(), DELAY_MS);
  }

  async #flush() {
    const [study, ticket, changes] = [this.#study, this.#ticket, this.#changes];
    if (!this.#timer || !ticket) return;
    clearTimeout(this.#timer);
    this.#timer = 0;
    const moves = study.games.reduce((sum, { root }) => sum + movesFrom(root), 0);
    const title = `${study.name || gameName(study.game)} · ${several(moves, "move")}`;
    try {
      await shelf.save(ticket, { title, place: study.place }, study.contents);
    } catch {
      return say(byId("kept"), UNSAVED);
    }
    this.#isSaved = changes === this.#changes;
    if (ticket === this.#ticket) {
      this.remember();
      if (this.#isSaved) say(byId("kept"), "Kept in this browser.");
    }
    await this.#list();
  }

  async #list() {
    const rows = (await shelf.list().catch(() => [])).map(({ id, title, changed }) => [
      h(
        "span",
        {},
        button("reopen", id, { class: "link" }, h("bdi", {}, title)),
        muted(new Date(changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
      ),
      button("forget", id, { class: "small", "aria-label": `Delete ${title}` }, "Delete"),
    ]);
    const none = "A study is kept here once it has a branch, a comment or a set-up stone, or if it came from a file.";
    show(byId("shelf"), table({ Study: "", Action: "number" }, rows, none));
  }
}
