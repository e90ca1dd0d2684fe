// Small repositories, each with a change and what its review must and must not say. A group is a folder of cases.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import { formats, renderReport } from "../../src/report/index.ts";
import { SECRET_VALUE } from "../lab/compare.ts";
import { readJson, withScenario } from "../lab/replay.ts";
import { sharedServer } from "../support/api-server.ts";

const servers = sharedServer();

const foldersIn = (path) =>
  readdirSync(path, { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));

describe.concurrent.for(foldersIn(import.meta.dirname))("%s", (group) => {
  test.for(foldersIn(join(import.meta.dirname, group)))("%s", async (name, { expect }) => {
    const folder = join(import.meta.dirname, group, name);
    const { verdict, risk, says = [], never = [], triggers = {}, secret } = readJson(folder, "case.json");
    const charts = join(folder, "charts");
    const localRepositories = existsSync(charts) ? [{ url: "https://charts.example.com", folder: charts }] : [];
    const schemas = [join(folder, "schemas")].filter(existsSync);
    const result = await withScenario(folder, (request) =>
      plan({ ...request, runtime: { ...request.runtime, offline: true, localRepositories, schemas } }, servers),
    );

    expect.hasAssertions();
    if (verdict) expect(verdict).toContain(result.verdict);
    if (risk) expect(risk).toContain(result.risk.level);
    for (const [application, expected] of Object.entries(triggers))
      expect(expected).toContain(result.applications.find((one) => one.name === application)?.sync.trigger ?? "none");
    // A word counts only outside the diffs, where every changed name appears anyway.
    const prose = (await renderReport(result, "markdown")).replace(/(`{3,})diff\n.*?\n\1/gs, "");
    for (const pattern of says) expect(prose).toMatch(new RegExp(pattern, "i"));
    for (const pattern of never) expect(prose).not.toMatch(new RegExp(pattern, "i"));
    if (secret) for (const format of formats) expect(await renderReport(result, format)).not.toMatch(SECRET_VALUE);
  });
});
