// An example for each route. One that is not listed needs nothing but its path.

/**
 * @typedef {object} Example
 * @property {object} [query]
 * @property {object} [json]
 * @property {string} [file]
 * @property {[route: string, pick: (answer: any) => unknown]} [id] Where to find a value for `{id}`.
 */

const WON = "g8f8h8a3i8a5j8a7";
const OPEN = "h8i9j7";
const GAME = { opening: "competition", actions: ["h8", "h9", "i9", "swap"] };
const SGF = "(;GM[4]SZ[15];B[hh]C[The centre.](;W[hg];B[ig])(;W[ig]))";
const CERTIFICATE = `five-proof 1
rule freestyle
board 15
black 6,7 7,7 8,7 9,7
white 0,2 0,4 0,6 5,7
turn black
winner black
0 10,7
`;
const NODES = [{ parent: null }, { parent: 0, move: "h8", color: "black", notes: { comment: "The centre." } }];

/** @type {Record<string, NonNullable<Example["id"]>>} */
const FOUND = {
  campaign: ["campaigns", (/** @type {Api.Campaign[]} */ all) => all.at(-1)?.id],
  fifths: ["campaigns", (/** @type {Api.Campaign[]} */ all) => all.findLast(({ kind }) => kind === "fifths")?.id],
  order: ["steering", (/** @type {Api.Order[]} */ all) => all.at(-1)?.id],
  request: ["requests", (/** @type {Api.Queue} */ { items }) => items.at(-1)?.id],
  target: ["status", (/** @type {Api.Status} */ { targets }) => targets.at(-1)?.id],
  worker: ["status", (/** @type {Api.Status} */ { workers }) => workers.at(-1)?.id],
  mark: ["feed", (/** @type {string} */ feed) => feed.match(/\d+-[\da-f]{32}/)?.[0]],
};

/** @type {Record<string, Example>} */
export const EXAMPLES = {
  "GET positions": { query: { moves: WON } },
  "GET study": { query: { moves: WON } },
  "GET map": { query: { moves: WON } },
  "GET proof": { query: { moves: WON } },
  "GET solved": { query: { limit: 3 } },
  "POST lookups": { json: { positions: [{ moves: WON }, { rule: "renju", moves: "h8h9i9" }] } },
  "POST requests": { json: { rule: "standard", moves: OPEN } },
  "GET requests/{id}": { id: FOUND.request },
  "DELETE requests/{id}": { id: FOUND.request },
  "GET branches": { query: { limit: 3 } },
  "GET campaigns/{id}/positions": { id: FOUND.campaign, query: { limit: 3 } },
  "GET campaigns/{id}/fifths": { id: FOUND.fifths },
  "GET targets/{id}/history": { id: FOUND.target },
  "POST games/state": { json: GAME },
  "POST games/record": { json: { ...GAME, first: "First player" } },
  "POST records": { query: { name: "game.sgf" }, file: SGF },
  "POST records/trees": { query: { name: "game.sgf" }, file: SGF },
  "POST records/file": { query: { format: "sgf" }, json: { games: [{ rule: "renju", nodes: NODES }] } },
  "POST engine/decision": { json: { game: GAME, seconds: 0.2 } },
  "POST engine/analysis": { json: { position: { moves: OPEN }, best: 3, seconds: 0.2 } },
  "POST engine/map": { json: { position: { moves: WON }, seconds: 0.2 } },
  "POST engine/review": { json: { position: { moves: WON }, seconds: 0.5 } },
  "GET feed/proof": { id: FOUND.mark, query: { mark: "{id}" } },
  "POST targets": { json: { rule: "renju", moves: OPEN, name: "An example", budget_seconds: 60 } },
  "PATCH targets/{id}": { id: FOUND.target, json: { is_paused: true } },
  "DELETE targets/{id}": { id: FOUND.target },
  "POST orders": { json: { action: "pin", position: { rule: "renju", moves: OPEN }, move: "i7" } },
  "DELETE orders/{id}": { id: FOUND.order },
  "POST libraries": { query: { name: "library.sgf" }, file: SGF },
  "POST imports": { file: CERTIFICATE },
  "POST campaigns": { json: { kind: "fifths", moves: "h8h9i9", area: 3 } },
  "POST campaigns/games": { query: { name: "game.sgf" }, file: SGF },
  "PATCH campaigns/{id}": { id: FOUND.campaign, json: { is_paused: true } },
  "DELETE campaigns/{id}": { id: FOUND.campaign },
  "PUT workers/{id}/bar": { id: FOUND.worker },
  "DELETE workers/{id}/bar": { id: FOUND.worker },
  "GET export": { query: { format: "tsv", moves: WON } },
};
