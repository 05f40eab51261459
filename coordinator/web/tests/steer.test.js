import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import {
  click,
  confirm,
  coordinator,
  doubleClick,
  downloaded,
  hold,
  upload,
  inspect,
  MARKUP,
  press,
  see,
  strangersPage,
  TOKEN,
  until,
  visit,
} from "./harness.js";

async function signIn(page, token) {
  await page.getByLabel("Token").fill(token);
  await press(page, "Sign in");
}

test("the next jobs go below a pinned move, and the pin can be undone", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/steer`);
  await signIn(page, "guess");
  await see(page, "#problem", "not the operator's token");
  await signIn(page, TOKEN);
  await page.getByLabel("Position").fill("h8 h9");
  await press(page, "Apply");
  await see(page, "#done", "is a target");
  const worker = server.worker();

  await page.goto(`${server.url}/explore?moves=h8h9`);
  await page.locator("#board .mark-heat").first().waitFor();
  const pinned = async () =>
    (await server.api("progress")).jobs.filter(({ place }) => ["c3", "m3"].includes(place.steps[0]));
  assert.equal((await pinned()).length, 0);
  await page.getByLabel("A click on the board").selectOption("pin");
  await click(page, "c3");
  await page.locator('#board .mark-pin[data-cell="c3"]').waitFor();
  await until(async () => (await pinned()).length >= 11);
  await see(await visit(t, server.url), "#jobs tbody tr:first-child", /h8 h9 [cm]3/);
  await worker.stop();
  await inspect(page, "explore-steering");

  await page.goto(`${server.url}/steer`);
  await page
    .locator("#library [type=file]")
    .setInputFiles({ name: `${MARKUP}.txt`, mimeType: "text/plain", buffer: Buffer.from("h8 h9 i9") });
  await press(page, "Load");
  await see(page, "#orders", `${MARKUP}.txt, 3 moves`);
  await inspect(page, "steer");
  await press(page, "Undo order 1");
  await see(page, "#done", "undone");
  assert.deepEqual(
    (await server.api("steering")).map(({ action }) => action),
    ["library"],
  );
});

test("a target is named, paused and removed", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/steer`);
  await signIn(page, TOKEN);
  await page.getByLabel("Position").fill("h8 h9");
  await press(page, "Apply");
  await press(page, "Edit target 1");
  await page.getByRole("textbox", { name: "Name" }).fill("<i>direct</i>");
  await page.getByLabel("Budget").fill("600");
  await page.getByLabel("Seek the win of").selectOption("black");
  await inspect(page, "steer-target");
  await press(page, "Save");
  await see(page, "#targets", "0 CPU s of 10 CPU min · only black's win");
  await press(page, "Pause target 1");
  await see(page, "#targets", "Paused");
  const progress = await visit(t, server.url);
  await see(progress, ".target h2", "<i>direct</i>");
  await see(progress, ".target .state", "Paused");

  await confirm(page, "Remove target 1");
  await see(progress, "#removed-targets", /direct.*Freestyle, 15×15/s);
  await see(page, "#targets", "None yet");
  assert.deepEqual((await server.api("status")).targets, []);
});

test("another site's page can read, but cannot steer even with the token, or use the engine", async (t) => {
  const server = await coordinator(t);
  const site = createServer((_, response) => response.end("elsewhere")).listen(0, "127.0.0.1");
  t.after(() => site.close().closeAllConnections());
  const page = await strangersPage(t);
  await page.goto(`http://127.0.0.1:${site.address().port}`);
  const ask = (route, options) =>
    page.evaluate(
      ([url, options]) =>
        fetch(url, options).then(
          ({ status }) => status,
          () => "blocked",
        ),
      [`${server.url}/api/v1/${route}`, options],
    );
  const json = { "Content-Type": "application/json" };
  assert.equal(await ask("status"), 200);
  assert.equal(await ask("lookups", { method: "POST", headers: json, body: '{"positions": []}' }), 200);
  assert.equal(await ask("engine/analysis", { method: "POST", headers: json, body: "{}" }), "blocked");
  const target = { method: "POST", body: "{}", headers: { Authorization: `Bearer ${TOKEN}` } };
  assert.equal(await ask("targets", target), "blocked");
  await ask("targets", { ...target, mode: "no-cors" });
  assert.deepEqual((await server.api("status")).targets, []);

  const policy = (await fetch(server.url)).headers.get("Content-Security-Policy");
  assert.match(policy, /default-src 'none'.*frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe|\*/);
});

test("a campaign is started, shown and paused, and its verdicts are exported", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/steer`);
  await signIn(page, TOKEN);
  await page.getByLabel("Family").selectOption("games");
  const buffer = Buffer.from("g7 h8 h7 a1 i7 a3 j7 a5 k7");
  await page
    .locator("#campaign input[type=file]")
    .setInputFiles({ name: `${MARKUP}.txt`, mimeType: "text/plain", buffer });
  await press(page, "Start");
  await see(page, "#done", "has 8 positions");
  const [worker, progress] = [server.worker(), await visit(t, server.url)];
  await see(progress, "#campaigns", MARKUP);
  await see(progress, "#campaigns", /[3-8] of 8/);
  await worker.stop();
  await inspect(progress, "progress-campaigns");

  await page.getByLabel("Family").selectOption("openings");
  await press(page, "Start");
  await press(page, "Pause campaign 2");
  await see(page, "#campaigns", "Paused");
  await inspect(page, "steer-campaigns");
  await page.getByLabel("Format").selectOption("tsv");
  assert.match(readFileSync(await downloaded(page, "Export"), "utf8"), /^rule\t.*\nfreestyle\t15\t.*\tblack\t/s);
});

test("a library keeps its own rule, forms show that they are busy, and a double click undoes one order", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/steer`);
  await signIn(page, TOKEN);
  const [applied, loaded] = [await hold(page, "targets"), await hold(page, "libraries")];
  await upload(page, "#library [type=file]", "renju.sgf", "(;GM[4]SZ[15]RU[renju];B[hh];W[hg])");
  for (const [form, name, release, done] of [
    ["order", "Apply", applied, "is a target"],
    ["library", "Load", loaded, "under Renju, 15×15"],
  ]) {
    await press(page, name);
    await page.locator(`#${form}[aria-busy]`).waitFor();
    release();
    await see(page, "#done", done);
    await page.locator(`#${form}:not([aria-busy])`).waitFor();
  }
  await page.locator('#library [name="board"]').selectOption("19");
  await upload(page, "#library [type=file]", "moves.txt", "j10 k11");
  await press(page, "Load");
  await see(page, "#done", "under Freestyle, 19×19");

  const first = page.getByRole("button", { name: "Undo order 1" });
  await doubleClick(page, first, () => first.waitFor({ state: "detached" }));
  await press(page, "Sign out");
  await see(page, "#done", "signed out");
  assert.equal((await server.api("steering")).length, 1);
});

test("an outage's error goes with it, and a changed token signs the operator out", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/steer`);
  await signIn(page, TOKEN);
  await see(page, "#done", "signed in");
  await server.stop();
  await press(page, "Apply");
  await see(page, "#problem:visible", "does not answer");
  const again = await server.restart();
  await page.locator("#problem").waitFor({ state: "hidden" });
  await again.stop();
  await again.restart({ token: "another-token" });
  await see(page, "#problem:visible", "token has changed");
  await page.getByLabel("Token").waitFor();
});
