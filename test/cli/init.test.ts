import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { pluginOf } from "../../src/load/render/plugin/definition.ts";
import { equivalentOf } from "../../src/load/render/plugin/equivalent.ts";
import { application, applicationSet, chart, configMap, plugin, source } from "../support/manifests.ts";
import { type Files, REPO_URL, Repository, yaml } from "../support/repository.ts";
import { serve } from "../support/servers.ts";
import { syncplan } from "./run.ts";

const APPS_URL = "https://git.example.com/acme/apps.git";

async function init(files: Files, changes: Files[], env: Record<string, string> = {}) {
  const repository = new Repository(files);
  for (const change of changes) repository.commit(change);
  const result = await syncplan(repository, "init --offline", env);
  expect(result).toMatchObject({ code: 0 });
  const text = readFileSync(join(repository.path, ".syncplan.yaml"), "utf8");
  return { ...result, repository, text, config: parse(text) ?? {} };
}

async function verdicts(repository: Repository) {
  const { stdout } = await syncplan(repository, "replay --offline --format json");
  return JSON.parse(stdout).changes.map(({ verdict }) => verdict);
}

it("works out how a root chart is installed, and replay then takes up the file", async () => {
  const child = application("web", source("web", { helm: { valueFiles: ["values-STAGE.yaml"] } }));
  const { config, text, stdout, stderr, repository } = await init(
    {
      "root/Chart.yaml": { apiVersion: "v2", name: "root", version: "1.0.0" },
      "root/templates/web.yaml": yaml(child).replace("STAGE", '{{ required "give a stage" .Values.stage }}'),
      ...chart("web"),
      "web/values-live.yaml": { tag: "v1" },
      "web/values-test.yaml": { tag: "v1" },
    },
    [{ "web/values-live.yaml": { tag: "v2" } }],
  );
  expect(config).toEqual({
    roots: ["live", "test"].map((stage) => ({ path: "root", instance: stage, values: { stage } })),
  });
  expect(text).toMatch(/^# `root\/Chart.yaml`: It does not render.*\nroots:/m);
  expect(text).toContain("# kubernetesVersion:");
  expect(stdout).toMatch(/Before: .* 1 of the last 1 change would.*\nWith it: 2 Applications. 0 of the last/);
  expect(stderr).toContain("Trying roots");
  expect(await verdicts(repository)).toEqual(["pass"]);
});

it("renders a plugin that only calls Kustomize without it, until a change edits the plugin", async () => {
  const definition = (script: string) => ({ "argocd/plugin.yaml": Object.values(plugin("build", script))[0] });
  const { config, repository } = await init(
    {
      ...definition("kustomize build --enable-helm ."),
      "apps.yaml": application("web", source("web", { plugin: { name: "build" } })),
      "web/kustomization.yaml": { resources: ["a.yaml"] },
      "web/a.yaml": configMap("a"),
    },
    [{ "web/a.yaml": configMap("a", { key: "1" }) }],
  );
  expect(config).toEqual({ plugins: { build: { kustomize: {}, buildOptions: "--enable-helm" } } });
  repository.commit({ "web/kustomization.yaml": { resources: ["gone.yaml"] } });
  repository.commit(definition("kustomize build . | envsubst"));
  expect(await verdicts(repository)).toEqual(["incomplete", "fail", "pass"]);
});

it.each([
  [
    "jsonnet -y main.jsonnet -V A --tla-str b=1",
    {
      directory: {
        include: "main.jsonnet",
        jsonnet: { extVars: [{ name: "A", value: "placeholder" }], tlas: [{ name: "b", value: "1" }] },
      },
    },
  ],
  [
    "kustomize build --load-restrictor LoadRestrictionsNone",
    { kustomize: {}, buildOptions: "--load-restrictor LoadRestrictionsNone" },
  ],
  ["kustomize build --enable-helm overlay", undefined],
  ["kustomize build . | envsubst", undefined],
  ["kustomize build $ARGOCD_ENV_FOLDER", undefined],
  ["kustomize build\nkustomize build", undefined],
  ["jsonnet -J vendor main.jsonnet", undefined],
])("knows whether a built-in renderer can do what %j does", (script, expected) => {
  const [definition] = Object.values(plugin("p", script));
  expect(equivalentOf(pluginOf(JSON.parse(JSON.stringify(definition))))).toEqual(expected);
});

it("ignores a loose, invalid file only where it has blocked a merge", async () => {
  const patch = (name: string, wave: string) => ({
    [`patches/${name}.yaml`]: {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name, annotations: { wave } },
    },
  });
  const { config, text } = await init(
    { "apps.yaml": application("web", source("web")), ...chart("web"), ...patch("a", "1"), ...patch("b", "1") },
    [patch("a", "2")],
  );
  expect(config).toEqual({ ignore: ["patches/a.yaml"] });
  expect(text).toContain("# ignore:\n#   - patches/b.yaml");
});

