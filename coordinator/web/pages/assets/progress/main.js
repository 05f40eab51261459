import { call, poll } from "../lib/api.js";
import { campaignTable } from "../lib/campaigns.js";
import { byId, h, show } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { chart } from "./chart.js";
import { branchTable, creditTable, jobTable, workerTable } from "./tables.js";
import { targetCards } from "./targets.js";

const PERIOD_MS = 1000;
const BRANCHES = 8;

/** @param {Api.Status} status */
function figures({ targets, nodes, jobs, proofs, worker_counts }) {
  const proved = targets.filter(({ verdict }) => verdict !== "unknown");
  const values = {
    "Targets proved": `${proved.length} of ${targets.length}`,
    "Nodes proved": count(nodes.proved),
    "Nodes open": count(nodes.total - nodes.proved),
    Workers: count(worker_counts.present),
    "Jobs running": count(jobs.running),
    "Proofs to check": count(proofs.backlog),
  };
  return Object.entries(values).map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value)));
}

async function refresh() {
  /** @type {[Api.Status, Api.Progress, {items: Api.Branch[]}, Api.Campaign[]]} */
  const [status, progress, branches, campaigns] = await Promise.all([
    call("status"),
    call("progress"),
    call("branches", { query: { limit: BRANCHES } }),
    call("campaigns"),
  ]);
  const hasTargets = status.targets.length > 0;
  byId("damage").hidden = status.journal_damage === 0;
  byId("empty").hidden = hasTargets || campaigns.length > 0;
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
