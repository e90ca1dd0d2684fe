// Usage: npm run accuracy:versions -- --argocd 2.12.3 --out DIR [--keep] [NAME...]
// Records scenarios from another Argo CD, and says where syncplan disagrees. A scenario that is in DIR is not recorded again.
import { copyFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual, parseArgs } from "node:util";
import { plan } from "../../src/plan/index.ts";
import { comparePlan } from "../lab/compare.ts";
import { recordAll } from "../lab/control.ts";
import { copyForVersion, readJson, SCENARIOS, scenarioNames, withScenario } from "../lab/replay.ts";
import { oneServer } from "../support/one-server.ts";

const { values, positionals } = parseArgs({
  options: { argocd: { type: "string" }, out: { type: "string" }, keep: { type: "boolean" } },
  allowPositionals: true,
});
const { argocd, out, keep } = values;
const names = positionals.length ? positionals : scenarioNames();

const fresh = names.filter((name) => !existsSync(join(out, name)));
const copies = fresh.map((name) => copyForVersion(join(SCENARIOS, name), out, argocd));
for (const copy of copies) rmSync(join(copy, "observed.json"));
process.env.LAB_ARGOCD = argocd;
if (copies.length) await recordAll(copies);

/** What happened, without Argo CD's wording, which changes with every release. */
const essenceOf = ({ merge, revert }) =>
  [merge, revert].map(({ applications = {}, cluster, waitsForTermination }) => [
    Object.values(applications).map(({ trigger, outcome, steps }) => [
      trigger,
      outcome,
      outcome === "succeeds" && steps?.toSorted(),
    ]),
    cluster,
    waitsForTermination,
  ]);

const servers = oneServer();
const counts = { recorded: 0, differ: 0, agree: 0 };
for (const name of names) {
  const recording = join(out, name, "observed.json");
  if (!existsSync(recording)) continue;
  const observed = readJson(recording);
  const differs = !isDeepStrictEqual(essenceOf(observed), essenceOf(readJson(SCENARIOS, name, "observed.json")));
  // A scenario's verdict and blame were labelled for its usual version.
  const { likely } = readJson(SCENARIOS, name, "scenario.json");
  const faults = comparePlan(await withScenario(join(out, name), (request) => plan(request, servers)), observed, {
    likely,
  });
  if (differs) console.log(`${name}: differs from the usual recording`);
  for (const fault of faults) console.log(`${name}: ${fault}`);
  if (differs && keep) copyFileSync(recording, join(SCENARIOS, name, `observed-${argocd}.json`));
  counts.recorded += 1;
  counts.differ += Number(differs);
  counts.agree += Number(!faults.length);
}
console.log(
  `Argo CD ${argocd}: ${counts.recorded} recorded, ${counts.differ} differ, ${counts.agree} agree with the plan`,
);
await servers.stop();
