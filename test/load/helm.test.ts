import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { dataOf, helm, loadChange, manifests, named, renderOf, selected } from "../support/loading.ts";
import { application, chart, configMap, source, template } from "../support/manifests.ts";
import { type Files, Repository, tempFolder } from "../support/repository.ts";

const app = (options: object = {}, path = "web") => ({
  "app.yaml": application("web", source(path, { helm: options })),
});
const printing = (data: Record<string, string>) => ({ ...chart("web"), "web/templates/config.yaml": template(data) });
const data = async (files: Files) => dataOf(await renderOf(files));
const sops = (password: string) => ({
  tag: `ENC[AES256_GCM,data:${password},iv:a,tag:b,type:str]`,
  other: "ENC[AES256_GCM,data:x,type:int]",
  sops: { mac: password },
});

describe("source.helm", () => {
  it("applies files, then inline values, then parameters", async () => {
    const options = {
      valueFiles: ["v/z.yaml", "v/*.yaml", "/shared,1.yaml", "missing.yaml"],
      ignoreMissingValueFiles: true,
      values: "a: text\nd: text",
      valuesObject: { d: "object", e: "object", g: null },
      parameters: [
        { name: "e", value: "first" },
        { name: "e", value: "1,2" },
        { name: "f", value: "$ARGOCD_APP_NAME-$$-$UNSET." },
      ],
      fileParameters: [{ name: "h", path: "h.txt" }],
    };
    const files = {
      "web/v/z.yaml": { a: "z", b: "z" },
      "web/v/m.yaml": { b: "m", c: "m" },
      "shared,1.yaml": { c: "shared" },
      "web/h.txt": "file",
    };
    const values = Object.fromEntries([..."abcdefgh"].map((key) => [key, "default"]));
    expect(await data({ ...chart("web", values), ...files, ...app(options) })).toEqual({
      a: "z",
      b: "m",
      c: "shared",
      d: "object",
      e: "1,2",
      f: "web-$-.",
      g: "<nil>",
      h: "file",
    });
  });

  it("tells Helm the release and the cluster", async () => {
    const files = printing({
      release: 'print .Release.Name "/" .Release.Namespace',
      version: ".Capabilities.KubeVersion.Version",
      apis: 'list (.Capabilities.APIVersions.Has "apps/v1/Deployment") (.Capabilities.APIVersions.Has "x.io/v1")',
      type: "kindOf .Values.tag",
    });
    const config = { ".syncplan.yaml": { kubernetesVersion: "1.31", apiVersions: ["x.io/v1/Thing"] } };
    expect(await data({ ...files, ...config, ...app({ parameters: [{ name: "tag", value: "1" }] }) })).toEqual({
      release: "web/web",
      version: "v1.31.0",
      apis: "[true true]",
      type: "int64",
    });
    const own = {
      releaseName: "r",
      namespace: "n",
      kubeVersion: "v1.29.3-eks",
      apiVersions: ["x.io/v1"],
      parameters: [{ name: "tag", value: "1", forceString: true }],
    };
    expect(await data({ ...files, ...app(own) })).toEqual({
      release: "r/n",
      version: "v1.29.3",
      apis: "[false true]",
      type: "string",
    });
  });

  it("includes CRDs and tests, and checks the schema, unless told not to", async () => {
    const test = { ...configMap("test"), metadata: { name: "test", annotations: { "helm.sh/hook": "test" } } };
    const files = {
      ...chart("web"),
      "web/crds/a.yaml": [configMap("crd-1"), configMap("crd-2")],
      "web/templates/test.yaml": test,
    };
    expect(await renderOf({ ...files, ...app() })).toMatchObject({
      documents: ["crds/a.yaml", "crds/a.yaml", "templates/config.yaml", "templates/test.yaml"].map((path) => ({
        origin: { path: `web/${path}` },
      })),
    });
    const strict = { ...files, "web/values.schema.json": '{"required": ["x"]}' };
    expect(await renderOf({ ...strict, ...app() })).toMatchObject({ status: "failed" });
    expect(
      manifests(await renderOf({ ...strict, ...app({ skipCrds: true, skipTests: true, skipSchemaValidation: true }) })),
    ).toHaveLength(1);
  });

  it("applies .argocd-source files", async () => {
    const overrides = {
      "web/.argocd-source.yaml": { helm: { valuesObject: { a: "all", b: "all" } } },
      "web/.argocd-source-web.yaml": { path: "x", helm: { valuesObject: { b: "web" } } },
    };
    expect(await data({ ...chart("web", { a: "", b: "" }), ...overrides, ...app() })).toEqual({ a: "all", b: "web" });
  });

  it("uses the Helm that the configured Argo CD bundles", async () => {
    const files = { ...printing({ helm: ".Capabilities.HelmVersion.Version | trunc 2" }), ...app() };
    expect([await data(files), await data({ ...files, ".syncplan.yaml": { argocdVersion: "3.5" } })]).toEqual([
      { helm: "v3" },
      { helm: "v4" },
    ]);
  });
});

