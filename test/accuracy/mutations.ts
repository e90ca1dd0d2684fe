// Mutates the manifests of public charts, has a real Argo CD sync them, and compares syncplan's outcomes with its own.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { loadKubernetesApi } from "../../src/io/kubernetes.ts";
import { parseYamlDocuments } from "../../src/model/kube/yaml.ts";
import { plan } from "../../src/plan/index.ts";
import { recordAll } from "../lab/control.ts";
import { readJson, withScenario } from "../lab/replay.ts";
import { application, source } from "../support/manifests.ts";
import { writeFiles } from "../support/repository.ts";
import { generate } from "./mutations/generate.ts";

const PER_BATCH = 25;
/** The lab's. A plan that had to assume a version would only warn of what depends on it. */
const ARGOCD = "3.4.3";
const command = new Command("npm run accuracy:mutations --")
  .argument("<charts...>", "folders of Helm charts; `helm` must be on the PATH")
  .requiredOption("--out <dir>", "where the batches go; those recorded there already are not recorded again")
  .option("--from <seed>", "the first seed", Number, 1)
  .option("--count <n>", "how many seeds", Number, 200)
  .parse();
const { from, count, out } = command.opts();
const api = await loadKubernetesApi("1.34");

/** The chart's namespaced, built-in objects. Seeds share a cluster, so nothing may have a name outside its namespace. */
function render(chart) {
  const { stdout } = spawnSync("helm", ["template", "app", chart, "--no-hooks"], { encoding: "utf8" });
  const isKept = (manifest) => api.resources.some(({ kind, namespaced }) => namespaced && kind === manifest?.kind);
  return parseYamlDocuments(stdout)
    .filter(isKept)
    .map(({ metadata: { namespace, ...metadata }, ...body }) => ({ ...body, metadata }));
}
const charts = command.args.map(render).filter((manifests) => manifests.length);

const abouts = new Map();
const batches = Array.from({ length: Math.ceil(count / PER_BATCH) }, (_, index) => {
  const first = from + index * PER_BATCH;
  const batch = `m${first}x`;
  const files = { "scenario.json": JSON.stringify({ isBatch: true }) };
  for (let seed = first; seed < Math.min(first + PER_BATCH, from + count); seed++) {
    const name = `${batch}-${seed}`;
    const { about, syncOptions, ...sides } = generate(seed, name, charts, api);
    abouts.set(name, about);
    const spec = application(name, source(name, { repoURL: `https://git.example.com/acme/${batch}.git` }), {
      syncPolicy: { automated: { prune: true }, syncOptions, retry: { limit: 2, backoff: { duration: "2s" } } },
    });
    for (const [side, manifests] of Object.entries(sides)) {
      files[`${side}/apps/${name}.yaml`] = spec;
      files[`${side}/${name}/all.yaml`] = manifests.map((manifest) => JSON.stringify(manifest)).join("\n---\n");
    }
  }
  if (!existsSync(join(out, batch, "observed.json"))) writeFiles(join(out, batch), files);
  return join(out, batch);
});
const isRecorded = (batch) => existsSync(join(batch, "observed.json"));
for (const batch of batches.filter((one) => !isRecorded(one))) await recordAll([batch]);

const totals = { undeployable: 0, compared: 0, agree: 0, unknown: 0, falseErrors: 0, succeeds: 0, fails: 0, hangs: 0 };
for (const batch of batches.filter(isRecorded)) {
  const { base, merge } = readJson(batch, "observed.json");
  const { applications } = await withScenario(batch, (request) => plan(request), ARGOCD);
  for (const [name, seen] of Object.entries(merge.applications)) {
    // The random policies refuse the chart as it is, so there is no deployed state to change.
    if (base.applications[name].outcome !== "succeeds" || base.applications[name].health !== "Healthy") {
      totals.undeployable++;
      continue;
    }
    const { sync, findings } = applications.find((one) => one.name === name);
    // The recording ends long before a Deployment's progress deadline, which turns its wait into a failure.
    const awaitsDeadline =
      sync.outcome === "fails" && seen.message?.startsWith("waiting for healthy state of apps/Deployment/");
    const agrees = sync.outcome === seen.outcome || awaitsDeadline;
    const isFalseError = seen.outcome === "succeeds" && findings.some(({ severity }) => severity === "error");
    totals.compared++;
    totals[seen.outcome]++;
    totals.agree += Number(agrees);
    totals.unknown += Number(sync.outcome === "unknown");
    totals.falseErrors += Number(isFalseError);
    if (!agrees || isFalseError)
      console.log(
        `${name}: ${abouts.get(name)}\n  the plan says ${sync.outcome}; it ${seen.outcome}: ${seen.message ?? seen.conditions}`,
      );
  }
}
console.log(totals);
