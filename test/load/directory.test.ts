import { describe, expect, it } from "vitest";
import { dataOf, loadChange, manifests, named, renderOf, selected, surveyOf } from "../support/loading.ts";
import { application, chart, configMap, source } from "../support/manifests.ts";
import { type Files, Link, yaml } from "../support/repository.ts";

const app = (directory: object = {}) => ({ "app.yaml": application("web", source("web", { directory })) });
const names = async (files: Files) =>
  manifests(await renderOf(files)).map(({ metadata }) => (metadata as { name: string }).name);

describe("a directory", () => {
  const files = {
    "web/a.yml": configMap("a"),
    "web/a/b.yaml": configMap("b"),
    "web/a/c/c.json": JSON.stringify(configMap("c")),
    "web/d.txt": configMap("d"),
  };

  it("recurses, includes and excludes, with a * that crosses folders", async () => {
    expect(await names({ ...files, ...app() })).toEqual(["a"]);
    expect(await names({ ...files, ...app({ recurse: true }) })).toEqual(["b", "c", "a"]);
    expect(await names({ ...files, ...app({ recurse: true, include: "{*.json,*.yaml}", exclude: "a/b*" }) })).toEqual([
      "c",
    ]);
  });

  it("flattens lists, and passes over what is no manifest", async () => {
    const mixed = {
      "web/list.yaml": [
        { apiVersion: "v1", kind: "List", items: [configMap("a"), configMap("a")] },
        { apiVersion: "v1", kind: "List", items: null },
      ],
      "web/skipped.yaml": `# +argocd:skip-file-rendering\n${yaml(configMap("b"))}`,
      "web/values.yaml": "a: {{ b",
    };
    expect(await names({ ...mixed, ...app() })).toEqual(["a", "a"]);
  });

  it.each([
    ["package.json", '{"name": "tools"}'],
    ["empty.json", "{}"],
    ["list.yaml", yaml({ apiVersion: "v1", kind: "List", items: ["a"] })],
    ["typed-list.yaml", yaml({ apiVersion: "v1", kind: "ConfigMapList", items: [{ metadata: { name: "a" } }] })],
    ["version.yaml", yaml({ ...configMap("a"), apiVersion: "apps/v1/beta" })],
  ])("fails on %s, unless that is excluded", async (name, content) => {
    const stray = { ...files, [`web/${name}`]: content };
    expect(await renderOf({ ...stray, ...app() })).toMatchObject({
      status: "failed",
      location: { path: `web/${name}` },
    });
    expect(await names({ ...stray, ...app({ exclude: name }) })).toEqual(["a"]);
  });

  it.each(["/usr/bin/python3", "../../outside"])(
    "fails once a link to %s comes anywhere in the repository",
    async (target) => {
      const link = { "tools/python": new Link(target) };
      const base = { ...files, ...app() };
      const { head } = named(await loadChange(base, link), "web");
      expect(head?.renders.head).toMatchObject({ status: "failed", location: { path: "tools/python" } });
      const allowed = { "params.yaml": configMap("argocd-cmd-params-cm", { "reposerver.allow.oob.symlinks": "true" }) };
      expect(selected(await loadChange({ ...base, ...allowed }, link))).toEqual([]);
      expect(selected(await loadChange({ ...base, ...link }, { "tools/other": new Link(target) }))).toEqual([]);
    },
  );

  it("fails on a later bad document, with its line", async () => {
    const render = await renderOf({ "web/a.yaml": `${yaml(configMap("a"))}---\n# Next\nb: c: d\n`, ...app() });
    expect(render).toMatchObject({ status: "failed", location: { path: "web/a.yaml", line: 8 } });
  });

  it("follows a link, and a change behind it", async () => {
    const inputs = await loadChange(
      { "web/a.yaml": new Link("../shared/a.yaml"), shared: new Link("v1"), "v1/a.yaml": configMap("a"), ...app() },
      { "v1/a.yaml": configMap("a", { a: "2" }) },
    );
    expect(dataOf(named(inputs, "web").head?.renders.head)).toEqual({ a: "2" });
  });

  it("lets input that trips syncplan up hide no other Application", async () => {
    const other = application("zoo", source("web"));
    const { applications } = await surveyOf({ ...files, ...app({ include: "*".repeat(70_000) }), "zoo.yaml": other });
    expect(applications.map(({ head }) => head?.renders.head?.status)).toEqual(["unchecked", "rendered"]);
  });

  it("does not take a Helmfile for an empty directory", async () => {
    expect(await renderOf({ "web/helmfile.yaml": { releases: [] }, ...app() })).toMatchObject({ status: "unchecked" });
  });

  it("joins several sources, one of which only lends its values", async () => {
    const sources = [
      source("chart", { helm: { valueFiles: ["$v/envs/prod.yaml"] } }),
      source("web"),
      source("", { ref: "v" }),
    ];
    const base = {
      ...chart("chart"),
      "web/a.yaml": configMap("a", { a: "1" }),
      "envs/prod.yaml": "",
      "app.yaml": application("web", sources),
    };
    expect(
      dataOf(named(await loadChange(base, { "envs/prod.yaml": { tag: "v2" } }), "web").head?.renders.head),
    ).toEqual({ tag: "v2", a: "1" });
    expect(selected(await loadChange(base, { "envs/stage.yaml": { tag: "v2" } }))).toEqual([]);
  });
});

