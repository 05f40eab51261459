import { cellsIn } from "../lib/cells.js";
import { h, muted, table } from "../lib/dom.js";
import { capital, count, cpuTime, explorerLink, gameName, stateName, targetName } from "../lib/words.js";

const JOBS = 5;
const REQUESTS = 8;

/**
 * The explorer has no passes, so the link stops before the first.
 * @param {Omit<Api.Place, "target">} place
 */
function placeLink(place) {
  const { moves, steps } = place;
  const shown = [...(moves === null ? ["…"] : cellsIn(moves)), ...steps].join(" ") || "the empty board";
  const playable = steps.slice(0, [...steps, "pass"].indexOf("pass"));
  const link = h(
    "a",
    { class: "cells", href: moves !== null && explorerLink(place, moves + playable.join("")) },
    shown,
  );
  return h("div", {}, link, h("div", { class: "muted" }, gameName(place)));
}

/** @param {string} name */
const volunteer = (name) => h("bdi", {}, name || "(no name)");

/** @param {Api.Branch[]} branches */
export const branchTable = (branches) =>
  table(
    { Line: "", Jobs: "number", Spent: "number" },
    branches.map(({ place, jobs, cpu_seconds }) => [placeLink(place), count(jobs), cpuTime(cpu_seconds)]),
    "No open branch is known.",
  );

/** @param {Api.Job[]} jobs */
export const jobTable = (jobs) =>
  table(
    { Line: "", For: "tight", Worker: "", Budget: "number" },
    jobs
      .slice(0, JOBS)
      .map(({ place, winner, worker, budget_seconds }) => [
        placeLink(place),
        capital(winner),
        volunteer(worker),
        `${budget_seconds.toFixed(budget_seconds < 1 ? 2 : 1)} s`,
      ]),
    "No job has gone out since the coordinator started.",
  );

/** @param {Api.Status["workers"]} workers */
export const workerTable = (workers) =>
  table(
    { Name: "", Jobs: "number", Proofs: "number" },
    workers.map(({ name, standing, jobs, proofs }) => [
      h("span", {}, volunteer(name), standing !== "good" && h("span", { class: "bad" }, ` (${standing})`)),
      count(jobs),
      count(proofs),
    ]),
    "No worker is here just now.",
  );

/** @param {Api.Status["credits"]} credits */
export const creditTable = (credits) =>
  table(
    { Volunteer: "", Time: "number", Proofs: "number", "Positions checked": "number" },
    credits.map(({ name, search_seconds, proofs, visits }) => [
      volunteer(name),
      cpuTime(search_seconds),
      count(proofs),
      count(visits),
    ]),
    "Credit comes with the first checked proof.",
  );

/** @param {Api.Queue} queue */
export function requestTable({ open, items }) {
  const first = items.toSorted((a, b) => (a.place ?? 0) - (b.place ?? 0)).slice(0, REQUESTS);
  const rows = first.map((request) => [
    placeLink({ ...request, steps: [] }),
    request.map ? "Its map" : "Its verdict",
    request.state === "running" ? "Running" : `No. ${request.place}`,
    cpuTime(request.cpu_seconds),
  ]);
  return [
    table({ Position: "", Asked: "", State: "tight", Spent: "number" }, rows),
    open > rows.length && muted(`${count(open - rows.length)} more are waiting.`),
  ];
}

/** @param {Api.Target[]} targets */
export const removedTable = (targets) =>
  table(
    { Target: "", Result: "", Spent: "number" },
    targets.map((target) => [
      h(
        "div",
        {},
        h("a", { href: target.moves !== null && explorerLink(target, target.moves) }, h("bdi", {}, targetName(target))),
        h("div", { class: "muted" }, gameName(target)),
      ),
      target.verdict === "unknown" ? "Unknown" : stateName({ ...target, state: "proved" }),
      cpuTime(target.cpu_seconds),
    ]),
  );
