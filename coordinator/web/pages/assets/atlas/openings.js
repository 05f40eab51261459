// The named openings with their verdicts, and the list of campaigns.

import { openingThumbnail } from "../board/picture.js";
import { call } from "../lib/api.js";
import { campaignTable } from "../lib/campaigns.js";
import { cellsIn } from "../lib/cells.js";
import { byId, field, formById, h, show } from "../lib/dom.js";
import { tile } from "./tile.js";

/** @type {Map<number, string>} */
const openingOfCampaign = new Map();

/**
 * The campaigns of fifth moves, by their opening's code.
 * @type {(campaigns: Api.Campaign[]) => Promise<Map<string, number>>}
 */
async function fifthMoveTables(campaigns) {
  const tables = new Map();
  for (const { id } of campaigns.filter(({ kind }) => kind === "fifths")) {
    if (!openingOfCampaign.has(id)) {
      const [{ board, moves }] = (await call(`campaigns/${id}/positions`, { query: { limit: 1 } })).items;
      const { opening } = await call("study", {
        query: { board, moves: cellsIn(moves).slice(0, 3).join(""), search: false },
      });
      openingOfCampaign.set(id, (board === "15" && opening?.split(" ")[0]) || "");
    }
    tables.set(openingOfCampaign.get(id), id);
  }
  return tables;
}

export async function showOverview() {
  const rule = field(formById("game"), "rule").value;
  /** @type {[Api.Opening[], Api.Campaign[]]} */
  const [openings, campaigns] = await Promise.all([call("openings"), call("campaigns")]);
  const positions = openings.map(({ moves }) => ({ rule, board: "15", moves: moves.join("") }));
  /** @type {Api.Finding[]} */
  const found = await call("lookups", { json: { positions, search: false } });
  const tables = await fifthMoveTables(rule === "renju" ? campaigns : []);
  if (rule !== field(formById("game"), "rule").value) return;
  const tiles = openings.map(({ code, name, kanji, moves }, index) =>
    h(
      "div",
      {},
      tile(positions[index], found[index].verdict, openingThumbnail(moves), h("b", {}, `${code} ${name}`), kanji),
      tables.has(code) && h("a", { href: `atlas?campaign=${tables.get(code)}` }, "Fifth moves"),
    ),
  );
  const settled = found.filter(({ verdict }) => verdict !== "unknown").length;
  show(
    byId("tally"),
    `${settled} of ${openings.length} are proved here, on 15×15 with White to move and no opening rule.`,
  );
  show(byId("direct"), ...tiles.filter((_, index) => openings[index].code.startsWith("D")));
  show(byId("indirect"), ...tiles.filter((_, index) => openings[index].code.startsWith("I")));
  show(byId("campaigns"), campaignTable(campaigns));
  byId("overview").hidden = false;
}