describe("Jsonnet", () => {
  const jsonnet = {
    libs: ["lib"],
    extVars: [{ name: "app", value: "$ARGOCD_APP_NAME" }],
    tlas: [{ name: "n", value: "1 + 1", code: true }],
  };
  const files = {
    "web/main.jsonnet":
      "// import 'comment'\nlocal make = import 'make.libsonnet';\nfunction(n) [make({ n: '%d' % n, app: std.extVar('app') })]",
    "lib/make.libsonnet":
      "function(data) { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: data { text: importstr /* why */ \"../a.txt\" } }",
    "a.txt": "one",
    ...app({ jsonnet }),
  };

  it("takes variables and libraries, and follows imports", async () => {
    expect(dataOf(named(await loadChange(files, { "a.txt": "two" }), "web").head?.renders.head)).toEqual({
      n: "2",
      app: "web",
      text: "two",
    });
  });

  it("locates an error", async () => {
    expect(await renderOf({ ...files, "lib/make.libsonnet": "\nerror 'no'" })).toMatchObject({
      status: "failed",
      location: { path: "lib/make.libsonnet", line: 2 },
    });
  });
});

describe("files as people save them", () => {
  const clean = {
    "apps/all.yaml": yaml([
      application("chart", source("chart", { helm: { valueFiles: ["prod é.yml"] } })),
      application("web", source("my wéb")),
    ]),
    "chart/prod é.yml": "tag: é\n",
    "my wéb/a.yml": yaml([configMap("a", { text: "é\nb\n" }), configMap("b")]),
    ".syncplan.yaml": 'kubernetesVersion: "1.30"\n',
  };
  const summary = async (save: (text: string) => string | Buffer) => {
    const saved = Object.fromEntries(Object.entries(clean).map(([path, text]) => [path, save(text)]));
    const { applications } = await surveyOf({ ...chart("chart"), ...saved });
    return applications.map(({ name, head }) => [name, head?.cluster, manifests(head?.renders.head)]);
  };

  it.each<[string, (text: string) => string | Buffer]>([
    ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
    ["a byte order mark", (text) => `\ufeff${text}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text.trimEnd()}`, "utf16le")],
    ["big-endian UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["no final newline", (text) => text.trimEnd()],
    ["empty documents", (text) => `# Ours\n---\n${text}---\n# Nothing\n---\n`],
  ])("reads %s", async (_, save) => expect(await summary(save)).toEqual(await summary((text) => text)));
});
