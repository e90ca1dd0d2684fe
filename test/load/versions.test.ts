import { describe, expect, it } from "vitest";
import { toolSpec } from "../../src/io/tools/catalog.ts";
import { plan } from "../../src/plan/index.ts";
import { dataOf, loadChange, named, namesIn, renderOf, runtime } from "../support/loading.ts";
import {
  application,
  applicationSet,
  chart,
  configMap,
  deployment,
  IN_CLUSTER,
  source,
  template,
} from "../support/manifests.ts";
import { type Files, REPO_URL, Repository, tempFolder } from "../support/repository.ts";

const CHARTS = "https://argoproj.github.io/argo-helm";
const IMAGE = "quay.io/argoproj/argocd";
const running = (argocdVersion: string): Files => ({ ".syncplan.yaml": { argocdVersion } });
const fromChart = (targetRevision: string, more: object = {}): Files => ({
  "argocd.yaml": application("argocd", { repoURL: CHARTS, chart: "argo-cd", targetRevision, ...more }),
});

async function versionsIn(files: Files, change: Files = {}, env = {}) {
  const { instances } = await loadChange(files, change, { env });
  return instances.map(({ argocdVersion, argocdVersionFrom }) => `${argocdVersion} ${argocdVersionFrom}`);
}

describe("Argo CD's version", () => {
  it.each<[string, Files, string]>([
    ["nothing", {}, "3.4 assumed"],
    ["the configuration", { ...running("3.1"), ...fromChart("7.4.2") }, "3.1 configuration"],
    ["a chart", fromChart("7.8.23"), "2.14 git"],
    ["a recent chart", fromChart("10.9.0"), "3.5 git"],
    ["a chart's image tag", fromChart("7.8.23", { helm: { values: "global: {image: {tag: v3.0.1}}" } }), "3.0.1 git"],
    [
      "a wrapper chart",
      chart("argocd", {}, { dependencies: [{ name: "argo-cd", version: "8.3.1", repository: CHARTS }] }),
      "3.1 git",
    ],
    ["a component", { "a.yaml": deployment("argocd-repo-server", { image: `${IMAGE}:v3.3.6` }) }, "3.3.6 git"],
    ["a job that uses the image", { "a.yaml": deployment("backup", { image: `${IMAGE}:v2.6.0` }) }, "3.4 assumed"],
    ["an example", { "examples/a.yaml": deployment("argocd-server", { image: `${IMAGE}:v2.6.0` }) }, "3.4 assumed"],
    [
      "a kustomization's image",
      { "a/kustomization.yaml": { images: [{ name: IMAGE, newTag: "v3.2.0" }] } },
      "3.2.0 git",
    ],
    [
      "the install manifest's URL",
      {
        "a/kustomization.yaml": {
          resources: ["https://raw.githubusercontent.com/argoproj/argo-cd/v2.12.3/manifests/install.yaml"],
        },
      },
      "2.12.3 git",
    ],
  ])("is told from %s", async (_, files, expected) => {
    expect(await versionsIn(files)).toEqual([expected]);
  });

  it("is the chart's own where the chart can be had, and the one before the merge", async () => {
    const folder = tempFolder(chart("argo-cd", {}, { version: "99.0.0", appVersion: "v3.4.6" }));
    expect(await versionsIn(fromChart("99.0.0"), {}, { SYNCPLAN_LOCAL_REPOSITORIES: `${CHARTS}=${folder}` })).toEqual([
      "3.4.6 git",
    ]);
    expect(await versionsIn(fromChart("99.0.0"))).toEqual(["3.6 git"]);
    expect(await versionsIn(fromChart("7.8.23"), fromChart("8.0.0"))).toEqual(["2.14 git"]);
  });

  it("is each instance's own", async () => {
    const cluster = (name: string, tag: string): Files => ({
      [`${name}/web.yaml`]: application("web", source(`web-${name}`)),
      [`${name}/argocd.yaml`]: deployment("argocd-server", { image: `${IMAGE}:${tag}` }),
    });
    const files = { ...cluster("eu", "v3.1.9"), ...cluster("us", "v3.3.6") };
    expect(await versionsIn(files)).toEqual(["3.1.9 git", "3.3.6 git"]);
    const configured = { ".syncplan.yaml": { instances: { us: { argocdVersion: "3.2" } } } };
    expect(await versionsIn({ ...files, ...configured })).toEqual(["3.1.9 git", "3.2 configuration"]);
  });

  it.each(["2.11", "2.12", "2.13", "2.14", "3.0", "3.1", "3.2", "3.3", "3.4", "3.5", "3.6", "4.0"])(
    "%s has tools with checksums",
    (version) => {
      for (const tool of ["helm", "kustomize"] as const)
        expect(Object.keys(toolSpec(tool, version).checksums)).toHaveLength(4);
    },
  );

  it("renders with the usual Helm where its own cannot be had, and says so", async () => {
    const base = { ...running("2.13"), "app.yaml": application("web", source("web")), ...chart("web") };
    const { assumptions } = await loadChange(base, { "web/values.yaml": { tag: "v2" } });
    expect(assumptions.join()).toMatch(/`helm` 3\.\d+ is taken to render as 3\.15 does/);
  });
});

