// Runs syncplan on a scenario, with no cluster.
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { buildRepository } from "./repository.ts";

export const SCENARIOS = join(import.meta.dirname, "../scenarios");
export const scenarioNames = () =>
  readdirSync(SCENARIOS, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? entry.name : []))
    .sort();
export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));

/** Copies a scenario into `folder`, as a repository that says which Argo CD it runs. */
export function copyForVersion(scenario, folder, argocd) {
  const copy = join(folder, basename(scenario));
  cpSync(scenario, copy, { recursive: true, verbatimSymlinks: true });
  for (const side of ["base", "head"]) {
    const file = join(copy, side, ".syncplan.yaml");
    const others = existsSync(file) ? readFileSync(file, "utf8").replace(/^argocdVersion:.*\n/m, "") : "";
    writeFileSync(file, `${others}argocdVersion: "${argocd}"\n`);
  }
  return copy;
}

/** Builds the scenario's repository, and hands `use` the request that plans its change. */
export async function withScenario(scenario, use, argocd = undefined) {
  const scratch = mkdtempSync(join(tmpdir(), "syncplan-scenario-"));
  try {
    const repo = join(scratch, basename(scenario));
    const commits = buildRepository(argocd ? copyForVersion(scenario, join(scratch, "copy"), argocd) : scenario, repo);
    const { PATH, HOME, XDG_CACHE_HOME, SYNCPLAN_TOOLS_DIR } = process.env;
    const own = { SYNCPLAN_PLUGINS: join(import.meta.dirname, "plugins"), SYNCPLAN_CACHE_DIR: join(scratch, "cache") };
    const runtime = readRuntimeSettings({
      PATH,
      HOME,
      XDG_CACHE_HOME,
      SYNCPLAN_TOOLS_DIR,
      SYNCPLAN_OFFLINE: "true",
      ...own,
    });
    return await use({ repo, base: "main", head: "change", runtime }, commits);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
