// Requests to the coordinator, and the banner that tells of a lost connection.

import { byId, say } from "./dom.js";

const PATIENCE_MS = 20_000;
const RETRY_MS = 1500;
const LOST = "The coordinator does not answer. This is the last that it said; the page keeps trying to reach it.";

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} status 0 if no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get isPassing() {
    return [0, 408, 429, 503].includes(this.status);
  }
}

/**
 * @typedef {object} Options
 * @property {string} [method]
 * @property {object} [query]
 * @property {object} [json]
 * @property {Blob} [file]
 * @property {string} [token]
 * @property {boolean} [wantsFile] Whether the answer is a Blob, which may take long.
 * @property {AbortSignal} [signal]
 */

/** @type {(path: string, query?: object) => string} */
export function address(path, query = {}) {
  const search = new URLSearchParams(Object.entries(query)).toString();
  return search ? `${path}?${search}` : path;
}

let isProbing = false;

/** Tries until the coordinator is back, whatever request it was that failed. */
async function lost() {
  say(byId("connection"), LOST);
  if (isProbing) return;
  for (isProbing = true; byId("connection").textContent === LOST;) {
    await sleep(RETRY_MS);
    await call("/healthz").catch(() => {});
  }
  isProbing = false;
}

function reached() {
  say(byId("connection"), "");
  document.querySelectorAll("[data-outage]").forEach((element) => say(/** @type {HTMLElement} */ (element), ""));
}

/**
 * A route is below `api/v1`, unless it starts with `/`.
 * @type {(route: string, options?: Options) => Promise<any>}
 */
export async function call(route, { method, query, json, file, token, signal, wantsFile } = {}) {
  const body = json ? JSON.stringify(json) : file;
  const headers = {
    ...(body && { "Content-Type": json ? "application/json" : "application/octet-stream" }),
    ...(token && { Authorization: `Bearer ${token}` }),
  };
  // The engine and uploads may take long, but a read that does has been lost.
  const signals = [...(signal ? [signal] : []), ...(body || wantsFile ? [] : [AbortSignal.timeout(PATIENCE_MS)])];
  const request = { method: method ?? (body ? "POST" : "GET"), headers, body, signal: AbortSignal.any(signals) };
  let response, text;
  try {
    response = await fetch(address(route.startsWith("/") ? `.${route}` : `api/v1/${route}`, query), request);
    if (wantsFile && response.ok) return await response.blob();
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
  }
  const type = response?.headers.get("Content-Type") ?? "";
  const isProxyError = response && response.status >= 500 && !type.includes("problem+json");
  if (!response || text === undefined || isProxyError) {
    lost();
    throw new ApiError("the coordinator does not answer", 0);
  }
  reached();
  const answer = type.includes("json") ? JSON.parse(text) : text;
  if (response.ok) return answer;
  throw new ApiError(answer.detail ?? `the request was refused (${response.status})`, response.status);
}

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Like `call`, but waits out a lost connection or a busy coordinator.
 * @type {(route: string, options?: Options) => Promise<any>}
 */
export async function insist(route, options = {}) {
  for (;;) {
    try {
      return await call(route, options);
    } catch (error) {
      if (!(error instanceof ApiError && error.isPassing)) throw error;
      await sleep(RETRY_MS);
    }
  }
}

/**
 * Refreshes now, and then for as long as the page is seen.
 * @type {(ms: number, refresh: () => Promise<unknown>) => Promise<never>}
 */
export async function poll(ms, refresh) {
  for (;;) {
    try {
      if (!document.hidden) await refresh();
    } catch (error) {
      if (!(error instanceof ApiError)) reportError(error);
      else if (error.status !== 0) say(byId("connection"), explain(error));
    }
    await sleep(ms);
  }
}

/**
 * A failure as a sentence; nothing for a request that the page itself called off.
 * @param {unknown} error
 */
export function explain(error) {
  if (error instanceof DOMException && error.name === "AbortError") return "";
  if (!(error instanceof ApiError)) throw error;
  // Cells and file names keep their case.
  return `${error.message.replace(/^[a-z](?=[a-z]*[ '])/, (first) => first.toUpperCase())}.`;
}

/**
 * Shows a failure. That of a lost connection goes when the connection is back.
 * @type {(element: HTMLElement, error: unknown) => void}
 */
export function report(element, error) {
  say(element, explain(error));
  element.toggleAttribute("data-outage", error instanceof ApiError && error.status === 0);
}

/** Of a series of tasks, each calls off the one before. */
export class Latest {
  #controller = new AbortController();

  next() {
    this.#controller.abort();
    this.#controller = new AbortController();
    return this.#controller.signal;
  }
}
