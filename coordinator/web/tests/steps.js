// A benchmark, not a test: node tests/steps.js URL FILE
// Opens a library in the explorer, walks it at random, and times each key until the move and its verdict are painted.

import { launch } from "./browser.js";

const STEPS = 300;
const [url, file] = process.argv.slice(2);

/** Runs in the page. */
async function timedKey(key) {
  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const [before, start] = [location.href, performance.now()];
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  await painted();
  const move = performance.now() - start;
  while (document.getElementById("verdict").ariaBusy === "true") await painted();
  return location.href === before ? null : [move, performance.now() - start];
}

const browser = await launch();
const [page, times] = [await browser.newPage(), []];
await page.goto(`${url}/explore?rule=renju`);
await page.locator("#verdict .headline").waitFor();
const start = performance.now();
await page.locator("#file").setInputFiles(file);
await page.locator("#moves button").first().waitFor();
console.log(`opened in ${(performance.now() - start).toFixed(0)} ms`);
while (times.length < STEPS) {
  const key = ["ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown", "ArrowLeft"][
    Math.floor(6 * Math.random())
  ];
  const time = await page.evaluate(timedKey, Math.random() < 0.04 ? "Home" : key);
  if (time) times.push(time);
}
await browser.close();
for (const [index, name] of ["move", "verdict"].entries()) {
  const sorted = times.map((time) => time[index]).sort((a, b) => a - b);
  const at = (share) => sorted[Math.ceil(share * sorted.length) - 1].toFixed(0);
  console.log(`${name}: median ${at(0.5)} ms, p95 ${at(0.95)} ms, slowest ${at(1)} ms`);
}
