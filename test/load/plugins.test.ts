import { describe, expect, it } from "vitest";
import { dataOf, loadChange, manifests, named, renderOf, selected } from "../support/loading.ts";
import { application, chart, configMap, plugin, source } from "../support/manifests.ts";
import { type Files, tempFolder } from "../support/repository.ts";

const app = (block?: object) => ({
  "app.yaml": application("web", source("web", { plugin: block })),
  "web/marker": "",
});
const having = (plugins: Files) => ({ env: { SYNCPLAN_PLUGINS: tempFolder(plugins) } });
const printing = (text: string) =>
  `printf 'apiVersion: v1\\nkind: ConfigMap\\nmetadata: {name: a}\\ndata:\\n  a: |-\\n    %s\\n' "${text}"`;

describe("the operator's plugins", () => {
  it("runs init, then generate, with Argo CD's environment and the managed tools", async () => {
    const script = printing(
      "$(cat made) $ARGOCD_ENV_A $PARAM_MY_S $PARAM_M_K $PARAM_L_1 $KUBE_VERSION $(kustomize version | cut -c1-2)",
    );
    const plugins = plugin("p", script, {
      version: "v1",
      init: { command: ["sh", "-c", "echo noise; echo init > made"] },
    });
    const parameters = [
      { name: "my-s", string: "s" },
      { name: "m", map: { k: "m" } },
      { name: "l", array: ["0", "l"] },
    ];
    const render = await renderOf(
      app({ name: "p-v1", env: [{ name: "A", value: "$ARGOCD_APP_NAME" }], parameters }),
      having(plugins),
    );
    expect(dataOf(render)).toEqual({ a: "init web s m l 1.36.0 v5" });
  });

  it.each([{ fileName: "./mark*" }, { find: { glob: "**/marker" } }, { find: { command: ["ls", "marker"] } }])(
    "discovers by %j",
    async (discover) => {
      const options = having(plugin("p", printing("plugin"), { discover }));
      expect(dataOf(await renderOf(app(), options))).toEqual({ a: "plugin" });
      expect(
        dataOf(await renderOf({ ...app(), "web/marker": null, "web/a.yaml": configMap("a", { a: "plain" }) }, options)),
      ).toEqual({ a: "plain" });
    },
  );

  it.each([
    [
      `echo Building the release; ${printing("a")}`,
      { status: "failed", message: expect.stringContaining("stray text on the plugin's stdout") },
    ],
    ["echo bad input >&2; exit 3", { status: "failed", message: "plugin failed, exit status 3: bad input" }],
    [
      "echo Kubernetes cluster unreachable >&2; exit 1",
      { status: "unchecked", reason: expect.stringContaining("must read the cluster") },
    ],
    ["no-such-program", { status: "unchecked", reason: expect.stringContaining("not installed") }],
    ["true", { status: "rendered", documents: [] }],
    [`echo '{"kind":"A"}'; echo '{"kind":"B"}'`, { documents: [{ ref: { kind: "A" } }, { ref: { kind: "B" } }] }],
  ])("understands what comes of %s", async (script, expected) => {
    expect(await renderOf(app({ name: "p" }), having(plugin("p", script)))).toMatchObject(expected);
  });

  it("does not check an unknown plugin, and names a broken definition", async () => {
    expect(await renderOf(app({ name: "p" }))).toMatchObject({
      status: "unchecked",
      reason: expect.stringContaining("plugin `p`"),
    });
    await expect(renderOf(app(), having({ "p/plugin.yaml": { metadata: { name: "p" }, spec: {} } }))).rejects.toThrow(
      /p\/plugin.yaml: spec.generate/,
    );
  });

  it("finds out by rendering whether a plugin reads a file that nothing accounts for", async () => {
    const options = having(plugin("p", printing('$(cat "$(dirname "$PWD")/version")')));
    const base = { ...app({ name: "p" }), version: "1" };
    expect(selected(await loadChange(base, { version: "2" }, options))).toEqual(["web"]);
    expect(selected(await loadChange(base, { other: "2" }, options))).toEqual([]);
  });

  it("never runs a definition from the pull request", async () => {
    const inGit = (script: string) => ({
      "argocd/values.yaml": { configs: { cmp: { plugins: { p: { generate: { command: [script] } } } } } },
    });
    const inputs = await loadChange(
      { ...app({ name: "p" }), ...inGit("old") },
      inGit("new"),
      having(plugin("p", printing("a"))),
    );
    expect(named(inputs, "web")).toMatchObject({
      selection: "affected",
      head: { renders: { head: { status: "unchecked" } } },
    });
    expect(inputs.problems).toMatchObject([
      { kind: "plugin-changed", fix: expect.stringContaining("restart repo-server") },
    ]);
  });
});

describe("the ready plugins", () => {
  const ready = (name: string) => ({ env: { SYNCPLAN_READY_PLUGINS: name } });

  it("runs Helmfile, and follows its files outside its folder", async () => {
    const helmfile =
      "environments:\n  prod: {}\n---\nreleases:\n- {name: web, chart: ../chart, values: ['../envs/{{ .Environment.Name }}.yaml']}\n";
    const base = {
      ...app({ env: [{ name: "HELMFILE_ENVIRONMENT", value: "prod" }] }),
      ...chart("chart"),
      "web/helmfile.yaml.gotmpl": helmfile,
      "envs/prod.yaml": { tag: "v1" },
    };
    const input = named(await loadChange(base, { "envs/prod.yaml": { tag: "v2" } }, ready("helmfile")), "web");
    expect([input.changedPaths, dataOf(input.head?.renders.head)]).toEqual([["envs/prod.yaml"], { tag: "v2" }]);
  });

  it.each([
    ["argocd-vault-plugin", { "web/in/a.yaml": configMap("a", { tag: "<path:kv#a>" }) }],
    ["argocd-vault-plugin-helm", chart("web", { tag: "<path:kv#a>" })],
    [
      "argocd-vault-plugin-kustomize",
      { "web/a.yaml": configMap("a", { tag: "<path:kv#a>" }), "web/kustomization.yaml": { resources: ["a.yaml"] } },
    ],
  ])("leaves the placeholders of %s", async (name, files) => {
    const render = await renderOf({ ...app({ name }), ...files }, ready(name));
    expect(manifests(render)).toMatchObject([{ data: { tag: "<path:kv#a>" } }]);
    expect(render).toMatchObject({ placeholders: true });
  });

  it.each(["helmwave", "nelm"])("says that %s is not installed", async (name) => {
    expect(await renderOf({ ...app({ name }), "web/helmwave.yml": "" }, ready(name))).toMatchObject({
      reason: expect.stringContaining("not installed"),
    });
  });
});
