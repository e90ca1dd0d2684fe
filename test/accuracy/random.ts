// Generates random changes, has a real Argo CD perform them, and compares syncplan's plans with what it did.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { Command } from "commander";
import { plan } from "../../src/plan/index.ts";
import { comparePlan } from "../lab/compare.ts";
import { recordAll } from "../lab/control.ts";
import { readJson, withScenario } from "../lab/replay.ts";
import { generate } from "./random/generate.ts";
import { writeScenario } from "./random/world.ts";

const { from, count, out } = new Command("npm run accuracy:random --")
  .requiredOption("--out <dir>", "where the scenarios go; those recorded there already are not recorded again")
  .option("--from <seed>", "the first seed", Number, 1)
  .option("--count <n>", "how many seeds", Number, 100)
  .parse()
  .opts();

/** Which of `comparePlan`'s sentences count against each aspect. */
const ASPECTS = {
  trigger: /^sync of .*(trigger is|the Application is removed)|there is no Application/,
  outcome: /^sync of .*but the plan says|^verdict/,
  objects: /^sync: \S+ is /,
  order: /^sync of .*the steps are/,
  revert: /^revert/,
  all: /./,
};

const isRecorded = (scenario) => existsSync(join(scenario, "observed.json"));
const scenarios = Array.from({ length: count }, (_, index) => {
  const change = generate(from + index);
  const scenario = join(out, change.base.name);
  if (!isRecorded(scenario)) writeScenario(scenario, change);
  return scenario;
});
const waiting = scenarios.filter((scenario) => !isRecorded(scenario));
if (waiting.length) await recordAll(waiting);

const results = [];
for (const scenario of scenarios.filter(isRecorded)) {
  const [observed, labels] = ["observed.json", "scenario.json"].map((file) => readJson(scenario, file));
  const predicted = await withScenario(scenario, plan);
  const faults = comparePlan(predicted, observed, labels);
  const saysRace = predicted.applications.some(({ findings }) => findings.some(({ rule }) => rule === "sync-race"));
  const isClean = Object.values(observed.merge.applications).every(
    ({ outcome = "succeeds" }) => outcome === "succeeds",
  );
  results.push({ faults, saysRace, isClean });
  if (faults.length)
    console.log(
      [`${basename(scenario)}: ${labels.about}${saysRace ? " (the plan says that it is a race)" : ""}`, ...faults].join(
        "\n  ",
      ),
    );
}

console.log(
  `\nRecorded ${results.length} of ${count}; ${results.filter(({ isClean }) => isClean).length} synced cleanly.`,
);
for (const [aspect, pattern] of Object.entries(ASPECTS)) {
  console.log(
    `${aspect}: ${results.filter(({ faults }) => !faults.some((fault) => pattern.test(fault))).length} agree`,
  );
}
console.log(
  `Disagreements where the plan says that it is a race: ${results.filter(({ faults, saysRace }) => faults.length && saysRace).length}`,
);