describe("what came with a version", () => {
  const withHelm = (helm: object): Files => ({
    "app.yaml": application("web", source("web", { helm })),
    ...chart("web"),
    "web/envs/a.yaml": { tag: "a" },
  });

  it.each([
    ["helm.version v4", { version: "v4" }, "3.4", "3.5"],
    ["a glob in valueFiles", { valueFiles: ["envs/*.yaml"] }, "3.3", "3.4"],
  ])("%s is refused only by a version that is known to be older", async (_, helm, before, since) => {
    expect((await renderOf({ ...withHelm(helm), ...running(before) })).status).toBe("failed");
    expect((await renderOf({ ...withHelm(helm), ...running(since) })).status).toBe("rendered");
    expect((await renderOf(withHelm(helm))).status).toBe("rendered");
  });

  it("a selector two levels down needs applyNestedSelectors before 3.0", async () => {
    const inner = [
      { list: { elements: [{ a: "1" }, { a: "2" }] }, selector: { matchLabels: { a: "1" } } },
      { list: { elements: [{ b: "" }] } },
    ];
    const generators = [
      { matrix: { generators: [{ list: { elements: [{ c: "" }] } }, { matrix: { generators: inner } }] } },
    ];
    const set = (more = {}): Files => ({ "set.yaml": applicationSet(generators, "x{{a}}", "web", more) });
    expect(await namesIn({ ...set(), ...running("2.14") })).toEqual(["x1", "x2"]);
    expect(await namesIn({ ...set({ applyNestedSelectors: true }), ...running("2.14") })).toEqual(["x1"]);
    expect(await namesIn({ ...set(), ...running("3.0") })).toEqual(["x1"]);
  });

  it.each([
    ["v1.0.*", "2"],
    ["v1.0.0", "1"],
  ])("tagPrefix stands before %s", async (targetRevision, a) => {
    const repository = new Repository({
      "app.yaml": application("web", source("web", { targetRevision, tagPrefix: "web/" })),
    });
    for (const [index, tag] of ["web/v1.0.0", "web/v1.0.1", "v1.0.0", "v1.0.9"].entries())
      repository.git("tag", tag, repository.commit({ "web/a.yaml": configMap("a", { a: String(index + 1) }) }));
    expect(dataOf(await renderOf(repository))).toEqual({ a });
  });

  it("a hydrator may write to the same branch of another repository", async () => {
    const sourceHydrator = {
      drySource: { repoURL: REPO_URL, targetRevision: "main", path: "web" },
      syncSource: { repoURL: "https://git.example.com/acme/rendered.git", targetBranch: "main", path: "out" },
    };
    const base = {
      "app.yaml": application("web", {}, { source: undefined, sourceHydrator }),
      "web/a.yaml": configMap("a"),
    };
    const inputs = await loadChange(base, { "web/a.yaml": configMap("a", { a: "2" }) });
    expect(dataOf(named(inputs, "web").head?.renders.head)).toEqual({ a: "2" });
  });

  it("a values file with a plugin's scheme is an error only where argocd-cm rules it out", async () => {
    const files = withHelm({ valueFiles: ["s3://bucket/a.yaml"] });
    const allowing = (schemes: string): Files => ({
      "cm.yaml": configMap("argocd-cm", { "helm.valuesFileSchemes": schemes }),
    });
    for (const settings of [{}, allowing("https, s3")])
      expect(await renderOf({ ...files, ...settings })).toMatchObject({ cause: { kind: "values-scheme" } });
    expect((await renderOf({ ...files, ...allowing("https") })).status).toBe("failed");
  });
});

describe("Applications in any namespace", () => {
  const syncPolicy = { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] };
  const team = (namespace: string) => ({
    ...application("web", source(namespace), { syncPolicy, destination: { server: IN_CLUSTER, namespace } }),
    metadata: { name: "web", namespace, finalizers: ["resources-finalizer.argocd.argoproj.io"] },
  });

  it.each<[string, Files]>([
    ["by hand", {}],
    ["by a parent", { "root.yaml": application("root", source("apps"), { syncPolicy }) }],
  ])("that are applied %s keep their names when a namesake goes", async (_, root) => {
    const teams = {
      "apps/a.yaml": team("a"),
      "apps/b.yaml": team("b"),
      "a/c.yaml": configMap("c"),
      "b/c.yaml": configMap("c"),
    };
    const repository = new Repository({ ...root, ...teams });
    repository.branch("change", { "apps/a.yaml": null });
    const { applications } = await plan({ repo: repository.path, base: "main", head: "change", runtime: runtime() });
    expect(applications.filter(({ name }) => name !== "root")).toMatchObject([
      { name: "a/web", change: "removed", sync: { resources: [{ namespace: "a", action: "delete" }] } },
    ]);
  });

  it("have their namespace in ARGOCD_APP_NAME, and not in the release's name", async () => {
    const manifest = team("a");
    Object.assign(manifest.spec, {
      source: source("web", { helm: { parameters: [{ name: "app", value: "$ARGOCD_APP_NAME" }] } }),
    });
    const files = {
      "app.yaml": manifest,
      ...chart("web"),
      "web/templates/config.yaml": template({ app: ".Values.app", release: ".Release.Name" }),
    };
    const params = { "params.yaml": configMap("argocd-cmd-params-cm", { "application.namespaces": "*" }) };
    expect(dataOf(await renderOf({ ...files, ...params }))).toEqual({ app: "a_web", release: "web" });
    expect(dataOf(await renderOf(files))).toEqual({ app: "web", release: "web" });
  });
});
