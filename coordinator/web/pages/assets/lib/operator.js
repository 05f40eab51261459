// The operator's token and orders. The token is no cookie, so no other site's request carries it.

import { ApiError, call } from "./api.js";
import { cellsIn } from "./cells.js";
import { button, h, table } from "./dom.js";
import { capital, count, explorerLink, gameName } from "./words.js";

const KEY = "five.token";

/** A browser may deny its storage, and the pages still serve a visitor. */
export function isSignedIn() {
  try {
    return sessionStorage.getItem(KEY) !== null;
  } catch {
    return false;
  }
}

export const signOut = () => sessionStorage.removeItem(KEY);

/** @param {string} token */
export async function signIn(token) {
  const wrong = new ApiError("this is not the operator's token", 401);
  if (!/^[!-~]+$/.test(token)) throw wrong;
  await call("operator", { token }).catch((error) => {
    throw error.status === 401 ? wrong : error;
  });
  try {
    sessionStorage.setItem(KEY, token);
  } catch {
    throw new ApiError("this browser does not let the page keep the token", 400);
  }
}

/** @param {unknown} error */
export const isSignedOut = (error) => error instanceof ApiError && error.status === 401;

export const ownToken = () => (isSignedIn() && sessionStorage.getItem(KEY)) || "";

/** @type {typeof call} */
export const operate = (route, options) =>
  call(route, { ...options, token: ownToken() }).catch((error) => {
    if (!isSignedOut(error)) throw error;
    signOut();
    throw new ApiError("the operator's token has changed: sign in again", 401);
  });

/**
 * Adds a target or gives an order, and says what was done.
 * @type {(action: string, position: Api.PositionName, move?: string) => Promise<string>}
 */
export async function steer(action, position, move) {
  if (action === "target") {
    await operate("targets", { json: position });
    return "The position is a target.";
  }
  const order = await operate("orders", { json: { action, position, move } });
  return `In force: ${describe(order)}.${order.idle ? ` It has no effect, since ${order.idle}.` : ""}`;
}

/** @param {string} id */
export async function undo(id) {
  await operate(`orders/${id}`, { method: "DELETE" });
  return `Order ${id} is undone.`;
}

/** @param {Api.Order} order */
export const describe = ({ action, move, name, hints }) =>
  name === null ? [action, move].filter(Boolean).join(" ") : `library ${name}, ${count(hints)} moves`;

/** @type {(orders: Api.Order[], ifEmpty: string) => HTMLElement} */
export function orderTable(orders, ifEmpty) {
  const rows = orders.map((order) => {
    const line = cellsIn(order.moves).join(" ") || "empty board";
    const place = h("a", { href: explorerLink(order, order.moves) }, line);
    const label = `Undo order ${order.id}`;
    return [
      String(order.id),
      h("span", {}, capital(describe(order)), order.idle && h("div", { class: "bad" }, `No effect: ${order.idle}`)),
      h("span", {}, place, h("span", { class: "muted" }, ` · ${gameName(order)}`)),
      button("undo", order.id, { class: "small", "aria-label": label, disabled: !isSignedIn() }, "Undo"),
    ];
  });
  return table({ "No.": "tight", Order: "", At: "", Action: "number" }, rows, ifEmpty);
}