describe("bad input", () => {
  it.each([
    [
      { "web/templates/b.yaml": "a: 1\nb: {{ .Values.x.y }}" },
      "nil pointer",
      { path: "web/templates/b.yaml", line: 2 },
    ],
    [{ "web/templates/b.yaml": "\n\n{{ if }}" }, "parse error", { path: "web/templates/b.yaml", line: 3 }],
    [{ "web/templates/b.yaml": "a: [" }, "YAML parse error", { path: "web/templates/b.yaml" }],
    [{ "web/values.yaml": "a: 1\nb: c: d" }, "mapping values", { path: "web/values.yaml", line: 2 }],
    [
      { ...app({ valueFiles: ["x.yaml"] }), "web/x.yaml": "a: 1\nb: c: d" },
      "web/x.yaml",
      { path: "web/x.yaml", line: 2 },
    ],
    [app({ valueFiles: ["gone.yaml"] }), "open web/gone.yaml: no such file", undefined],
    [app({ valueFiles: ["*.json"] }), "matched no files", undefined],
    [app({ releaseName: "a" }, "gone"), "app path does not exist", undefined],
  ])("gives the file, the line and Helm's words: %#", async (files, words, location) => {
    const render = await renderOf({
      ...chart("web"),
      "more.yaml": application("zoo", source("web")),
      ...app(),
      ...files,
    });
    expect(render).toMatchObject({
      status: "failed",
      message: expect.stringContaining(words),
      ...(location && { location }),
    });
    expect(JSON.stringify(render)).not.toContain("syncplan-");
  });

  it("keeps a Secret's value out of the message", async () => {
    const secret =
      'apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  a: {{ fail (print "bad " .Values.dsn) }}';
    const render = await renderOf({
      ...chart("web", { dsn: "canary-value" }),
      "web/templates/s.yaml": secret,
      ...app(),
    });
    expect(render).toMatchObject({ message: expect.stringContaining("bad (hidden)") });
  });
});

describe("dependencies", () => {
  const dependencies = [
    { name: "db", version: ">=1.0.0", repository: "file://../db", alias: "store", condition: "store.on", tags: ["a"] },
  ];
  const files = { ...chart("web", { tag: "v1" }, { dependencies }), ...chart("db", { size: 1 }), ...app() };

  it("builds a local one, and follows a change to it", async () => {
    const render = named(await loadChange(files, { "db/values.yaml": { size: 2 } }), "web").head?.renders.head;
    expect(dataOf(render)).toEqual({ tag: "v1", size: "2" });
    expect(render).toMatchObject({ documents: [{ origin: { path: "db/templates/config.yaml", line: 2 } }, {}] });
  });

  it("accepts the lock file that Helm wrote, and fails once it is stale", async () => {
    const folder = tempFolder(files);
    await helm(join(folder, "web"), "dependency", "update");
    rmSync(join(folder, "web/charts"), { recursive: true });
    const repository = new Repository({}, { path: folder });
    expect(manifests(await renderOf(repository))).toHaveLength(2);
    repository.commit(chart("web", {}, { dependencies: [{ ...dependencies[0], version: "1.0.0" }] }));
    expect(await renderOf(repository)).toMatchObject({
      status: "failed",
      message: expect.stringContaining("out of sync"),
    });
  });

  it("shows the parent's own output when a subchart is out of reach", async () => {
    const remote = {
      ...chart(
        "web",
        { tag: "v1" },
        { dependencies: [{ name: "db", version: "^1.0.0", repository: "https://charts.example.com" }] },
      ),
      ...app(),
    };
    const render = await renderOf(remote);
    expect(dataOf(render)).toEqual({ tag: "v1" });
    expect(render).toMatchObject({ reason: expect.stringContaining("`db` is left out") });
    expect(await renderOf({ ...remote, "web/templates/b.yaml": '{{ include "db.name" . }}' })).toMatchObject({
      status: "unchecked",
    });
  });
});

