import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { isFirefox } from "./browser.js";
import {
  click,
  confirm,
  coordinator,
  doubleClick,
  downloaded,
  folder,
  hold,
  inspect,
  press,
  run,
  see,
  seeStones,
  spot,
  start,
  stones,
  until,
  visit,
} from "./harness.js";

async function begin(page, choices) {
  await page.locator("#setup").waitFor();
  for (const [name, value] of Object.entries({ seconds: "0.2", ...choices })) {
    await page.locator(`#terms [name="${name}"]`).selectOption(value);
  }
  await press(page, "Start");
}

const saved = (page) => page.evaluate(() => JSON.parse(localStorage[`five.game.${localStorage["five.current"]}`]));

/** The next thing that the person is asked, or the result. */
const prompt = (page) =>
  page
    .locator("#guide .headline")
    .filter({ hasNotText: /The computer|Opening the game/ })
    .innerText();

async function act(page, action) {
  const known = (await saved(page)).actions.length;
  await action();
  await until(async () => (await saved(page)).actions.length > known);
}

/** Plays along the edge until the computer has won. */
async function lose(page) {
  while ((await prompt(page)) === "Your move") {
    const taken = await stones(page);
    const cells = [..."aocmekgi"].flatMap((column) => [1, 15, 4, 12].map((row) => column + row));
    await act(page, () =>
      click(
        page,
        cells.find((cell) => !taken.includes(cell)),
      ),
    );
  }
  assert.equal(await prompt(page), "You lost");
}

/** Opens a game that was saved with these actions. */
async function resume(page, changes, actions) {
  await prompt(page);
  await page.evaluate((game) => (localStorage[`five.game.${game.started}`] = JSON.stringify(game)), {
    ...(await saved(page)),
    ...changes,
    actions,
  });
  await page.reload();
  await prompt(page);
}

test("a whole Renju game goes through both swaps and the fifth moves, and downloads", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/play`);
  await see(page, "#proofs", "no proof");
  await inspect(page, "play-setup");
  await begin(page, { opening: "competition", level: "classic" });
  await page.locator(".openings").waitFor();
  await page.locator(".openings button").nth(25).waitFor();
  await inspect(page, "play-openings");
  await act(page, () => press(page, /D4 Kagetsu/));

  // The computer makes its own choices, so the person answers whatever is asked.
  for (let asked = await prompt(page); asked !== "Your move"; asked = await prompt(page)) {
    const taken = [...(await stones(page)), ...(await saved(page)).actions.map((action) => action.split(" ")[1])];
    const free = ["g7", "j8", "g10", "f7", "k7", "f9", "e6", "k5", "d8", "l9", "c7"].find(
      (cell) => !taken.includes(cell),
    );
    if (/Swap/.test(asked)) await act(page, () => press(page, /Black/));
    else if (/Name N/.test(asked)) await act(page, () => press(page, "N = 2"));
    else if (/Keep/.test(asked)) await act(page, () => page.locator("#choices button").first().click());
    else await act(page, () => click(page, free));
  }
  const before = await stones(page);
  await page.reload();
  await prompt(page);
  assert.deepEqual(await stones(page), before);
  await lose(page);
  await inspect(page, "play");

  const { actions } = await saved(page);
  const count = (pattern) => actions.filter((action) => pattern.test(action)).length;
  assert.deepEqual([count(/^(swap|stay)$/), count(/^declare/), count(/^keep/)], [2, 1, 1]);
  const file = join(folder(t), "game.sgf");
  copyFileSync(await downloaded(page, "Download"), file);
  assert.match(readFileSync(file, "utf8"), /competition/);
  const replayed = await run(t, ["game", "--resume", file, "--save", file, "--level", "easy"]);
  assert.match(replayed, /has won with five in a row/);

  await press(page, "New game");
  await see(page, "#saved", "You lost");
  await inspect(page, "play-saved");
});

test("the second swap is the person's, and a mirrored fifth move is refused", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/play`);
  await begin(page, { opening: "competition" });
  await resume(page, {}, ["h8", "h9", "h10", "stay", "h7", "declare 2"]);
  await see(page, "#guide .headline", "N = 2");
  await press(page, "Stay Black");
  await see(page, "#guide", "Offer fifth move 1 of 2");
  await act(page, () => click(page, "g8"));
  await page.locator('#board .mark-mirror[data-cell="i8"]').waitFor();
  await click(page, "i8");
  await see(page, "#message", "i8 is symmetrical to g8");
  await inspect(page, "play-offers");
  await click(page, "g9");
  await see(page, "#log", /The computer kept g[89]/);
});

