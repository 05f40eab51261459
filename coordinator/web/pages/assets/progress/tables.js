import { cellsIn } from "../lib/cells.js";
import { h, table } from "../lib/dom.js";
import { capital, count, cpuTime, explorerLink } from "../lib/words.js";

const JOBS = 5;

/**
 * The explorer has no passes, so the link stops before the first.
 * @param {Api.Place} place
 */
function placeLink(place) {
  const { moves, steps } = place;
  const shown = [...(moves === null ? ["…"] : cellsIn(moves)), ...steps].join(" ") || "the empty board";
  const playable = steps.slice(0, [...steps, "pass"].indexOf("pass"));
  return h("a", { class: "cells", href: moves !== null && explorerLink(place, moves + playable.join("")) }, shown);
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
