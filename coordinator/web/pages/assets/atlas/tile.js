import { h } from "../lib/dom.js";
import { explorerLink, verdictName } from "../lib/words.js";

/**
 * A position with its verdict, which leads to the explorer.
 * @type {(position: Api.PositionName, verdict: Api.Verdict, ...face: import("../lib/dom.js").Child[]) => HTMLElement}
 */
export const tile = (position, verdict, ...face) =>
  h(
    "a",
    { href: explorerLink(position, position.moves) },
    ...face,
    h("span", { class: `verdict ${verdict}` }, verdictName(verdict)),
  );
