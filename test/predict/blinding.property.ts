// Green means seen: however syncplan is kept from seeing a change that fails, it must not let that change through.
import { cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseYamlDocuments } from "../../src/model/kube/yaml.ts";
import { plan } from "../../src/plan/index.ts";
import { readJson, SCENARIOS, scenarioNames, withScenario } from "../lab/replay.ts";
import { sharedServer } from "../support/api-server.ts";
import { tempFolder, writeFiles } from "../support/repository.ts";

const SEED = Number(process.env.BLINDING_SEED ?? 1);
const RUNS = Number(process.env.BLINDING_RUNS ?? 1);
const SIDES = ["base", "head"];

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter((path) => statSync(join(folder, path)).isFile());
const sourcesOf = (spec) => spec.sources ?? [spec.source];
const specOf = (manifest) => (manifest.kind === "ApplicationSet" ? manifest.spec.template.spec : manifest.spec);

/** Rewrites the Applications and sets that are applied by hand, on both sides. */
function editRoots(scenario, edit) {
  for (const apps of SIDES.map((side) => join(scenario, side, "apps")).filter((folder) => existsSync(folder))) {
    for (const file of filesIn(apps)) {
      const documents = parseYamlDocuments(readFileSync(join(apps, file), "utf8")).filter(Boolean);
      const edited = documents.map((one) =>
        one.kind.startsWith("Application") ? (edit(one, dirname(apps)) ?? one) : one,
      );
      writeFiles(apps, { [file]: edited });
    }
  }
}

/** Adds files to the folder of each source, by the kind of source that it is. */
function addToSources(scenario, filesFor) {
  editRoots(scenario, (manifest, side) => {
    const folders = sourcesOf(specOf(manifest)).flatMap(({ path }) => (path ? join(side, path) : []));
    for (const folder of folders.filter((one) => existsSync(one))) {
      const read = (name) =>
        existsSync(join(folder, name)) && parseYamlDocuments(readFileSync(join(folder, name), "utf8"))[0];
      writeFiles(folder, filesFor({ chart: read("Chart.yaml"), kustomization: read("kustomization.yaml") }));
    }
  });
}

/** Turns each Application into a set with this generator. A set gets the generator in place of its own. */
function generateWith(scenario, generator, destination = {}) {
  editRoots(scenario, ({ apiVersion, kind, metadata, spec }) => {
    const template = kind === "ApplicationSet" ? spec.template : { metadata, spec };
    Object.assign(template.spec.destination, destination);
    const generators =
      kind === "ApplicationSet" ? [{ matrix: { generators: [generator, spec.generators[0]] } }] : [generator];
    const own = kind === "ApplicationSet" ? spec : {};
    return {
      apiVersion,
      kind: "ApplicationSet",
      metadata: { name: metadata.name, namespace: metadata.namespace ?? "argocd" },
      spec: { ...own, generators, template },
    };
  });
}

const REMOTE = { name: "engine", version: "1.0.0" };
const TENANTS = { clusters: { selector: { matchLabels: { role: "tenant" } } } };
const HUB = {
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name: "hub", labels: { "argocd.argoproj.io/secret-type": "cluster" } },
  stringData: { name: "hub", server: "https://hub.example.com" },
};

const BLINDINGS = {
  "a render that fails on both sides": (scenario) =>
    addToSources(scenario, ({ chart, kustomization }) => {
      if (kustomization) return { "kustomization.yaml": { ...kustomization, components: ["gone"] } };
      return chart
        ? { "templates/guard.yaml": '{{ fail "No" }}' }
        : { "broken.yaml": "apiVersion: v1\nkind: A\nmetadata: {" };
    }),
  "a chart out of reach": (scenario) =>
    editRoots(scenario, (manifest) => {
      const spec = specOf(manifest);
      const chart = { repoURL: "https://charts.example.com", chart: REMOTE.name, targetRevision: REMOTE.version };
      Object.assign(spec, { sources: [...sourcesOf(spec), chart], source: undefined });
    }),
  "an unknown plugin": (scenario) =>
    editRoots(scenario, (manifest) => {
      for (const source of sourcesOf(specOf(manifest)).filter(({ path }) => path)) {
        const options = JSON.stringify([source.helm, source.kustomize, source.directory, source.plugin]);
        const plugin = { name: "in-house", env: [{ name: "OPTIONS", value: options }] };
        Object.assign(source, { plugin, helm: undefined, kustomize: undefined, directory: undefined });
      }
    }),
  "an unknown generator": (scenario) => generateWith(scenario, { plugin: { configMapRef: { name: "in-house" } } }),
  "hidden clusters": (scenario) => generateWith(scenario, TENANTS, { server: "{{server}}", name: undefined }),
  "hidden clusters beside a known one": (scenario) => {
    generateWith(scenario, TENANTS, { server: "{{server}}", name: undefined });
    for (const side of SIDES) writeFiles(join(scenario, side), { "hub.yaml": HUB });
  },
  "a stray copy of the old files": (scenario) =>
    cpSync(join(scenario, "base"), join(scenario, "head/archive"), { recursive: true }),
  "a stray copy on both sides": (scenario) => {
    const copy = tempFolder();
    cpSync(join(scenario, "base"), copy, { recursive: true });
    for (const side of SIDES) cpSync(copy, join(scenario, side, "docs/examples"), { recursive: true });
  },
};

const servers = sharedServer();

const verdictOf = (scenario) =>
  withScenario(scenario, async (request) => {
    const { verdict } = await plan({ ...request, runtime: { ...request.runtime, offline: true } }, servers);
    return verdict;
  });

/** Its recorded sync went wrong or deleted something, so its plan may well fail. */
function wentWrong(name) {
  const { merge } = readJson(SCENARIOS, name, "observed.json");
  return (
    merge.cluster?.deleted || Object.values(merge.applications ?? {}).some(({ outcome }) => outcome !== "succeeds")
  );
}

test.for(scenarioNames().filter(wentWrong))("%s does not pass when it is blinded", async (name, { skip }) => {
  const original = join(SCENARIOS, name);
  if ((await verdictOf(original)) !== "fail") skip("its plan has no error to hide");
  const property = fc.asyncProperty(fc.constantFrom(...Object.keys(BLINDINGS)), async (way) => {
    const scenario = join(tempFolder(), basename(original));
    cpSync(original, scenario, { recursive: true });
    BLINDINGS[way](scenario);
    expect(["fail", "incomplete"]).toContain(await verdictOf(scenario));
  });
  const seed = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), SEED);
  await fc.assert(property, { seed, numRuns: RUNS, endOnFailure: true, unbiased: true });
});