test("a symmetry off the centre bars a new offer, and leaves a saved game whole", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/play`);
  await begin(page, { opening: "rif" });
  const actions = ["h8", "h9", "h7", "stay", "h6", "offer g7"];
  await resume(page, {}, actions);
  await click(page, "g8");
  await see(page, "#message", "g8 is symmetrical to g7");
  await resume(page, { seat: "second" }, [...actions, "offer g8"]);
  await see(page, "#guide", "Keep one of the offered fifth moves");
  await see(page, '#board .mark-offer[data-cell="g8"]', "B");
  await act(page, () => press(page, "Keep B: g8"));
  assert.deepEqual(await saved(page).then((game) => game.actions.slice(6)), ["offer g8", "keep g8"]);
});

test("a forbidden move warns or loses, as chosen", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/play`);
  await begin(page, { rule: "renju" });
  const actions = ["f8", "a1", "g8", "a3", "h9", "a5", "h10", "a7"];
  await resume(page, {}, actions);
  await click(page, "h8");
  await see(page, "#message", /would lose.*double three/s);
  assert.deepEqual(await stones(page), actions);
  await resume(page, { warns: false }, actions);
  await click(page, "h8");
  await see(page, "#guide", /You lost.*forbidden/);
  await see(page, "#message", "row f8 g8 h8");
});

test("moves come by keyboard and touch, with undo and a hint", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/play`, { hasTouch: true });
  await begin(page, {});
  await prompt(page);
  await page.locator("#board svg").focus();
  await page.keyboard.press("ArrowUp");
  await act(page, () => page.keyboard.press("Enter"));
  await prompt(page);
  // Firefox's driver has no taps.
  await act(page, async () => page.locator("#board svg")[isFirefox ? "click" : "tap"](await spot(page, "a1")));
  await prompt(page);
  const [first, reply, second] = await stones(page);
  assert.deepEqual([first, second], ["h9", "a1"]);
  await press(page, "Undo");
  await until(async () => (await stones(page)).join() === `h9,${reply}`);
  await press(page, "Hint");
  await see(page, "#message", /Hint: [a-o]\d/);
  await confirm(page, "Resign", false);
  assert.equal((await saved(page)).actions.length, 2);
  await confirm(page, "Resign");
  await see(page, "#guide", "resigned");
});

test("an older tab does not overwrite a game that went on in another", async (t) => {
  const older = await visit(t, `${(await coordinator(t)).url}/play`);
  await begin(older, { level: "easy" });
  await prompt(older);
  const newer = await older.context().newPage();
  await newer.goto(older.url());
  await prompt(newer);
  await act(newer, () => click(newer, "h8"));
  await see(older, "#guide", "goes on in another tab");
  await click(older, "a1");
  await prompt(newer);
  const game = await stones(newer);
  await press(older, "Take it up here");
  await seeStones(older, game.join(" "));
  assert.equal(game[0], "h8");
});

test("with the engine off, the page says so", async (t) => {
  const server = await coordinator(t, { args: ["--engine-threads", "0"] });
  const page = await visit(t, `${server.url}/play`);
  await see(page, "#terms-problem", "turned off");
  assert.ok(await page.locator("#start").isDisabled());
});

test("five play lets White try to beat the proof", async (t) => {
  const program = start(t, "five", ["play", "--port", "0", "--no-browser", "--data", folder(t)]);
  const page = await visit(t, `${await program.url()}/play`);
  for (const game of ["Freestyle, 13×13", "Renju, 15×15"]) await see(page, "#proofs", game);
  await press(page, "Freestyle, 15×15");
  await see(page, "#players", "You are White, against the proof");
  await lose(page);
  await page.locator("#board .five").waitFor({ state: "attached" });

  await press(page, "New game");
  await press(page, "Freestyle, unbounded");
  for (let far = 500; (await prompt(page)) === "Your move"; far *= -2) {
    await page.getByLabel("Any cell").fill(`${far}, -40`);
    await act(page, () => press(page, "Play it"));
  }
  assert.equal(await prompt(page), "You lost");
  assert.equal((await stones(page))[1], "(500,-40)");
});

test("the engine plays on the unbounded board, and the game downloads", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/play`);
  await begin(page, { board: "unbounded" });
  await prompt(page);
  await page.getByLabel("Any cell").fill("(-300,9)");
  await act(page, () => press(page, "Play it"));
  await prompt(page);
  await inspect(page, "play-unbounded");
  const { board, moves } = await server.api("records?name=game.txt", readFileSync(await downloaded(page, "Download")));
  assert.deepEqual([board, moves], ["unbounded", await stones(page)]);
  assert.equal(moves.length, 2);
});

