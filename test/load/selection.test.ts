import { readdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { Sandbox } from "../../src/io/process/sandbox.ts";
import type { Inputs } from "../../src/model/inputs/inputs.ts";
import { loadBranch, loadChange, manifests, named, selected, surveyOf } from "../support/loading.ts";
import { application, applicationSet, chart, configMap, deployment, source, template } from "../support/manifests.ts";
import { type Files, Link, REPO_URL, Repository, tempFolder } from "../support/repository.ts";

const component = (value: string) => ({
  apiVersion: "kustomize.config.k8s.io/v1alpha1",
  kind: "Component",
  commonAnnotations: { value },
});

/** Each path with the content that it has for a given word. Every way of reading a file is here. */
const EDITS: Record<string, (word: string) => Files[string]> = {
  "web/values.yaml": (word) => ({ tag: "v1", word }),
  "web/values-a.yaml": (tag) => ({ tag }),
  "web/templates/_h.tpl": (word) => `{{ define "h" }}${word}{{ end }}`,
  "web/.argocd-source-a.yaml": (word) => ({ helm: { parameters: [{ name: "word", value: word }] } }),
  "web/.helmignore": (word) => (word === "x" ? "templates/config.yaml" : ""),
  "globbed/1.yaml": (tag) => ({ tag }),
  "lent.yaml": (word) => ({ word }),
  "db/files/a.txt": (word) => word,
  "linked/a.yaml": (word) => configMap("linked", { word }),
  "plain/sub/a.yaml": (word) => configMap("sub", { word }),
  "plain/kustomization.yaml": (word) => ({ resources: ["a.yaml"], namePrefix: word }),
  "base/a.yaml": (word) => configMap("base", { word }),
  "base/a.env": (word) => `word=${word}`,
  "extra/kustomization.yaml": component,
  "lib/a.libsonnet": (word) => `"${word}"`,
  "jsonnet/a.libsonnet": (word) => `"near ${word}"`,
  "envs/one.yaml": (word) => ({ folder: word === "x" ? "plain" : "overlay" }),
  "README.md": (word) => word,
};
const ABSENT_AT_FIRST = /argocd-source|helmignore|plain\/kustomization|jsonnet\/a.lib|globbed/;

const files: Files = {
  ...chart("web", {}, { dependencies: [{ name: "db", version: "1.0.0", repository: "file://../db" }] }),
  ...chart("db"),
  "web/templates/config.yaml": template({ tag: ".Values.tag", word: ".Values.word", h: 'include "h" .' }),
  "db/templates/config.yaml": template({ file: '.Files.Get "files/a.txt"' }),
  "plain/a.yaml": new Link("../linked/a.yaml"),
  "base/kustomization.yaml": { resources: ["a.yaml"], configMapGenerator: [{ name: "env", envs: ["a.env"] }] },
  "overlay/kustomization.yaml": { resources: ["../base"] },
  "jsonnet/main.jsonnet":
    '{apiVersion: "v1", kind: "ConfigMap", metadata: {name: "j"}, data: {word: import "a.libsonnet"}}',
  "apps.yaml": [
    application("a", source("web", { helm: { valueFiles: ["values-a.yaml"] } })),
    application("b", [
      source("web", { helm: { valueFiles: ["/globbed/*.yaml", "$v/lent.yaml"], ignoreMissingValueFiles: true } }),
      source("", { ref: "v" }),
    ]),
    application("plain", source("plain")),
    application("deep", source("plain", { directory: { recurse: true, exclude: "kustomization.yaml" } })),
    application("overlay", source("overlay", { kustomize: { components: ["../extra"] } })),
    application("jsonnet", source("jsonnet", { directory: { jsonnet: { libs: ["lib"] } } })),
    applicationSet(
      [{ git: { repoURL: REPO_URL, revision: "main", files: [{ path: "envs/*.yaml" }] } }],
      "set",
      "{{ .folder }}",
      { goTemplate: true },
    ),
  ],
  ...Object.fromEntries(
    Object.entries(EDITS).flatMap(([path, content]) => (ABSENT_AT_FIRST.test(path) ? [] : [[path, content("first")]])),
  ),
};

const changes = fc
  .dictionary(fc.constantFrom(...Object.keys(EDITS)), fc.constantFrom("x", "z", null), { minKeys: 1, maxKeys: 2 })
  .map(
    (words): Files =>
      Object.fromEntries(Object.entries(words).map(([path, word]) => [path, word && (EDITS[path]?.(word) ?? null)])),
  );
const comparable = (inputs: Inputs) => JSON.parse(JSON.stringify({ ...inputs, now: "" }));

afterEach(() => vi.restoreAllMocks());

describe("selection", () => {
  it("gives what rendering everything gives", async () => {
    const repository = new Repository(files);
    const env = { SYNCPLAN_CACHE_DIR: tempFolder() };
    const before = await surveyOf(repository, { env });
    for (const { head } of before.applications) expect(manifests(head?.renders.head)).not.toEqual([]);
    const output = (render?: object) => ({ ...render, sources: undefined });
    const agrees = async (change: Files) => {
      repository.branch("change", change);
      const [after, inputs] = [
        await surveyOf(repository, { env, head: "change" }),
        await loadBranch(repository, { env }),
      ];
      for (const { name, head } of after.applications) {
        const input = named(inputs, name);
        const planned = input.selection === "affected" ? input.head : named(before, name).head;
        expect(output(planned?.renders.head), name).toEqual(output(head?.renders.head));
      }
    };
    const examples = Object.entries(EDITS).map(([path, content]): [Files] => [{ [path]: content("x") }]);
    await fc.assert(fc.asyncProperty(changes, agrees), {
      seed: 3,
      numRuns: examples.length + 8,
      examples,
      endOnFailure: true,
    });
  });

  it("selects a source that writes the commit into its output on every change", async () => {
    const stamped = application(
      "web",
      source("web", { helm: { parameters: [{ name: "tag", value: "$ARGOCD_APP_REVISION" }] } }),
    );
    expect(selected(await loadChange({ ...chart("web"), "app.yaml": stamped }, { "README.md": "Hello" }))).toEqual([
      "web",
    ]);
  });
});

describe("neighbours", () => {
  const into = (namespace: string) => ({ destination: { name: "in-cluster", namespace } });
  const base = {
    "apps.yaml": [
      application("web", source("web")),
      application("near", source("near"), into("web")),
      application("far", source("far")),
      application("naming", source("naming")),
    ],
    "web/a.yaml": deployment("web"),
    "web/ns.yaml": { apiVersion: "v1", kind: "Namespace", metadata: { name: "old" } },
    "near/a.yaml": configMap("near"),
    "far/a.yaml": { ...configMap("far"), metadata: { name: "far", namespace: "old" } },
    "naming/a.yaml": { ...configMap("a"), metadata: { name: "a", namespace: "web" } },
  };

  it.each<[string, Files, string[]]>([
    ["a new image", { "web/a.yaml": deployment("web", { image: "web:2" }) }, []],
    ["a new object", { "web/b.yaml": configMap("b") }, ["naming", "near"]],
    [
      "a new reference",
      { "web/a.yaml": deployment("web", { envFrom: [{ secretRef: { name: "db" } }] }) },
      ["naming", "near"],
    ],
    ["a removed Namespace", { "web/ns.yaml": null }, ["far"]],
  ])("are rendered as needed for %s", async (_, change, names) => {
    const inputs = await loadChange(base, change);
    expect(
      inputs.applications.filter(({ name, head }) => name !== "web" && head?.renders.head).map(({ name }) => name),
    ).toEqual(names);
    expect(selected(inputs, "neighbour")).toEqual(names);
  });
});

describe("the cache", () => {
  it("never changes the result", async () => {
    const repository = new Repository(files);
    const env = { SYNCPLAN_CACHE_DIR: tempFolder() };
    const agrees = async (change: Files) => {
      repository.branch("change", change);
      await loadBranch(repository, { env });
      expect(comparable(await loadBranch(repository, { env }))).toEqual(comparable(await loadBranch(repository)));
    };
    await fc.assert(fc.asyncProperty(changes, agrees), { seed: 8, numRuns: 8, endOnFailure: true });
  });

  it("starts no renderer for a second run, or for a change to a README", async () => {
    const repository = new Repository(files);
    const env = { SYNCPLAN_CACHE_DIR: tempFolder() };
    repository.branch("change", { "web/values-a.yaml": { tag: "x", tga: 1 }, "base/a.yaml": "broken: [" });
    const runs = vi.spyOn(Sandbox.prototype, "run");
    await loadBranch(repository, { env });
    expect(runs).toHaveBeenCalled();
    runs.mockClear();
    await loadBranch(repository, { env });
    repository.branch("change", { "README.md": "Hello" });
    await loadBranch(repository, { env });
    expect(runs).not.toHaveBeenCalled();
  });

  it("takes a damaged or half-written entry for a miss, and works without its folder", async () => {
    const repository = new Repository({ ...files, "base/big.yaml": configMap("big", { a: "x".repeat(50_000) }) });
    repository.branch("change", {
      "base/kustomization.yaml": { resources: ["big.yaml"] },
      "web/values-a.yaml": { tag: "x" },
    });
    const env = { SYNCPLAN_CACHE_DIR: tempFolder() };
    const first = comparable(await loadBranch(repository, { env }));
    const entries = readdirSync(join(env.SYNCPLAN_CACHE_DIR, "entries")).map((name) =>
      join(env.SYNCPLAN_CACHE_DIR, "entries", name),
    );
    for (const damage of [
      (file: string) => truncateSync(file, 40),
      (file: string) => writeFileSync(file, readFileSync(file, "latin1").replaceAll("x", "y"), "latin1"),
    ]) {
      entries.forEach(damage);
      expect(comparable(await loadBranch(repository, { env }))).toEqual(first);
    }
    expect(
      comparable(await loadBranch(repository, { env: { SYNCPLAN_CACHE_DIR: join(repository.path, "README.md") } })),
    ).toEqual(first);
  });
});
