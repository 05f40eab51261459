import { call, poll, report } from "../lib/api.js";
import { campaignTable } from "../lib/campaigns.js";
import { byId, download, field, formById, onAction, onSubmit, say, show } from "../lib/dom.js";
import {
  describe,
  isSignedIn,
  isSignedOut,
  operate,
  orderTable,
  signIn,
  signOut,
  steer,
  undo,
} from "../lib/operator.js";
import { gameName, listBoards } from "../lib/words.js";
import { campaignActions, pauseCampaign, removeCampaign, showFields, startCampaign } from "./campaigns.js";
import { edit, remove, save, setPause, targetTable } from "./targets.js";

const PERIOD_MS = 5000;
const [signInForm, orderForm, libraryForm, termsForm] = ["sign-in", "order", "library", "terms"].map(formById);
const [campaignForm, exportForm] = ["campaign", "export"].map(formById);

/** @type {Api.Target[]} */
let targets = [];

/** @param {unknown} error */
function tellIfSignedOut(error) {
  if (!isSignedOut(error)) return;
  say(byId("done"), "");
  report(byId("problem"), error);
}

async function refresh() {
  if (isSignedIn()) await operate("operator").catch(tellIfSignedOut);
  byId("sign-in").hidden = isSignedIn();
  byId("tools").hidden = !isSignedIn();
  const [orders, status, campaigns] = await Promise.all([call("steering"), call("status"), call("campaigns")]);
  show(byId("campaigns"), campaignTable(campaigns, campaignActions));
  targets = status.targets;
  show(byId("targets"), targetTable(targets));
  show(byId("orders"), orderTable(orders, "None: the search chooses by itself."));
}

/** @param {() => Promise<string>} change Tells what it has done. */
async function attempt(change) {
  say(byId("done"), "");
  say(byId("problem"), "");
  try {
    say(byId("done"), await change());
    await refresh();
  } catch (error) {
    report(byId("problem"), error);
    if (isSignedOut(error)) await refresh();
  }
  scrollTo(0, 0);
}

const needsMove = () => ["pin", "ban"].includes(field(orderForm, "action").value);

async function enter() {
  await signIn(field(signInForm, "token").value.trim());
  signInForm.reset();
  return "You are signed in.";
}

async function leave() {
  signOut();
  return "You are signed out.";
}

function giveOrder() {
  const [action, rule, board, moves, move] = ["action", "rule", "board", "moves", "move"].map(
    (name) => field(orderForm, name).value,
  );
  return steer(action, { rule, board, moves }, needsMove() ? move : undefined);
}

async function loadLibrary() {
  const file = field(libraryForm, "file").files?.[0];
  const [rule, board] = ["rule", "board"].map((name) => field(libraryForm, name).value);
  const order = await operate("libraries", { query: { name: file?.name, rule, board }, file });
  return `In force: ${describe(order)}, under ${gameName(order)}.`;
}

async function exportVerdicts() {
  const query = Object.fromEntries(new FormData(exportForm));
  const name = `five-${query.rule}-${query.board}.${query.format}`;
  download(await operate("export", { query, wantsFile: true }), name);
  return `The verdicts are in ${name}.`;
}

for (const form of [orderForm, campaignForm, exportForm, libraryForm]) {
  listBoards(field(form, "board"), form !== campaignForm);
}
onSubmit(campaignForm, () => attempt(() => startCampaign(campaignForm)));
campaignForm.addEventListener("change", () => showFields(campaignForm));
onAction(byId("campaigns"), {
  pause: (id) => attempt(() => pauseCampaign(id, true)),
  resume: (id) => attempt(() => pauseCampaign(id, false)),
  remove: (id) => confirm(`Remove campaign ${id}? What was proved stays.`) && attempt(() => removeCampaign(id)),
});
onSubmit(exportForm, () => attempt(exportVerdicts));
onSubmit(signInForm, () => attempt(enter));
onSubmit(orderForm, () => attempt(giveOrder));
onSubmit(libraryForm, () => attempt(loadLibrary));
onAction(byId("orders"), { undo: (id) => attempt(() => undo(id)) });
onSubmit(termsForm, () => attempt(() => save(termsForm)));
onAction(byId("targets"), {
  pause: (id) => attempt(() => setPause(id, true)),
  resume: (id) => attempt(() => setPause(id, false)),
  edit: (id) => targets.filter((target) => String(target.id) === id).forEach((target) => edit(termsForm, target)),
  remove: (id) => confirm(`Remove target ${id}? What was proved stays.`) && attempt(() => remove(id)),
});
byId("sign-out").addEventListener("click", () => attempt(leave));
orderForm.addEventListener("change", () => (byId("move-field").hidden = !needsMove()));
poll(PERIOD_MS, refresh);
