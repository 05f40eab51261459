import { call, explain, poll } from "../lib/api.js";
import { campaignTable } from "../lib/campaigns.js";
import { byId, field, formById, h, onAction, onSubmit, say, show } from "../lib/dom.js";
import { describe, isSignedIn, operate, orderTable, signIn, signOut, steer, undo } from "../lib/operator.js";
import { listBoards } from "../lib/words.js";
import { campaignActions, pauseCampaign, removeCampaign, showFields, startCampaign } from "./campaigns.js";
import { edit, remove, save, setPause, targetTable } from "./targets.js";

const PERIOD_MS = 5000;
const [signInForm, orderForm, libraryForm, termsForm] = ["sign-in", "order", "library", "terms"].map(formById);
const [campaignForm, exportForm] = ["campaign", "export"].map(formById);

/** @type {Api.Target[]} */
let targets = [];

async function refresh() {
  byId("sign-in").hidden = isSignedIn();
  byId("tools").hidden = !isSignedIn();
  const [orders, status, campaigns] = await Promise.all([call("steering"), call("status"), call("campaigns")]);
  show(byId("campaigns"), campaignTable(campaigns, campaignActions));
  targets = status.targets;
  show(byId("targets"), targetTable(targets));
  show(byId("orders"), orderTable(orders, "None: the search chooses by itself."));
}

/** @param {() => Promise<string>} change Tells what it has done. */
async function report(change) {
  say(byId("done"), "");
  say(byId("problem"), "");
  try {
    say(byId("done"), await change());
    await refresh();
  } catch (error) {
    say(byId("problem"), explain(error));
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
  const query = { name: file?.name, rule: field(libraryForm, "rule").value };
  return `In force: ${describe(await operate("libraries", { query, file }))}.`;
}

async function exportVerdicts() {
  const query = Object.fromEntries(new FormData(exportForm));
  const href = URL.createObjectURL(await operate("export", { query, wantsFile: true }));
  const name = `five-${query.rule}-${query.board}.${query.format}`;
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
  return `The verdicts are in ${name}.`;
}

for (const form of [orderForm, campaignForm, exportForm]) listBoards(field(form, "board"), form !== campaignForm);
onSubmit(campaignForm, () => report(() => startCampaign(campaignForm)));
campaignForm.addEventListener("change", () => showFields(campaignForm));
onAction(byId("campaigns"), {
  pause: (id) => report(() => pauseCampaign(id, true)),
  resume: (id) => report(() => pauseCampaign(id, false)),
  remove: (id) => confirm(`Remove campaign ${id}? What was proved stays.`) && report(() => removeCampaign(id)),
});
onSubmit(exportForm, () => report(exportVerdicts));
onSubmit(signInForm, () => report(enter));
onSubmit(orderForm, () => report(giveOrder));
onSubmit(libraryForm, () => report(loadLibrary));
onAction(byId("orders"), { undo: (id) => report(() => undo(id)) });
onSubmit(termsForm, () => report(() => save(termsForm)));
onAction(byId("targets"), {
  pause: (id) => report(() => setPause(id, true)),
  resume: (id) => report(() => setPause(id, false)),
  edit: (id) => targets.filter((target) => String(target.id) === id).forEach((target) => edit(termsForm, target)),
  remove: (id) => confirm(`Remove target ${id}? What was proved stays.`) && report(() => remove(id)),
});
byId("sign-out").addEventListener("click", () => report(leave));
orderForm.addEventListener("change", () => (byId("move-field").hidden = !needsMove()));
poll(PERIOD_MS, refresh);
