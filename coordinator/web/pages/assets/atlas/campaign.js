// One campaign: its positions page by page, or for fifth moves a board and a table of the fourth ones.

import { legend } from "../board/marks.js";
import { picture, stonesOf, thumbnail } from "../board/picture.js";
import { ApiError, call } from "../lib/api.js";
import { settled } from "../lib/campaigns.js";
import { cellsIn } from "../lib/cells.js";
import { byId, h, muted, show, table } from "../lib/dom.js";
import { count, explorerLink, gameName, several, verdictName } from "../lib/words.js";
import { tile } from "./tile.js";

const PAGE = 48;
const LISTED_STONES = 5;
const MEANINGS = {
  count: "Black’s winning offers",
  won: "won for Black",
  offer: "won for White",
  drawn: "a draw",
  open: "open",
};

/** @type {(campaign: Api.Campaign, from: number) => Promise<HTMLElement>} */
async function gallery({ id, positions }, from) {
  /** @type {Api.CampaignPage} */
  const { items, next } = await call(`campaigns/${id}/positions`, { query: { from, limit: PAGE } });
  const tiles = items.map((item) => {
    const moves = cellsIn(item.moves);
    const name = moves.length > LISTED_STONES ? several(moves.length, "move") : moves.join(" ") || "empty";
    return h("div", {}, tile(item, item.verdict, thumbnail(moves), h("b", {}, name), gameName(item)));
  });
  /** @type {(start: number, text: string) => HTMLElement} */
  const page = (start, text) => h("a", { class: "button", href: `atlas?campaign=${id}&from=${start}` }, text);
  return h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "row spread" },
      h("h2", {}, `Positions ${count(from + 1)} to ${count(from + items.length)} of ${count(positions)}`),
      h(
        "div",
        { class: "row" },
        from > 0 && page(Math.max(0, from - PAGE), "‹ Earlier"),
        next !== null && page(next, "Later ›"),
      ),
    ),
    h("div", { class: "openings gallery" }, ...tiles),
  );
}

/** @type {(fourth: Api.FourthMove) => import("../board/marks.js").Mark} */
function markOf({ move, verdict, offers }) {
  if (offers > 0) return { cell: move, kind: "count", label: String(offers), text: "" };
  const kinds = /** @type {const} */ ({ black: "won", white: "offer", draw: "drawn", unknown: "open" });
  return { cell: move, kind: kinds[verdict], label: verdict === "white" ? "W" : undefined, text: "" };
}

/** @type {(campaign: Api.Campaign) => Promise<HTMLElement>} */
async function fifths({ id }) {
  /** @type {[Api.FourthMove[], Api.CampaignPage]} */
  const [fourths, { items }] = await Promise.all([
    call(`campaigns/${id}/fifths`),
    call(`campaigns/${id}/positions`, { query: { limit: 1 } }),
  ]);
  const [game, opening, marks] = [items[0], cellsIn(items[0].moves).slice(0, 3), fourths.map(markOf)];
  /** @type {(...moves: string[]) => HTMLElement} */
  const link = (...moves) => h("a", { href: explorerLink(game, [...opening, ...moves].join("")) }, moves.at(-1));
  const rows = fourths.map(({ move, verdict, winning, offers, open }) => [
    link(move),
    verdictName(verdict),
    h("span", { class: "cells" }, ...winning.flatMap((fifth) => [link(move, fifth), " "])),
    count(offers),
    count(open),
  ]);
  const scene = { board: game.board, stones: stonesOf(opening, true), marks };
  return h(
    "div",
    { class: "table-top" },
    h(
      "div",
      { class: "board-side" },
      h("a", { href: explorerLink(game, opening.join("")) }, picture(scene, "Explore the opening")),
      h("ul", { class: "legend" }, ...legend(MEANINGS, marks)),
    ),
    h(
      "section",
      { class: "card" },
      h("h2", {}, "Fifth moves, for each fourth"),
      muted("Mirror images are left out. While some fifth moves are open, Black may have more offers than these."),
      table({ "4th": "tight", Verdict: "", "Winning 5ths": "", Offers: "number", Open: "number" }, rows),
    ),
  );
}

/** @type {(id: string, from: number) => Promise<void>} */
export async function showCampaign(id, from) {
  /** @type {Api.Campaign[]} */
  const campaigns = await call("campaigns");
  const campaign = campaigns.find((it) => String(it.id) === id);
  if (!campaign) throw new ApiError("this coordinator has no such campaign", 404);
  const body = await (campaign.kind === "fifths" ? fifths(campaign) : gallery(campaign, from));
  show(byId("title"), h("bdi", {}, campaign.name));
  show(byId("campaign"), h("div", { class: "card" }, settled(campaign)), body);
}
