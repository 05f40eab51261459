import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import {
  click,
  coordinator,
  folder,
  inspect,
  MARKUP,
  press,
  run,
  see,
  seeStones,
  doubleClick,
  upload,
  SKIRMISH,
  stones,
  until,
  visit,
} from "./harness.js";

async function paste(page, moves) {
  await page.getByLabel("Move list").fill(moves);
  await press(page, "Show");
}

test("a pasted position's win is followed to the five, and its certificate passes the checker", async (t) => {
  const server = await coordinator(t);
  await server.target(SKIRMISH);
  const page = await visit(t, `${server.url}/explore`);
  await see(page, "#verdict", "Unknown");
  await paste(page, "1. H8 h7  2. j6, i7 3. h5 g7 4. j7 e7");
  await until(() => page.url().endsWith(`moves=${SKIRMISH}`));
  const worker = server.worker();
  await see(page, "#verdict .headline", /Black wins by/);
  await worker.stop();

  const file = join(folder(t), "win.proof");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Download the certificate").click(),
  ]);
  await download.saveAs(file);
  await see(page, "#proof code", `five verify ${download.suggestedFilename()}`);
  await run(t, ["verify", file]);

  await page.keyboard.press("ArrowRight");
  await see(page, "#legend", "no mark: lost for White");
  assert.equal(await page.locator("#board .mark-blank").count(), 225 - 9);
  assert.equal(await page.locator("#board .mark-lost").count(), 0);
  const line = await page.locator("#proof .move-list button").allTextContents();
  const coming = await page
    .locator("#board [data-coming]")
    .evaluateAll((all) => all.map((it) => it.textContent + it.dataset.coming));
  assert.deepEqual(coming, line);
  assert.ok((await page.locator("#board .mark-zone").count()) > 0);
  await inspect(page, "explore");
  await until(async () => {
    await page.keyboard.press("ArrowRight");
    return /has won/.test(await page.locator("#verdict .headline").innerText());
  });
  await see(page, "#verdict", "Black has won");
  assert.ok((await page.locator("#board .five").getAttribute("data-five")).split(" ").length >= 5);

  const whole = await stones(page);
  await page.keyboard.press("ArrowLeft");
  const linked = await visit(t, page.url());
  await see(linked, "#verdict", `Black wins by ${whole.at(-1)}`);
  await page.reload();
  await page.locator("#verdict .headline").waitFor();
  await page.keyboard.press("End");
  assert.deepEqual(await stones(page), whole);
});

test("a bad list is explained and changes nothing; fouls and openings are named", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/explore?rule=renju&moves=h8h9i9`);
  await see(page, "#verdict", "D4 Kagetsu");
  await paste(page, "h8 h8");
  await see(page, "#problem", /move 2/i);
  assert.deepEqual(await stones(page), ["h8", "h9", "i9"]);
  await paste(page, "f8a1g8a3h9a5h10a7");
  await see(page, "#fouls", "h8: double three");
  await click(page, "h8");
  await see(page, "#verdict", "White has won, by Black’s double three");
});

test("a change of rule keeps the later moves, and no verdict outlasts its position", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/explore?moves=h8h9i9g7`);
  await see(page, "#verdict", "Black to move");
  await page.keyboard.press("ArrowLeft");
  await page.locator('[name="rule"]').selectOption("renju");
  await until(() => page.url().includes("renju") && page.url().endsWith("h8h9i9"));
  await see(page, "#moves", "g7");
  await see(page, "#verdict", "White to move");
  await page.context().setOffline(true);
  await click(page, "a1");
  await page.locator("#verdict .headline").waitFor({ state: "hidden" });
});

test("the explorer works in a browser that denies storage", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/explore`);
  await page.addInitScript(() =>
    Object.defineProperty(window, "sessionStorage", {
      get() {
        throw new DOMException("denied", "SecurityError");
      },
    }),
  );
  await page.reload();
  await see(page, "#verdict", "Unknown");
});

test("a dropped file's names and comments stay text", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/explore`);
  await see(page, "#verdict", "Unknown");
  await page.evaluate((markup) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([`(;GM[4]SZ[19]PB[${markup}];B[jj];W[ji]C[${markup}])`], "game.sgf"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, MARKUP);
  await see(page, "#notes", `${MARKUP} (Black)`);
  assert.equal(await page.getByLabel("Comment").inputValue(), MARKUP);
  assert.equal(await page.locator("main script").count(), 0);
  assert.match(page.url(), /board=19&moves=j10j11$/);

  await page.locator("#file").setInputFiles({ name: "cut.sgf", mimeType: "text/plain", buffer: Buffer.from("(;B[hh") });
  await see(page, "#problem", "cut.sgf");
});

