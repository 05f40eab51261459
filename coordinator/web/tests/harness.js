// Real programs on loopback, and a real browser. FIVE_PROGRAMS names the folder of the programs.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { isFirefox, launch } from "./browser.js";

export const TOKEN = "open-sesame";
export const MARKUP = "<script>alert(1)</script>";
/** Black wins it in a moment. */
export const SKIRMISH = "h8h7j6i7h5g7j7e7";
/** Only so that a test which has gone wrong ends. */
const PATIENCE_MS = Number(process.env.FIVE_PATIENCE_MS ?? 180_000);
const PROGRAMS = process.env.FIVE_PROGRAMS ?? join(import.meta.dirname, "../../../target/debug");

const DOWNLOADS = mkdtempSync(join(tmpdir(), "five-downloads-"));

let browser;
before(async () => {
  browser = await launch({ downloadsPath: DOWNLOADS });
});
after(() => browser?.close().finally(() => rmSync(DOWNLOADS, { recursive: true, force: true })));

/** When the test ends, the latest is undone first. */
function atEnd(t, undo) {
  if (!t.undos) t.after(() => t.undos.reduceRight((last, next) => last.finally(next), Promise.resolve()));
  (t.undos ??= []).push(undo);
}

export function folder(t) {
  const path = mkdtempSync(join(tmpdir(), "five-web-"));
  atEnd(t, () => rmSync(path, { recursive: true }));
  return path;
}

export function start(t, name, args, token = TOKEN) {
  const child = spawn(join(PROGRAMS, name), args, { env: { ...process.env, FIVE_ADMIN_TOKEN: token } });
  const program = { output: "", ended: once(child, "close") };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (program.output += text));
  program.stop = () => child.kill("SIGKILL") && program.ended;
  program.url = () =>
    until(() => {
      assert.equal(child.exitCode, null, program.output);
      return program.output.match(/(http:\/\/127\.0\.0\.1:\d+)\D/)?.[1];
    });
  atEnd(t, program.stop);
  return program;
}

export async function run(t, args) {
  const program = start(t, "five", args);
  assert.equal((await program.ended)[0], 0, program.output);
  return program.output;
}

export async function until(read) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(50)) {
    const value = await read();
    if (value) return value;
  }
  assert.fail(`never came true: ${read}`);
}

/** It answers only from its store, unless it `searches`. */
export async function coordinator(
  t,
  { data = folder(t), listen = "127.0.0.1:0", args = [], searches = false, token, minFreeMb = "1" } = {},
) {
  const program = start(
    t,
    "five-coordinator",
    [
      "serve",
      "--data",
      data,
      "--listen",
      listen,
      "--min-free-mb",
      minFreeMb,
      "--job-millis",
      "300",
      ...(searches ? [] : ["--spot-millis", "0", "--no-shipped-proofs"]),
      ...args,
    ],
    token,
  );
  const url = await program.url();
  const api = async (route, body, method = "POST") => {
    const options = body && { method, headers: { Authorization: `Bearer ${TOKEN}` }, body };
    const response = await fetch(`${url}/api/v1/${route}`, options);
    assert.ok(response.ok, await response.clone().text());
    return response.status === 204 || response.json();
  };
  return {
    url,
    api,
    stop: program.stop,
    restart: (changes) => coordinator(t, { data, listen: new URL(url).host, ...changes }),
    target: (moves, game = {}) => api("targets", JSON.stringify({ moves, ...game })),
    worker: (name = "tester") =>
      start(t, "five-worker", [
        "--server",
        url,
        "--state",
        folder(t),
        "--name",
        name,
        "--threads",
        "1",
        "--memory",
        "256",
        // Or it would wait for the browser.
        "--priority=normal",
      ]),
  };
}

/** The test fails on any script error, breach of the security policy, dialog, or request to another site. */
export async function visit(t, url, { live = false, ...options } = {}) {
  const context = await browser.newContext({ viewport: { width: 1280, height: 860 }, ...options });
  // Or the page would prove what the test means a worker to.
  if (!live) await context.addInitScript(() => location.host && (localStorage["five.layers"] ??= '{"live": false}'));
  const [page, faults] = [await context.newPage(), []];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => {
    const reply = page.replies?.shift();
    if (!reply) faults.push(`${dialog.type()}: ${dialog.message()}`);
    return reply?.isYes || dialog.type() === "beforeunload" ? dialog.accept() : dialog.dismiss();
  });
  page.on("console", (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()));
  atEnd(t, () => context.close().then(() => assert.deepEqual(faults, [])));
  await page.goto(url);
  return page;
}

