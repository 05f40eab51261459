import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

export const isFirefox = process.env.FIVE_BROWSER === "firefox";

function find(variable, names) {
  const places = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  return (
    process.env[variable] ?? places.find(existsSync) ?? assert.fail(`install ${names[0]}, or name it in ${variable}`)
  );
}

/** The system's own browser. Playwright is pinned, since from 1.65 on it asks for a command that Firefox lacks. */
export const launch = (options) =>
  isFirefox
    ? firefox.launch({
        ...options,
        channel: "moz-firefox",
        executablePath: find("FIREFOX", ["firefox", "firefox-esr"]),
      })
    : chromium.launch({
        ...options,
        executablePath: find("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
      });