test("a pasted link or score sheet is read whole", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/explore`);
  await see(page, "#verdict", "Unknown");
  await paste(page, "https://renjuportal.com/board?mvs=777686");
  await until(() => page.url().endsWith("moves=h8h9i9"));
  await page.getByLabel("Move list").evaluate((box) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "Club game\n1\tH8\tI9\n2\tJ7");
    box.dispatchEvent(Object.assign(new Event("paste", { bubbles: true, cancelable: true }), { clipboardData }));
  });
  await until(() => page.url().endsWith("moves=h8i9j7"));
});

test("the unbounded board pans and zooms, and takes far cells", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/explore?board=unbounded&moves=h8`);
  await see(page, "#verdict", "Unknown");
  const board = page.locator("#board svg");
  const { x, y, width } = await board.boundingBox();
  await page.mouse.move(x + width / 8, y + width / 2);
  await page.mouse.down();
  await page.mouse.move(x + (width * 7) / 8, y + width / 2, { steps: 4 });
  await page.mouse.up();
  await board.click();
  assert.deepEqual(await stones(page), ["h8", "(-5,7)"]);
  const before = await board.getAttribute("viewBox");
  await page.mouse.wheel(0, 100);
  await until(async () => (await board.getAttribute("viewBox")) !== before);
  await press(page, "Fit");
  await inspect(page, "explore-unbounded");
});

test("an analysis can be stopped, and a review names a missed five", async (t) => {
  const server = await coordinator(t, { args: ["--engine-seconds", "60"] });
  const page = await visit(t, `${server.url}/explore?moves=d4`);
  await see(page, "#verdict", "White to move");
  await page.locator('[name="board"]').selectOption("8");
  await until(() => page.url().includes("board=8"));
  await press(page, "Analyse");
  await see(page, "#analysis", "Estimate");
  await press(page, "Stop");
  await see(page, "#analysis-note", "Stopped");

  const brief = await coordinator(t, { args: ["--engine-seconds", "2"] });
  const other = await visit(t, `${brief.url}/explore?moves=a1o9b1o7c1m9d1m7a5`);
  await see(other, "#moves", "a5");
  await press(other, "Review game");
  await see(other, "#reviewed", "misses five at e1");
  await see(other, "#reviewed", /lost by move \d at the latest/);
  assert.equal(await other.locator(".strip button").count(), 10);
  await press(other, /^The start/);
  await seeStones(other, "");
  await click(other, "h8");
  await press(other, /misses five at e1/);
  await seeStones(other, "a1 o9 b1 o7 c1 m9 d1 m7 a5");
  await other.locator(".strip .mistake[aria-current]").waitFor();
  await inspect(other, "explore-review");
});

test("a position is answered on the spot, and its moves are mapped", async (t) => {
  const server = await coordinator(t, { searches: true });
  const page = await visit(t, `${server.url}/explore?moves=g8a1h8o1i8a15`);
  await see(page, "#verdict .headline", /Black wins by/);
  await paste(page, "h8 a1 i8 a2 j8 a3 k8 a4");
  await see(page, "#verdict .headline", /Black wins by [gl]8/);
  await press(page, "Map the moves");
  await see(page, "#solved", "3 won, 214 lost, 0 open.");
  await until(async () => (await page.locator("#board .mark-blank").count()) === 214);
  await inspect(page, "explore-map");
});

