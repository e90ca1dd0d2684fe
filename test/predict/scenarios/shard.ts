// Each shard is a test file with an API server of its own, so that the shards run side by side.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "vitest";
import { survey } from "../../../src/load/survey.ts";
import { manifestOf } from "../../../src/model/kube/document.ts";
import { planSchema } from "../../../src/model/plan.ts";
import { plan } from "../../../src/plan/index.ts";
import { formats, renderReport } from "../../../src/report/index.ts";
import { comparePlan, compareRender, SECRET_VALUE } from "../../lab/compare.ts";
import { readJson, SCENARIOS, scenarioNames, withScenario } from "../../lab/replay.ts";
import { compareRules } from "../../rules/fires.ts";
import { sharedServer } from "../../support/api-server.ts";

/** What Argo CD holds here is not in the files at head: an Application that outlives them, or a project that is missing or forbids it. */
const BEYOND_THE_FILES = [
  "deletion-unconfirmed",
  "policy-create-only",
  "policy-create-update",
  "project-unknown",
  "home-forbidden",
  "set-ignores-path",
];

const SHARDS = 4;

export function testShard(shard) {
  const names = scenarioNames().filter((_, index) => index % SHARDS === shard - 1);
  const servers = sharedServer();

  describe.concurrent("what a real Argo CD did", () => {
    test.for(names)("%s", async (name, { expect }) => {
      const scenario = join(SCENARIOS, name);
      const observed = readJson(scenario, "observed.json");
      await withScenario(scenario, async (request, commits) => {
        const result = await plan({ ...request, reuseFrom: 1 }, servers);
        expect(comparePlan(planSchema.parse(result), observed, readJson(scenario, "scenario.json"))).toEqual([]);
        for (const format of formats) expect(await renderReport(result, format)).not.toMatch(SECRET_VALUE);
        expect(compareRules(name, result)).toEqual([]);

        commits.git("reset", "--quiet", "--hard", commits.head);
        const { applications } = await survey({ ...request, base: undefined, head: "main" });
        const rendered = applications.map(({ name, head }) => ({
          name,
          manifests: head.renders.head.documents?.map(manifestOf),
        }));
        if (!BEYOND_THE_FILES.includes(name))
          expect(compareRender({ applications: rendered }, readJson(scenario, "rendered.json"))).toEqual([]);

        // Only where some Application is left out can the choice of neighbours be wrong.
        if (applications.length > result.applications.length) {
          commits.git("reset", "--quiet", "--hard", commits.base);
          expect(await plan({ ...request, exhaustive: true }, servers)).toEqual(result);
          commits.git("reset", "--quiet", "--hard", commits.head);
        }

        // The revert of a sync that went wrong, as a pull request of its own, must get through.
        if (observed.revert.applications) return;
        expect(["pass", "warn"]).toContain((await plan({ ...request, head: commits.revert }, servers)).verdict);
      });
    });
  });

  const olderRecordings = names.flatMap((name) =>
    readdirSync(join(SCENARIOS, name)).flatMap((file) => {
      const argocd = /^observed-(.+)\.json$/.exec(file)?.[1];
      return argocd ? { name, argocd, file } : [];
    }),
  );

  describe.concurrent("where an older Argo CD did otherwise", () => {
    test.for(olderRecordings)("$name on $argocd", async ({ name, argocd, file }, { expect }) => {
      const scenario = join(SCENARIOS, name);
      const result = await withScenario(scenario, (request) => plan(request, servers), argocd);
      const { likely } = readJson(scenario, "scenario.json");
      expect(comparePlan(result, readJson(scenario, file), { likely })).toEqual([]);
    });
  });
}
