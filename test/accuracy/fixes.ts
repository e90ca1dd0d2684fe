// npm run accuracy:fixes [-- --lab]
// Runs `syncplan fix` on every recorded scenario with an error of a kind that an edit can cure. With --lab, a real
// Argo CD then deploys each fixed case of test/fixes/cases.ts.
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fixAll } from "../../src/plan/fixes/index.ts";
import { planWithCures } from "../../src/plan/index.ts";
import { FIXES } from "../fixes/cases.ts";
import { recordAll } from "../lab/control.ts";
import { readJson, SCENARIOS, scenarioNames, withScenario } from "../lab/replay.ts";
import { oneServer } from "../support/one-server.ts";
import { app } from "../support/planning.ts";
import { writeFiles } from "../support/repository.ts";

const RULES = [
  "hook-deadlock",
  "wave-deadlock",
  "claim-not-bound",
  "autoscaler-target-missing",
  "missing-namespace",
  "missing-crd",
  "annotation-too-large",
];
const isOfKind = ({ rule, resource, message }) =>
  RULES.includes(rule) ||
  (rule === "immutable-field" && resource.kind === "Job") ||
  (rule === "invalid-manifest" && /not a field|must be a string/.test(message));

const scratch = mkdtempSync(join(tmpdir(), "syncplan-fixes-"));
const servers = oneServer();

/** Leaves a copy with the edits in its head, where they clear every error. */
function fix(scenario, isWanted) {
  return withScenario(scenario, async (request) => {
    const first = await planWithCures(request, servers);
    const errors = first.plan.applications
      .flatMap(({ findings }) => findings)
      .filter(({ severity }) => severity === "error");
    if (!isWanted(errors)) return undefined;
    const last = (await fixAll(request, first, servers)).at(-1);
    const isClear = ["pass", "warn"].includes(last?.planned.plan.verdict);
    console.log(
      `${basename(scenario)}: ${isClear ? last.summary : `NOT CLEARED: ${errors.map(({ message }) => message)}`}`,
    );
    if (!isClear) return false;
    const copy = join(scratch, "fixed", basename(scenario));
    cpSync(scenario, copy, { recursive: true });
    for (const [path, text] of last.texts) writeFileSync(join(copy, "head", path), text);
    return true;
  });
}

/** In the lab, a scenario's name is also that of its repository, its Applications and its namespaces. */
function asScenario(name, base, change) {
  const folder = join(scratch, "cases", name);
  for (const [side, files] of Object.entries({ base, head: { ...base, ...change } })) {
    writeFiles(join(folder, side), { ...app("web"), ...files });
    for (const file of readdirSync(join(folder, side, "apps")).map((one) => join(folder, side, "apps", one))) {
      const text = readFileSync(file, "utf8").replace("/gitops.git", `/${name}.git`);
      writeFileSync(file, text.replace(/^( +name(?:space)?): (web|api)$/gm, `$1: ${name}-$2`));
    }
  }
  writeFileSync(join(folder, "scenario.json"), JSON.stringify({ about: name }));
  return folder;
}

const results = [];
for (const name of scenarioNames()) {
  const outcomes = Object.values(readJson(SCENARIOS, name, "observed.json").merge?.applications ?? {}).map(
    ({ outcome }) => outcome,
  );
  if (outcomes.some((outcome) => outcome === "fails" || outcome === "hangs"))
    results.push(await fix(join(SCENARIOS, name), (errors) => errors.length > 0 && errors.some(isOfKind)));
}
const tried = results.filter((result) => result !== undefined);
console.log(`${tried.filter(Boolean).length} of ${tried.length} scenarios cleared`);

if (process.argv.includes("--lab")) {
  rmSync(join(scratch, "fixed"), { recursive: true });
  // The lab has no Gatekeeper.
  const cases = Object.values(FIXES).filter(([rule]) => rule !== "missing-crd");
  for (const [index, [, base, change]] of cases.entries())
    await fix(asScenario(`fix${String(index).padStart(2, "0")}`, base, change), () => true);
  await servers.stop();
  const copies = readdirSync(join(scratch, "fixed")).map((name) => join(scratch, "fixed", name));
  await recordAll(copies);
  const failing = copies.filter((copy) =>
    Object.values(readJson(copy, "observed.json").merge.applications).some(
      ({ outcome }) => outcome && outcome !== "succeeds",
    ),
  );
  console.log(`${copies.length - failing.length} of ${copies.length} fixed changes synced in the lab`, failing);
}
await servers.stop();
rmSync(scratch, { recursive: true });
