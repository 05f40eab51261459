// A form in which a route's example can be changed and sent.

import { address, call } from "../lib/api.js";
import { field, h, onSubmit, show } from "../lib/dom.js";
import { isSignedIn, ownToken } from "../lib/operator.js";
import { count } from "../lib/words.js";
import { EXAMPLES } from "./examples.js";

const SHOWN_BYTES = 4000;
const BASE = new URL(".", location.href).href.replace(/\/$/, "");

/** @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * The start of an answer. The rest, which may be a whole backup, is not fetched.
 * @param {Response} response
 */
async function preview(response) {
  const [reader, chunks] = [response.body?.getReader(), /** @type {BlobPart[]} */ ([])];
  let isWhole = !reader;
  while (reader && !isWhole && new Blob(chunks).size <= SHOWN_BYTES) {
    const { done, value } = await reader.read();
    if (value) chunks.push(value);
    isWhole = done;
  }
  await reader?.cancel();
  const text = await new Blob(chunks).slice(0, SHOWN_BYTES).text();
  if (/[^\P{Cc}\s]/u.test(text)) return "(a binary file: fetch it with the command above)";
  if (!isWhole) return `${text}… (the first ${count(SHOWN_BYTES)} bytes)`;
  return response.headers.get("Content-Type")?.includes("json") ? JSON.stringify(JSON.parse(text), null, 2) : text;
}

/** @type {(method: string, path: string, isOperators: boolean) => Promise<HTMLElement>} */
export async function trial(method, path, isOperators) {
  const { query, json, file, id } = EXAMPLES[`${method} ${path.replace("/api/v1/", "")}`] ?? {};
  const found = id && (await call(id[0]).then(id[1], () => undefined));
  const [body, type] = json ? [JSON.stringify(json), "application/json"] : [file, "application/octet-stream"];
  const target = address(path, query).replace(/\{id\}|%7Bid%7D/, String(found ?? 1));
  const [command, output] = [h("pre", {}), h("pre", { class: "answer", role: "status", hidden: true })];
  const form = /** @type {HTMLFormElement} */ (
    h(
      "form",
      { class: "stack trial" },
      h("label", {}, "Path", h("input", { name: "path", value: target, class: "cells", spellcheck: "false" })),
      body && h("label", {}, "Body", h("textarea", { name: "body", class: "cells", spellcheck: "false" }, body)),
      command,
      id &&
        found === undefined &&
        h("p", { class: "muted" }, "This coordinator has nothing yet for the example to name."),
      h("div", { class: "row" }, h("button", { class: "primary" }, "Try it")),
      output,
    )
  );
  // The token may go to this coordinator alone, whatever is typed.
  const url = () => `${BASE}/${field(form, "path").value.trim().replace(/^\/+/, "")}`;
  const showCommand = () => {
    const parts = [
      method !== "GET" && `-X ${method}`,
      isOperators && '-H "Authorization: Bearer $FIVE_ADMIN_TOKEN"',
      body && `-H 'Content-Type: ${type}' --data-binary ${quoted(field(form, "body").value)}`,
    ];
    show(command, ["curl", quoted(url()), ...parts].filter(Boolean).join(" "));
  };
  showCommand();
  form.addEventListener("input", showCommand);
  onSubmit(form, async () => {
    output.hidden = false;
    if (isOperators && !isSignedIn()) return show(output, "Sign in on the steering page first.");
    if (isOperators && method !== "GET" && !confirm("This changes the coordinator’s work. Send it?")) return;
    const headers = {
      ...(body && { "Content-Type": type }),
      ...(isOperators && { Authorization: `Bearer ${ownToken()}` }),
    };
    try {
      const response = await fetch(url(), { method, headers, body: body && field(form, "body").value });
      show(output, `${response.status} ${response.statusText}\n${await preview(response)}`);
    } catch {
      show(output, "The coordinator did not answer.");
    }
  });
  return form;
}