test("a visitor asks the workers, and sees his place and the answer", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/explore?moves=${SKIRMISH}`);
  await press(page, "Ask the workers");
  await see(page, "#solved", "number 1 in the queue");
  server.worker();
  await see(page, "#solved", "is solved");
  await see(page, "#verdict .headline", /Black wins by/);
});

test("a small board is proved a draw, with its moves, and its certificate passes the checker", async (t) => {
  const server = await coordinator(t, { searches: true });
  const page = await visit(t, `${server.url}/explore?board=6&moves=c3`);
  await see(page, "#verdict .headline", /A draw by/);
  const file = join(folder(t), "draw.proof");
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Download the certificate").click(),
  ]);
  await download.saveAs(file);
  await run(t, ["verify", file]);
  await press(page, "Map the moves");
  await until(async () => (await page.locator("#board .mark-drawn").count()) === 35);
  await inspect(page, "draw");
});

test("an unknown position starts its own search, whose map and ranks fill in", async (t) => {
  const server = await coordinator(t);
  const page = await visit(t, `${server.url}/explore?moves=g8a1h8o1i8a15`, { live: true });
  await see(page, "#verdict .headline", /Black wins by/);
  await page.locator('#board :is(.mark-won, .mark-wins)[data-cell="f8"]').waitFor({ state: "attached" });
  await paste(page, "h8 i9 i8 h9 a1 o1 j8");
  await page.locator("#board .mark-advice").first().waitFor();
  await see(page, "#solved", /\d+ lost, \d+ open/);
  await see(page, "#legend", /no mark: lost for White/);
  await inspect(page, "explore-live");
});

test("an address that cannot be read gets no verdict", async (t) => {
  const server = await coordinator(t, { searches: true });
  const page = await visit(t, `${server.url}/explore?rule=renju&moves=h8h8`);
  await see(page, "#problem", /move 2/i);
  await see(page, "#verdict", "No verdict");
  assert.equal(await page.locator('#game [name="rule"]').inputValue(), "renju");
  assert.equal(await page.getByLabel("Move list").inputValue(), "h8h8");
  await paste(page, "a1 a2");
  await see(page, "#verdict", "Black to move");
});

test("a file's rule is its own, and what is no game is named", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/explore`);
  await upload(page, "#file", "renju.sgf", "(;GM[4]SZ[15]RU[renju];B[hh])");
  await until(() => page.url().includes("rule=renju"));
  // Black's fifth move is a double three, and the game goes on.
  const cells = ["6,8", "1,1", "7,8", "1,3", "8,9", "1,5", "8,10", "1,7", "8,8", "20,20"];
  await upload(page, "#file", "free.psq", `Piskvorky 20x20, 11:11, 0\n${cells.map((cell) => `${cell},0\n`).join("")}`);
  await until(() => page.url().includes("rule=freestyle&board=20"));
  await see(page, "#verdict", "Black to move");
  await see(page, "#notes", "names no rule");
  for (const [name, bytes, what] of [
    ["a.png", [0x89, ...Buffer.from("PNG\r\n"), 0, 1, 200], "a picture"],
    ["a.five", [0x89, ...Buffer.from("FIVE"), 1, 0, 255], "a certificate"],
  ]) {
    await upload(page, "#file", name, bytes);
    await see(page, "#problem", `${name}: this is ${what}`);
  }
  assert.equal((await stones(page)).length, 10);
});

test("Fit shows stones that are far apart, and a click goes to one", async (t) => {
  const page = await visit(t, `${(await coordinator(t)).url}/explore?board=unbounded&moves=h8(200,9)`);
  await seeStones(page, "h8 (200,9)");
  await press(page, "Fit");
  const frame = await page.locator("#board svg").boundingBox();
  const boxOf = (cell) => page.locator(`#board [data-stone="${cell}"]`).boundingBox();
  for (const { x, width } of [await boxOf("h8"), await boxOf("(200,9)")]) {
    assert.ok(x > frame.x && x + width < frame.x + frame.width && width > 8);
  }
  await inspect(page, "explore-overview");
  const { x, y, width } = await boxOf("h8");
  await page.mouse.click(x + width / 2, y + width / 2);
  await until(async () => (await boxOf("h8")).width > 25);
  assert.deepEqual(await stones(page), ["h8", "(200,9)"]);
});

test("a double click on the winning line goes to that move alone", async (t) => {
  const server = await coordinator(t, { searches: true });
  const page = await visit(t, `${server.url}/explore`);
  await see(page, "#verdict", "Black wins");
  const third = page.locator("#proof .move-list button").nth(2);
  await doubleClick(page, third, () => see(page, "#verdict[aria-busy=false]", "White to move"));
  assert.equal((await stones(page)).length, 3);
});
