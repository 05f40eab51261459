import { ApiError, call, explain, poll } from "../lib/api.js";
import { campaignTable } from "../lib/campaigns.js";
import { byId, h, say, show } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { chart } from "./chart.js";
import { branchTable, creditTable, jobTable, removedTable, requestTable, workerTable } from "./tables.js";
import { targetCards } from "./targets.js";

const PERIOD_MS = 1000;
const BRANCHES = 8;

/** @param {Api.Status} status */
function figures({ targets, nodes, jobs, proofs, worker_counts, storage }) {
  const proved = targets.filter(({ verdict }) => verdict !== "unknown");
  const values = {
    "Targets proved": `${proved.length} of ${targets.length}`,
    "Nodes proved": count(nodes.proved),
    "Nodes open": count(nodes.total - nodes.proved),
    Workers: count(worker_counts.present),
    "Jobs running": count(jobs.running),
    "Proofs to check": count(proofs.backlog),
    "On disk": `${count(Math.ceil((storage.store_bytes + storage.journal_bytes) / 2 ** 20))} MB`,
  };
  return Object.entries(values).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
}

/** @type {(status: Api.Status, campaigns: Api.Campaign[]) => void} */
function putActiveWorkFirst({ targets }, campaigns) {
  const [hasTarget, hasCampaign] = [targets, campaigns].map((all) => all.some(({ state }) => state === "open"));
  const [first, second] = (hasCampaign || !hasTarget ? ["standing", "work"] : ["work", "standing"]).map(byId);
  if (first.nextElementSibling !== second) first.after(second);
}

/**
 * Why the coordinator takes no work, such as a full disk; nothing if it does.
 * @param {unknown} error
 */
const causeOfHalt = (error) => (error instanceof ApiError && error.status === 503 ? explain(error) : "");

async function refresh() {
  /** @type {[Api.Status, Api.Progress, {items: Api.Branch[]}, Api.Campaign[], Api.Queue, string]} */
  const [status, progress, branches, campaigns, queue, halt] = await Promise.all([
    call("status"),
    call("progress"),
    call("branches", { query: { limit: BRANCHES } }),
    call("campaigns"),
    call("requests"),
    call("/readyz").then(() => "", causeOfHalt),
  ]);
  const hasTargets = status.targets.length > 0;
  byId("damage").hidden = status.journal_damage === 0;
  say(byId("halted"), status.journal_damage === 0 && halt ? `No work goes out. ${halt}` : "");
  byId("empty").hidden = hasTargets || campaigns.length > 0 || queue.open > 0;
  byId("asked").hidden = queue.open === 0;
  show(byId("requests"), ...requestTable(queue));
  byId("removed").hidden = status.removed_targets.length === 0;
  show(byId("removed-targets"), removedTable(status.removed_targets));
  putActiveWorkFirst(status, campaigns);
  byId("standing").hidden = campaigns.length === 0;
  show(byId("campaigns"), campaignTable(campaigns));
  byId("work").hidden = !hasTargets;
  show(byId("figures"), ...figures(status));
  show(byId("targets"), ...targetCards(progress.targets, status));
  show(byId("history"), ...chart(progress.history));
  show(byId("branches"), branchTable(branches.items));
  show(byId("jobs"), jobTable(progress.jobs));
  show(byId("workers"), workerTable(status.workers));
  show(byId("credits"), creditTable(status.credits));
}

const server = new URL(".", location.href).href.replace(/\/$/, "");
show(byId("join"), `five-worker --server ${server} --name "Your name"`);
poll(PERIOD_MS, refresh);