/** Presses a button that asks first, and answers. */
export async function confirm(page, name, isYes = true) {
  page.replies = [{ isYes }];
  await press(page, name);
  await until(() => page.replies.length === 0);
}

/** The path of the file that a button saves. */
export async function downloaded(page, name) {
  if (!isFirefox) return (await Promise.all([page.waitForEvent("download"), press(page, name)]))[0].path();
  // It tells of no download that the page itself has made.
  const old = readdirSync(DOWNLOADS);
  await press(page, name);
  return until(() => {
    const [name, ...more] = readdirSync(DOWNLOADS).filter((it) => !old.includes(it));
    const path = name && more.length === 0 && !name.endsWith(".part") && join(DOWNLOADS, name);
    return path && statSync(path).size > 0 && path;
  });
}

export const upload = (page, selector, name, content) =>
  page.locator(selector).setInputFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

export const seeStones = (page, cells) => until(async () => (await stones(page)).join(" ") === cells);

/** Two clicks on one spot, with time between them for the page to change. */
export async function doubleClick(page, locator, between) {
  await locator.hover();
  const { x, y, width, height } = await locator.boundingBox();
  await locator.click();
  await between();
  // Firefox counts the clicks by its clock, so the second is made in the page.
  await page.evaluate(
    ([clientX, clientY]) => {
      const click = new MouseEvent("click", { clientX, clientY, detail: 2, bubbles: true, cancelable: true });
      document.elementFromPoint(clientX, clientY).dispatchEvent(click);
    },
    [x + width / 2, y + height / 2],
  );
}

/** Keeps a route's requests waiting, until the result is called. */
export async function hold(page, route) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(`**/api/v1/${route}*`, (request) => released.then(() => request.continue()).catch(() => {}));
  return release;
}

export async function strangersPage(t) {
  const page = await browser.newPage();
  atEnd(t, () => page.close());
  return page;
}

/** Where a cell of a 15x15 board is, from the board's corner. */
export async function spot(page, cell) {
  const { width } = await page.locator("#board svg").boundingBox();
  const [x, y] = [cell.charCodeAt(0) - 97, Number(cell.slice(1)) - 1];
  return { position: { x: ((x + 1.2) / 15.9) * width, y: (1 - (y + 1.2) / 15.9) * width } };
}

export const click = async (page, cell) => page.locator("#board svg").click(await spot(page, cell));

export const stones = (page) =>
  page.locator("#board [data-stone]").evaluateAll((all) => all.map((stone) => stone.dataset.stone));

export const see = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();

export const press = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" }).click();

/** Checks the page at two widths in both themes. With FIVE_SCREENSHOTS, it saves pictures in that folder. */
export async function inspect(page, name) {
  const size = page.viewportSize();
  await page.evaluate(axe.source);
  for (const [width, height] of [
    [1280, 860],
    [375, 740],
  ]) {
    for (const colorScheme of ["light", "dark"]) {
      await page.setViewportSize({ width, height });
      // Firefox cannot be told the system's theme.
      if (isFirefox) await page.evaluate((it) => (document.documentElement.style.colorScheme = it), colorScheme);
      else await page.emulateMedia({ colorScheme });
      const view = `${name}-${width}-${colorScheme}`;
      // In Firefox a picture breaks the security policy.
      if (process.env.FIVE_SCREENSHOTS && !isFirefox) {
        mkdirSync(process.env.FIVE_SCREENSHOTS, { recursive: true });
        await page.screenshot({
          path: join(process.env.FIVE_SCREENSHOTS, `${view}.png`),
          fullPage: true,
          caret: "initial",
        });
      }
      const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"], preload: false }));
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${view}: ${id}: ${nodes[0].html}`),
        [],
      );
      assert.ok((await page.evaluate(() => document.documentElement.scrollWidth)) <= width, `${view} is too wide`);
    }
  }
  await page.setViewportSize(size);
}
