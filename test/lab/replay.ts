// Runs syncplan on a scenario, with no cluster.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { buildRepository } from "./repository.ts";

export const SCENARIOS = join(import.meta.dirname, "../scenarios");
export const scenarioNames = () => readdirSync(SCENARIOS).sort();
export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Builds the scenario's repository, and hands `use` the request that plans its change. */
export async function withScenario(scenario, use) {
  const scratch = mkdtempSync(join(tmpdir(), "syncplan-scenario-"));
  try {
    const repo = join(scratch, basename(scenario));
    const commits = buildRepository(scenario, repo);
    const { PATH, HOME, XDG_CACHE_HOME, SYNCPLAN_TOOLS_DIR } = process.env;
    const own = { SYNCPLAN_PLUGINS: join(import.meta.dirname, "plugins"), SYNCPLAN_CACHE_DIR: join(scratch, "cache") };
    const runtime = readRuntimeSettings({ PATH, HOME, XDG_CACHE_HOME, SYNCPLAN_TOOLS_DIR, ...own });
    return await use({ repo, base: "main", head: "change", runtime }, commits);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
