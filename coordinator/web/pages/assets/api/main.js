// The OpenAPI document as a page.

import { insist } from "../lib/api.js";
import { byId, h, show, table } from "../lib/dom.js";
import { trial } from "./trial.js";

/**
 * A description, whose backticks mark code.
 * @param {string} [text]
 */
const prose = (text = "") =>
  h("span", {}, ...text.split("`").map((part, index) => (index % 2 === 1 ? h("code", {}, part) : part)));

/** @type {(parts: (Node | string)[]) => HTMLElement} */
const either = (parts) => h("span", {}, ...parts.flatMap((part) => [" or ", part]).slice(1));

/** @type {(schema?: OpenApi.Schema) => Node | string} */
function typeOf(schema = {}) {
  const name = schema.$ref?.split("/").at(-1);
  if (name) return h("a", { href: `#${name}` }, name);
  if (schema.oneOf) return either(schema.oneOf.map(typeOf));
  if (schema.enum) return either(schema.enum.map((word) => h("code", {}, word)));
  if (schema.format === "binary") return "bytes";
  const types = [schema.type ?? []].flat();
  return either(types.map((type) => (type === "array" ? h("span", {}, "list of ", typeOf(schema.items)) : type)));
}

/** @param {OpenApi.Body} body */
const bodyType = ({ content = {} }) => typeOf(Object.values(content)[0]?.schema);

/** @type {(path: string, method: string, operation: OpenApi.Operation) => HTMLElement} */
function route(path, method, { summary, description, security, parameters = [], requestBody, responses }) {
  const inputs = parameters.map(({ name, schema, description }) => [
    h("code", {}, name),
    typeOf(schema),
    prose(description),
  ]);
  if (requestBody) inputs.push(["The body", bodyType(requestBody), prose(requestBody.description)]);
  const answers = Object.entries(responses).map(([status, body]) => [status, bodyType(body), prose(body.description)]);
  const example = h("div");
  const details = h(
    "details",
    { "data-route": `${method.toUpperCase()} ${path}` },
    h("summary", {}, h("span", { class: "method" }, method.toUpperCase()), h("code", {}, path), " ", summary),
    description && h("p", {}, prose(description)),
    Boolean(security) && h("p", {}, prose("It needs `Authorization: Bearer` with the operator’s token.")),
    example,
    inputs.length > 0 && table({ Input: "", Type: "", Meaning: "" }, inputs),
    table({ Status: "tight", Body: "", Meaning: "" }, answers),
  );
  // Only now, since an example names what the coordinator has at the time.
  details.addEventListener("toggle", async () => {
    if (details.hasAttribute("open"))
      example.replaceChildren(await trial(method.toUpperCase(), path, Boolean(security)));
  });
  return details;
}

/** @param {[string, OpenApi.Schema]} entry */
function type([name, schema]) {
  const fields = Object.entries(schema.properties ?? {}).map(([key, value]) => [
    h("code", {}, key),
    typeOf(value),
    prose(value.description ?? value.oneOf?.at(-1)?.description),
  ]);
  return h(
    "details",
    { id: name },
    h("summary", {}, name),
    schema.description && h("p", {}, prose(schema.description)),
    fields.length > 0 ? table({ Field: "", Type: "", Meaning: "" }, fields) : h("p", {}, typeOf(schema)),
  );
}

function openNamed() {
  const named = document.getElementById(location.hash.slice(1));
  named?.setAttribute("open", "");
  named?.scrollIntoView();
}

/** @type {OpenApi.Document} */
const { info, paths, components } = await insist("openapi.json");
const operations = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({
    tag: operation.tags[0],
    element: route(path, method, operation),
  })),
);
const GROUPS = ["Positions", "Requests", "Progress", "Playing", "Engine", "Mirrors", "Operator", "Monitoring"];
const cards = GROUPS.map((name) => {
  const own = operations.filter(({ tag }) => tag === name).map(({ element }) => element);
  return h("section", { class: "card" }, h("h2", {}, name), h("div", {}, ...own));
});
show(byId("about"), info.description);
show(byId("routes"), ...cards);
show(byId("schemas"), ...Object.entries(components.schemas).map(type));
addEventListener("hashchange", openNamed);
openNamed();