test("a finished game outlasts stepping back and Undo, and a deleted one stays deleted", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/play`);
  await begin(page, {});
  await resume(page, {}, "h8 a1 i8 a2 j8 a3 k8 a4 l8".split(" "));
  await press(page, "‹ Back");
  await seeStones(page, "h8 a1 i8 a2 j8 a3 k8 a4");
  await click(page, "o1");
  await press(page, "Undo");
  await see(page, "#guide", "Your move");
  await press(page, "New game");
  assert.equal(await page.evaluate(() => document.activeElement.name), "rule");
  assert.deepEqual(await page.locator("#saved td:nth-child(2)").allInnerTexts(), ["Unfinished", "You won"]);

  page.replies = [{ isYes: true }];
  await page.getByRole("button", { name: "Delete" }).first().click();
  await page.locator("#resume").waitFor({ state: "hidden" });
  await page.context().setOffline(true);
  await press(page, "Open");
  await see(page, "#connection", "keeps trying");
  assert.deepEqual(await stones(page), []);
  await page.context().setOffline(false);
  await see(page, "#guide", "You won");
  assert.equal((await stones(page)).length, 9);
  assert.equal(await page.evaluate(() => Object.keys(localStorage).filter((key) => key.includes(".game.")).length), 1);
});

test("a double click on Start plays no stone, and a named opening is undone whole", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/play`);
  await see(page, "#proofs", "no proof");
  await doubleClick(page, page.locator("#start"), () => prompt(page));
  await press(page, "Hint");
  await see(page, "#message", "Hint");
  assert.deepEqual((await saved(page)).actions, []);

  await press(page, "New game");
  await begin(page, { opening: "rif" });
  await see(page, "#guide", "Choose an opening");
  const release = await hold(page, "engine/decision");
  await press(page, /D4 Kagetsu/);
  await seeStones(page, "h8 h9 i9");
  await press(page, "Undo");
  await see(page, "#guide", "Choose an opening");
  release();
  assert.deepEqual(await stones(page), []);
});

test("a move that fails is tried again, as the banner says", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/play`);
  await begin(page, {});
  await prompt(page);
  await server.stop();
  await click(page, "h8");
  await see(page, "#connection:visible", "keeps trying");
  await server.restart();
  await until(async () => (await stones(page)).length === 2);
  assert.ok(await page.locator("#connection").isHidden());
});

test("a review that is left does not keep the computer waiting", async (t) => {
  const args = ["--engine-threads", "1", "--engine-seconds", "60"];
  const page = await visit(t, `${(await coordinator(t, { args })).url}/play`);
  await begin(page, { rule: "renju" });
  await resume(page, {}, ["h8", "h9", "h6", "i10"]);
  for (const leave of [
    () => click(page, "a1"),
    () => press(page, "New game").then(() => begin(page, { seat: "second" })),
  ]) {
    const [review] = await Promise.all([page.waitForRequest("**/engine/review"), press(page, "Review game")]);
    await Promise.all([page.waitForResponse("**/engine/decision"), leave()]);
    assert.ok(review.failure());
    await prompt(page);
  }
});
