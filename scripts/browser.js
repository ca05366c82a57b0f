// Finding, installing and starting the browsers that tests and benchmarks drive.
import puppeteer from "puppeteer-core";
import which from "which";
import { fail, run } from "./shell.js";

const BROWSERS = {
  chromium: {
    debian: "chromium",
    programs: [
      "chromium",
      "chromium-browser",
      "google-chrome",
      "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ],
  },
  firefox: {
    debian: "firefox-esr",
    programs: ["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"],
  },
};

/** @typedef {keyof typeof BROWSERS} BrowserName */

const isRoot = process.getuid?.() === 0;

/**
 * The path of a browser: the one in CHROMIUM or FIREFOX, an installed one, or Debian's, installed now.
 * @param {BrowserName} name
 */
export function findBrowser(name) {
  const { debian, programs } = BROWSERS[name];
  const variable = name.toUpperCase();
  const found =
    process.env[variable] ?? programs.map((path) => which.sync(path, { nothrow: true })).find(Boolean);
  if (found) return found;
  if (!isRoot) fail(`Install ${name}, or set ${variable} to its path.`);
  run("apt-get", ["update", "-qq"]);
  run("apt-get", ["install", "-qq", "--no-install-recommends", debian, "fonts-dejavu-core"], {
    DEBIAN_FRONTEND: "noninteractive",
  });
  return which.sync(debian);
}

/**
 * Starts a headless browser with an empty profile.
 * @param {BrowserName} name
 */
export function launch(name) {
  const executablePath = findBrowser(name);
  if (name === "firefox") return puppeteer.launch({ browser: "firefox", executablePath });
  const args = ["--disable-gpu", "--disable-quic", "--disable-component-update"];
  return puppeteer.launch({ executablePath, args: isRoot ? [...args, "--no-sandbox"] : args });
}