describe("output that varies", () => {
  it("finds random values, the clock and random names", async () => {
    const files = {
      ...printing({ key: "randAlphaNum 16", day: 'now | date "2006-01-02"', same: '"now"' }),
      "web/templates/b.yaml": template({ a: "1" }, "job-{{ randAlpha 8 | lower }}"),
    };
    expect(await renderOf({ ...files, ...app() })).toMatchObject({
      unstable: [
        { ref: { name: "job-xxxxxxxx" }, paths: [["metadata", "name"]] },
        {
          paths: [
            ["data", "key"],
            ["data", "day"],
          ],
        },
      ],
    });
  });
});

describe("values", () => {
  const base = {
    ...chart("web", { tag: "v1", replicas: 1 }),
    "web/prod.yaml": { tag: "v1" },
    ...app({ valueFiles: ["prod.yaml"] }),
  };
  const problems = async (change: Files) => (await loadChange(base, change)).problems;

  it("warns of a misspelt key, also beside an edit that works", async () => {
    const expected = [
      { rule: "unused-value", fix: "Did you mean `replicas`?", location: { path: "web/prod.yaml", line: 2 } },
    ];
    expect(await problems({ "web/prod.yaml": { tag: "v1", replcas: 2 } })).toMatchObject(expected);
    expect(await problems({ "web/prod.yaml": { tag: "v2", replcas: 2 } })).toMatchObject(expected);
    expect(await problems(app({ valueFiles: ["prod.yaml"], valuesObject: { tga: "v2" } }))).toMatchObject([
      { fix: "Did you mean `tag`?" },
    ]);
  });

  it("warns of a default that every Application overrides, and of a values file that none reads", async () => {
    expect(await problems({ "web/values.yaml": { tag: "v2", replicas: 1 } })).toMatchObject([
      { message: expect.stringContaining("`tag` in `web/values.yaml`") },
    ]);
    expect(await problems({ "web/values-prd.yaml": { tag: "v2" } })).toMatchObject([{ rule: "unused-value" }]);
  });

  it("is quiet about a comment, a moved value, and an undeclared key that a template reads", async () => {
    expect(await problems({ "web/prod.yaml": "# Ours\ntag: v1\n" })).toEqual([]);
    expect(await problems({ "web/prod.yaml": { tag: "v1", replicas: 1 }, "web/values.yaml": { tag: "v1" } })).toEqual(
      [],
    );
    expect(
      await problems({
        "web/prod.yaml": { extra: 1 },
        "web/templates/b.yaml": template({ a: 'index .Values "extra"' }, "b"),
      }),
    ).toEqual([]);
  });

  it("selects by values file, unless the chart reads its own files", async () => {
    const two = {
      ...base,
      "web/stage.yaml": "",
      "stage.yaml": application("stage", source("web", { helm: { valueFiles: ["stage.yaml"] } })),
    };
    const change = { "web/stage.yaml": { tag: "v2" } };
    expect(selected(await loadChange(two, change))).toEqual(["stage"]);
    expect(
      selected(
        await loadChange({ ...two, "web/templates/b.yaml": template({ a: '.Files.Get "stage.yaml"' }, "b") }, change),
      ),
    ).toEqual(["stage", "web"]);
  });

  it("renders a SOPS file with placeholders, and names the keys that changed", async () => {
    const inputs = await loadChange(
      { ...base, "web/s.yaml": sops("AAA"), ...app({ valueFiles: ["secrets+age-import:///key.txt?s.yaml"] }) },
      { "web/s.yaml": sops("BBB") },
    );
    const { base: before, head } = named(inputs, "web");
    expect(head?.renders.head).toMatchObject({ placeholders: true });
    expect(dataOf(head?.renders.head).tag).toMatch(/^encrypted\w{7}$/);
    expect(dataOf(head?.renders.head).tag).not.toBe(dataOf(before?.renders.base).tag);
    expect(inputs.problems).toMatchObject([
      { kind: "encrypted-change", message: expect.stringContaining("`web/s.yaml`, `tag` changed") },
    ]);
  });
});
