import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { survey } from "../../src/load/survey.ts";
import { manifestOf } from "../../src/model/kube/document.ts";
import { planSchema } from "../../src/model/plan.ts";
import { plan } from "../../src/plan.ts";
import { ruleGroups } from "../../src/predict/rules/index.ts";
import { formats, renderReport } from "../../src/report/index.ts";
import { comparePlan, compareRender, SECRET_VALUE } from "../lab/compare.ts";
import { readJson, SCENARIOS, scenarioNames, withScenario } from "../lab/replay.ts";

/** For each rule that predicts a failure or a hang: a recording where it fires, and a near miss where it must not. */
const EVIDENCE = {
  "annotation-too-large": ["oversize-client-side", "oversize-server-side"],
  "autoscaler-target-missing": ["autoscaler-too-early", "autoscaler-in-time"],
  "claim-in-use": ["held-claim", "released-claim"],
  "claim-not-bound": ["class-binds-late", "claim-beside-pod"],
  "database-not-ready": ["hook-new-database", "database-in-time"],
  "deletion-hook-blocked": ["deletion-hook-lost", "deletion-hook-runs"],
  "force-conflict": ["force-server-side", "force-client-side"],
  "hook-deadlock": ["hook-new-secret", "hook-old-secret"],
  "immutable-field": ["job-changed", "job-forced"],
  "invalid-manifest": ["recreate-server-side", "recreate-client-side"],
  "missing-crd": ["crd-from-manual-app", "crd-from-sibling"],
  "missing-namespace": ["namespace-from-manual", "namespace-in-later-wave"],
  "paused-workload": ["paused-before-hook", "paused-in-last-step"],
  "pods-cannot-start": ["stuck-in-last-step", "prune-still-read"],
  "project-denied": ["project-denies-kind", "project-allows-kind"],
  "prune-confirm": ["prune-confirm", "prune-refused"],
  "prune-everything": ["prune-everything", "emptied-on-purpose"],
  "removed-api": ["removed-api", "api-version-bumped"],
  "render-failed": ["template-error", "payments-chart"],
  "revision-missing": ["tag-missing", "pin-released"],
  "shared-resource": ["object-shared", "moved-with-prune-off"],
  "undeclared-reference": ["secret-from-nowhere", "hook-optional-secret"],
  "waits-for-other-application": ["secret-from-manual", "hook-brings-its-own"],
  "wave-deadlock": ["wave-too-late", "wave-in-time"],
};

/** What Argo CD holds here is not in the files at head: an Application that outlives them, or a project that is missing. */
const BEYOND_THE_FILES = ["deletion-unconfirmed", "policy-create-only", "policy-create-update", "project-unknown"];

const raisedBy = ({ findings, applications }) =>
  [...findings, ...applications.flatMap((application) => application.findings)]
    .filter(({ severity }) => severity !== "note")
    .map(({ rule }) => rule);

describe.concurrent("what a real Argo CD did", () => {
  test.for(scenarioNames())("%s", async (name, { expect }) => {
    const scenario = join(SCENARIOS, name);
    const observed = readJson(scenario, "observed.json");
    await withScenario(scenario, async (request, commits) => {
      const result = await plan(request);
      expect(comparePlan(planSchema.parse(result), observed, readJson(scenario, "scenario.json"))).toEqual([]);
      for (const format of formats) expect(await renderReport(result, format)).not.toMatch(SECRET_VALUE);
      for (const [rule, [fires, nearMiss]] of Object.entries(EVIDENCE)) {
        if (name === fires) expect(raisedBy(result)).toContain(rule);
        if (name === nearMiss) expect(raisedBy(result)).not.toContain(rule);
      }

      commits.git("reset", "--quiet", "--hard", commits.head);
      const { applications } = await survey({ ...request, base: undefined, head: "main" });
      const rendered = applications.map(({ name, head }) => ({
        name,
        manifests: head.renders.head.documents?.map(manifestOf),
      }));
      if (!BEYOND_THE_FILES.includes(name))
        expect(compareRender({ applications: rendered }, readJson(scenario, "rendered.json"))).toEqual([]);

      // The revert of a sync that went wrong, as a pull request of its own, must get through.
      if (observed.revert.applications) return;
      expect(["pass", "warn"]).toContain((await plan({ ...request, head: commits.revert })).verdict);
    });
  });
});

test("every rule that predicts a failure or a hang has its recordings", () => {
  const stopping = ruleGroups.filter(({ title }) => /refuses|waits for/.test(title)).flatMap(({ rules }) => rules);
  const lacking = stopping.filter(({ id, severity }) => severity !== "note" && !(id in EVIDENCE));
  expect(stopping.length).toBeGreaterThan(0);
  expect(lacking.map(({ id }) => id)).toEqual([]);
  expect(scenarioNames()).toEqual(expect.arrayContaining(Object.values(EVIDENCE).flat()));
});