it("finds the repository that holds the Applications, among those that the files name", async () => {
  const apps = new Repository({ "web.yaml": application("shop", source("web")) }, { url: APPS_URL });
  const readme = `See git@git.example.com:acme/tools.git, https://git.example.com/acme/tools and ${APPS_URL}.`;
  const env = { SYNCPLAN_LOCAL_REPOSITORIES: `${APPS_URL}=${apps.path}` };
  const { config } = await init({ ...chart("web"), "README.md": readme }, [], env);
  expect(config).toEqual({ repositories: [{ url: APPS_URL }] });
});

it("leaves clusters and generators to a person, with the names that the sets use", async () => {
  const generators = [
    { clusters: { selector: { matchLabels: { tier: "edge" } } } },
    { list: { elements: [{ name: "oslo" }] } },
  ];
  const sets = [
    applicationSet([{ merge: { mergeKeys: ["name"], generators } }], "{{name}}", "web"),
    { ...applicationSet([{ pullRequest: {} }], "a", "web"), metadata: { name: "previews\u2028roots: [{path: x}]" } },
  ];
  const { config, text, stdout } = await init({ "sets.yaml": sets, ...chart("web") }, []);
  expect(config).toEqual({});
  expect(text).toMatch(/# clusters:\n# {3}- name: oslo\n.*\n# +labels:\n# +tier: edge/);
  expect(text).toContain("# generators:");
  expect(text).not.toContain("\u2028");
  expect(stdout).toContain("Only you can supply");
});

it("takes the versions, the clusters and the parents' repositories from Argo CD", async () => {
  const parent = {
    ...application("parent", { repoURL: APPS_URL, path: "teams" }),
    status: { resources: [{ kind: "Application", name: "shop" }] },
  };
  const cluster = { name: "oslo", server: "https://oslo.example.com", labels: { tier: "edge" }, serverVersion: "1.33" };
  const replies = {
    version: { Version: "v3.3.1" },
    applications: { items: [parent, application("shop", { repoURL: REPO_URL, path: "web" })] },
    clusters: { items: [cluster] },
  };
  const { url } = await serve((request, response) => {
    const name = new URL(request.url, "http://argocd").pathname.split("/").at(-1);
    response.setHeader("content-type", "application/json").end(JSON.stringify(replies[name] ?? {}));
  });
  const apps = new Repository({ "teams/web.yaml": application("shop", source("web")) }, { url: APPS_URL });
  const repository = new Repository(chart("web"));
  const env = {
    ARGOCD_SERVER: url,
    ARGOCD_AUTH_TOKEN: "token",
    SYNCPLAN_LOCAL_REPOSITORIES: `${APPS_URL}=${apps.path}`,
  };
  expect(await syncplan(repository, "init", env)).toMatchObject({ code: 0 });
  expect(parse(readFileSync(join(repository.path, ".syncplan.yaml"), "utf8"))).toMatchObject({
    argocdVersion: "3.3",
    clusters: [{ name: "oslo", labels: { tier: "edge" }, kubernetesVersion: "1.33" }],
    repositories: [{ url: APPS_URL, path: "teams" }],
  });
});

it("never overwrites a configuration, under either name, and starts from it under --out", async () => {
  const repository = new Repository({ ".syncplan.yml": "ignore: [docs]\n" });
  for (const args of ["init", "init --out .syncplan.yml"])
    expect(await syncplan(repository, args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(".syncplan.yml exists"),
    });
  expect(await syncplan(repository, "init --out draft.yaml")).toMatchObject({ code: 0 });
  expect(parse(readFileSync(join(repository.path, "draft.yaml"), "utf8"))).toEqual({ ignore: ["docs"] });
  expect(repository.git("status", "--porcelain")).toBe("?? draft.yaml");
});
