import { join } from "node:path";
import { expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import { comparePlan } from "../lab/compare.ts";
import { readJson, withScenario } from "../lab/replay.ts";

test("one change, recorded twice, went two ways: the plan shows one, and says that it is a race", async () => {
  const agrees = [];
  for (const name of ["leaving-child-a", "leaving-child-c"]) {
    const scenario = join(import.meta.dirname, "races", name);
    const result = await withScenario(scenario, plan);
    expect(result.applications.flatMap(({ findings }) => findings.map(({ rule }) => rule))).toContain("sync-race");
    agrees.push(
      comparePlan(result, readJson(scenario, "observed.json"), readJson(scenario, "scenario.json")).length === 0,
    );
  }
  expect(agrees).toEqual([true, false]);
});
