// A benchmark, not a test: node tests/clicks.js URL [RULE]
// Walks down games in the explorer, and times each click until its answer is painted.

import { launch } from "./browser.js";

const [GAMES, PLIES] = [20, 10];
const [url, rule = "freestyle"] = process.argv.slice(2);

/** Runs in the page. It clicks the proof's move, or else one of the cells that have a mark. */
async function timedClick(luck) {
  const marks = [...document.querySelectorAll("#board .mark-best, #board .mark-heat, #board .mark-zone")];
  const all = marks.length > 0 ? marks : [...document.querySelectorAll("#board .mark")];
  if (all.length === 0) return null;
  const { x, y, width, height } = all[Math.floor(luck * all.length)].getBoundingClientRect();
  const click = new MouseEvent("click", { clientX: x + width / 2, clientY: y + height / 2 });
  const [verdict, start] = [document.getElementById("verdict"), performance.now()];
  document.querySelector("#board svg").dispatchEvent(click);
  do await new Promise(requestAnimationFrame);
  while (verdict.ariaBusy === "true");
  await new Promise(setTimeout);
  return performance.now() - start;
}

const browser = await launch();
const [page, times] = [await browser.newPage(), []];
for (let game = 0; game < GAMES; game++) {
  const start = performance.now();
  await page.goto(`${url}/explore?rule=${rule}&game=${game}`);
  await page.locator("#verdict .headline").waitFor();
  if (game === 0) console.log(`first page: ${(performance.now() - start).toFixed(0)} ms`);
  for (let ply = 0; ply < PLIES; ply++) times.push(await page.evaluate(timedClick, Math.random()));
}
await browser.close();
const sorted = times.filter((time) => time !== null).sort((a, b) => a - b);
const at = (share) => sorted[Math.ceil(share * sorted.length) - 1]?.toFixed(0);
console.log(`${sorted.length} clicks: median ${at(0.5)} ms, p95 ${at(0.95)} ms, slowest ${at(1)} ms`);
