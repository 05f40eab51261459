import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { coordinator, folder, inspect, MARKUP, run, see, SKIRMISH, start, TOKEN, until, visit } from "./harness.js";

test("a target is proved while the page watches, and its volunteer's name stays text", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, server.url);
  await see(page, "#empty:visible", "Nothing to prove yet");
  await see(page, "#join", `five-worker --server ${server.url} `);
  await inspect(page, "progress-empty");

  await server.target("h8a1");
  await see(page, ".target", "waits for a worker");
  server.worker(MARKUP);
  await see(page, ".target .state", "Black wins");
  await see(page, ".target .legend", "222 proved");
  await see(page, "#credits", MARKUP);
  await see(page, "#workers", MARKUP);
  assert.equal(await page.locator("main script").count(), 0);
  assert.doesNotMatch(await page.locator("main").innerText(), /%/);

  await page.locator(".target > a").click();
  await see(page, "#verdict", "Black wins");
});

test("an open target shows its replies, branches and history", async (t) => {
  const server = await coordinator(t);
  await server.target("", { board: "unbounded" });
  await server.target("h8h9");
  const worker = server.worker();
  const page = await visit(t, server.url);
  await page.locator("#history .proved").first().waitFor({ state: "attached" });
  await see(page, "#branches", /Freestyle, (15×15|unbounded)/);
  await page.locator(".target .mark-working").first().waitFor();
  await worker.stop();
  await inspect(page, "progress");
});

test("damage to the journal is shown", async (t) => {
  const data = folder(t);
  await run(t, ["prove", SKIRMISH, "--data", data]);
  const server = await coordinator(t, { data });
  const page = await visit(t, server.url);
  await see(page, ".target .state", "Black wins");
  assert.ok(await page.locator("#damage").isHidden());
  await server.stop();
  const journal = readFileSync(join(data, "journal"));
  journal[journal.length >> 1] ^= 1;
  writeFileSync(join(data, "journal"), journal);
  await server.restart();
  await see(page, "#damage:visible", "five-coordinator audit");
  await inspect(page, "progress-damaged");
});

test("a lost connection is told, and the page goes on when it is back", async (t) => {
  const server = await coordinator(t);
  await server.target("h8h9");
  const page = await visit(t, server.url);
  await see(page, ".target", "h8 h9");
  await server.stop();
  await see(page, "#connection:visible", "does not answer");
  await see(page, ".target", "h8 h9");
  await (await server.restart()).target("h8i9");
  await see(page, ".target", "h8 i9");
  assert.ok(await page.locator("#connection").isHidden());
});

test("five prove serves the pages too", async (t) => {
  const prover = start(t, "five", [
    "prove",
    "",
    "--rule",
    "renju",
    "--threads",
    "1",
    "--memory",
    "256",
    "--data",
    folder(t),
  ]);
  await see(await visit(t, await prover.url()), ".target", "The empty board · Renju");
});

test("the API's page lists the document's routes", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/api`);
  await page.locator("summary", { hasText: "/api/v1/positions" }).click();
  await page.getByRole("link", { name: "Position", exact: true }).first().click();
  await see(page, "#Position[open]", "children");
  const { paths } = await server.api("openapi.json");
  assert.equal(await page.locator("#routes details").count(), Object.values(paths).flatMap(Object.keys).length);
  await page.locator("[data-route$=v1\\/positions] .trial").getByRole("button").click();
  await see(page, ".answer", '"verdict"');
  await inspect(page, "api");
});

test("every route's example works on the API's page", async (t) => {
  const server = await coordinator(t, { args: ["--requests-per-second", "1000"] });
  const worker = server.worker();
  await until(async () => (await server.api("status")).workers.length > 0);
  await worker.stop();
  const page = await visit(t, `${server.url}/api`);
  await page.evaluate((token) => (sessionStorage["five.token"] = token), TOKEN);
  await page.locator("[data-route]").first().waitFor();
  const routes = await page.locator("[data-route]").evaluateAll((all) => all.map((it) => it.dataset.route));
  // What one example makes, the next names.
  const rank = (route) =>
    ["POST /api/v1/imports", "POST /api/v1/targets", "POST", "GET", "P", "DELETE"].findIndex((start) =>
      route.startsWith(start),
    );
  const failures = [];
  for (const route of routes.sort((a, b) => rank(a) - rank(b))) {
    const details = page.locator(`[data-route="${route}"]`);
    await details.locator("summary").click();
    page.replies = [{ isYes: true }];
    await details.getByRole("button", { name: "Try it" }).click();
    const answer = await details.locator(".answer", { hasText: /./ }).innerText();
    if (!answer.startsWith("2")) failures.push(`${route}: ${answer}`);
  }
  assert.deepEqual(failures, []);
});

test("requests and a full disk are shown", async (t) => {
  const server = await coordinator(t);
  await server.api("requests", JSON.stringify({ rule: "renju", board: 13, moves: "g7g8", map: true }));
  const page = await visit(t, server.url);
  await see(page, "#requests", /g7 g8.*Renju, 13×13.*Its map.*No. 1/s);
  assert.ok(await page.locator("#halted").isHidden());
  await server.stop();
  await server.restart({ minFreeMb: "1000000000" });
  await see(page, "#halted:visible", /No work goes out.*disk/);
  await inspect(page, "progress-halted");
});

test("the atlas leads from the openings and the campaigns down to positions", async (t) => {
  const server = await coordinator(t, { searches: true });
  await server.api("campaigns", JSON.stringify({ kind: "fifths", moves: "h8h9i9", area: 3 }));
  await server.api("campaigns", JSON.stringify({ kind: "openings", stones: 3, area: 3, name: MARKUP }));
  const page = await visit(t, `${server.url}/atlas`);
  await see(page, "#direct > div", /D4 Kagetsu.*Black wins/s);
  await see(page, "#indirect > div", /I13 Suisei.*White wins/s);
  assert.equal(await page.locator(".verdict").count(), 26);
  await inspect(page, "atlas");
  await page.getByRole("link", { name: "Fifth moves", exact: true }).click();
  await page.locator("#campaign .mark-count").first().waitFor();
  await inspect(page, "atlas-fifths");
  await page.locator("#campaign .cells a").first().click();
  await see(page, "#verdict", /Black wins.*White to move/s);

  await page.goto(`${server.url}/atlas`);
  await page.getByRole("link", { name: MARKUP }).click();
  await see(page, "#campaign h2", "Positions 1 to 48 of 53");
  await inspect(page, "atlas-campaign");
  await page.getByRole("link", { name: "Later" }).click();
  await see(page, "#campaign h2", "Positions 49 to 53");
  await page.locator(".gallery a").first().click();
  await page.locator("#verdict .headline").waitFor();
});
