import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  click,
  confirm,
  coordinator,
  inspect,
  press,
  downloaded,
  see,
  seeStones,
  stones,
  until,
  upload,
  visit,
} from "./harness.js";

const LIBRARY = `(;GM[4]SZ[15]RU[renju]PB[Ann]EV[Cup];B[hh]LB[hg:direct][ig:斜]TR[aa]
  (;W[hg];B[ig]C[Kagetsu];W[gi])(;W[ig];B[ii](;W[ih])(;W[gg])))(;GM[4]SZ[19]GN[Second];B[jj];W[])`;

const tree = (page) =>
  page
    .locator("#moves button")
    .evaluateAll((all) => all.map((it) => it.childNodes[1]?.data ?? it.textContent).join(" "));
const kept = (page) => see(page, "#kept", "Kept in this browser");
const comment = (page) => page.getByLabel("Comment");

async function open(t, options) {
  const page = await visit(t, `${(await coordinator(t, options)).url}/explore`);
  await page.locator("#verdict .headline").waitFor();
  return page;
}

async function keys(page, ...names) {
  for (const name of names) await page.keyboard.press(name);
}

test("a file opens whole, is changed, survives a reload, and is saved", async (t) => {
  const page = await open(t);
  await upload(page, "#file", "notes.sgf", LIBRARY);
  await see(page, "#study-name", "notes.sgf");
  assert.equal(await tree(page), "h8 h9 i9 i7 i8 g9 i9 g7");
  await keys(page, "ArrowRight");
  await see(page, '#board .mark-label[data-cell="i9"]', "斜");
  await see(page, "#verdict", "White to move");
  await inspect(page, "study");
  await keys(page, "ArrowRight", "ArrowRight");
  assert.equal(await comment(page).inputValue(), "Kagetsu");
  await keys(page, "ArrowLeft", "ArrowDown", "End");
  await seeStones(page, "h8 i9 i7 i8");

  await keys(page, "ArrowLeft");
  await click(page, "a1");
  await comment(page).fill("a ] trial");
  assert.equal(await tree(page), "h8 h9 i9 i7 i8 g9 a1 i9 g7");
  await press(page, "Promote");
  await press(page, "Promote");
  assert.equal(await tree(page), "h8 i9 h9 i9 g7 i7 a1 i8 g9");
  await page.locator("#moves button", { hasText: "h9" }).click();
  await press(page, "Delete");
  await see(page, "#edited", "Deleted 3 moves");
  await press(page, "Restore");
  await page.locator("#moves button", { hasText: "g9" }).click();
  await press(page, "Delete");
  await kept(page);
  await page.reload();
  await seeStones(page, "h8 i9 i7");
  assert.equal(await tree(page), "h8 i9 h9 i9 g7 i7 a1 i8");

  const sgf = readFileSync(await downloaded(page, "Save as SGF"), "utf8").replaceAll("\n", "");
  assert.match(
    sgf,
    /PB\[Ann]EV\[Cup].*TR\[aa]\(;W\[ig];B\[ii]\(;W\[ao]C\[a \\] trial]\)\(;W\[ih]\)\)\(;W\[hg].*GN\[Second]/,
  );
  const library = readFileSync(await downloaded(page, "Save as RenLib"));
  await page.locator("#games").selectOption({ index: 1 });
  await keys(page, "Tab");
  await press(page, "To the end");
  await see(page, "#verdict", "No game reaches this position");
  assert.equal(await tree(page), "j10 pass");
  await upload(page, "#file", "notes.lib", library);
  await see(page, "#study-name", "notes.lib");
  assert.equal(await tree(page), "h8 i9 h9 i9 g7 i7 a1 i8");
});

test("no study is lost to a link, another file or another tab", async (t) => {
  const page = await open(t);
  const bare = new URL("explore", page.url()).href;
  await click(page, "h8");
  await click(page, "i9");
  await upload(page, "#file", "notes.sgf", LIBRARY);
  await kept(page);
  await page.goBack();
  await seeStones(page, "h8 i9");
  await page.goto(`${bare}?moves=c3`);
  await seeStones(page, "c3");

  const other = await page.context().newPage();
  for (const tab of [page, other]) {
    await tab.goto(bare);
    await see(tab, "#study-name", "notes.sgf");
  }
  for (const [tab, text] of [
    [page, "one"],
    [other, "two"],
  ]) {
    await tab.bringToFront();
    await comment(tab).fill(text);
    await kept(tab);
  }
  await other.close();
  await page.reload();
  await until(async () => (await comment(page).inputValue()) === "one");
  await page.getByText("Your studies").click();
  await page.locator("#shelf .link").first().click();
  await until(async () => (await comment(page).inputValue()) === "two");
  assert.equal(await page.locator("#shelf .link").count(), 2);
  page.replies = [{ isYes: true }];
  await page.locator("#shelf [data-act=forget]").first().click();
  await see(page, "#study-name", "Moves");
  await confirm(page, /^Delete notes/, false);
  assert.equal(await page.locator("#shelf .link").count(), 1);
});

test("stones are set up freely, and a diagram that a game can reach gets its verdict", async (t) => {
  const page = await open(t, { searches: true });
  await page.locator('#game [name="rule"]').selectOption("renju");
  const set = async (tool, cells) => {
    await page.getByLabel("A click on the board").selectOption(tool);
    for (const cell of cells.split(" ")) await click(page, cell);
  };
  // In this order the last stone would be a double three.
  await set("black", "f8 g8 h9 h10 h8");
  await see(page, "#verdict", "Black has 5 stones and White 0");
  await set("white", "a1 c15 m2 o9 a9");
  await set("remove", "o9");
  await see(page, "#verdict", /Black wins.*White to move/s);
  await inspect(page, "study-setup");
  await set("play", "o1");
  await see(page, "#verdict", /Black wins by/);
  await kept(page);
  await page.reload();
  await see(page, "#verdict", /Black wins by/);
  assert.equal((await stones(page)).length, 10);
  assert.match(readFileSync(await downloaded(page, "Save as SGF"), "utf8"), /AB(\[..]){5}AW(\[..]){4}PL\[W]\s*;W\[oo]/);
});

test("of a large library only the way to the position is drawn, and a move list finds a place in it", async (t) => {
  const letters = [..."abcdefghijkl"];
  const branches = (row, depth) =>
    depth === 4
      ? ""
      : letters.map((column) => `(;${"BW"[depth % 2]}[${column}${row[depth]}]${branches(row, depth + 1)})`).join("");
  const page = await open(t);
  await upload(page, "#file", "large.sgf", `(;GM[4]SZ[15]${branches("aceg", 0)})`);
  await kept(page);
  await page.getByLabel("Move list").fill("l15 k13 j11");
  await press(page, "Show");
  await seeStones(page, "l15 k13 j11");
  assert.ok((await page.locator("#moves button").count()) < 100);
  assert.equal(await page.locator("#board .mark-branch").count(), 12);
  await page.getByText("Your studies").click();
  await see(page, "#shelf", "22,620 moves");
  await inspect(page, "study-large");
});
