import { describe, expect, it } from "vitest";
import { plan } from "../../src/plan/index.ts";
import { renderReport } from "../../src/report/index.ts";
import { runtime, surveyOf } from "../support/loading.ts";
import { application, applicationSet, argoSecret, chart, configMap, IN_CLUSTER, source } from "../support/manifests.ts";
import { type Files, REPO_URL, Repository, yaml } from "../support/repository.ts";

const AUTOMATED = { syncPolicy: { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] } };
const claim = {
  apiVersion: "v1",
  kind: "PersistentVolumeClaim",
  metadata: { name: "data" },
  spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
};

function app(name: string, from: object = source(name), more: object = {}) {
  const manifest = application(name, from, { ...AUTOMATED, ...more });
  return { ...manifest, metadata: { ...manifest.metadata, finalizers: ["resources-finalizer.argocd.argoproj.io"] } };
}

function set(generators: object[], path: string, name = "db-{{name}}", sourceFields: object = {}) {
  const manifest = applicationSet(generators, name, path);
  Object.assign(manifest.spec.template.spec, AUTOMATED, { source: source(path, sourceFields) });
  return manifest;
}

const parent = (name: string, from: object) =>
  app(name, from, { destination: { server: IN_CLUSTER, namespace: "argocd" } });
const overlay = (folder: string, ...objects: object[]): Files => ({
  [`${folder}/kustomization.yaml`]: { resources: ["all.yaml"] },
  [`${folder}/all.yaml`]: objects,
});

const web = { "apps/web.yaml": app("web"), "web/a.yaml": configMap("a") };
const editWeb = { "web/a.yaml": configMap("a", { k: "v" }) };
const dbFiles = { "db/a.yaml": configMap("a"), "db/claim.yaml": claim };
const family = { "root.yaml": parent("root", source("apps")), ...web, "apps/db.yaml": app("db"), ...dbFiles };

/** Each of `history` is a commit on the target branch. */
async function review(history: Files | Files[], change: Files) {
  const [first = {}, ...later] = [history].flat();
  const repository = new Repository(first);
  for (const files of later) repository.commit(files);
  repository.branch("change", change);
  const result = await plan({ repo: repository.path, base: "main", head: "change", runtime: runtime() });
  return {
    ...result,
    names: result.applications.map(({ name }) => name),
    causes: result.ledger.gaps.map(({ cause }) => cause),
    rules: result.applications.flatMap(({ findings }) => findings.map(({ rule }) => rule)),
  };
}

describe("the ledger", () => {
  it("accounts for every changed path and every Application", async () => {
    const pinned = {
      "apps/old.yaml": app("old", source("old", { targetRevision: "release" })),
      "old/a.yaml": configMap("a"),
    };
    const result = await review(
      {
        ...family,
        ...pinned,
        "sets/s.yaml": set(
          [{ git: { repoURL: REPO_URL, revision: "main", files: [{ path: "teams/*.json" }] } }],
          "web",
        ),
        ".syncplan.yaml": { ignore: ["demo"] },
      },
      {
        ...editWeb,
        ".syncplan.yaml": { ignore: ["demo", "other"] },
        "README.md": "Hello",
        "apps/db.yaml": app("db", source("db"), { revisionHistoryLimit: 3 }),
        "demo/a.yaml": configMap("a"),
        "lost/a.yaml": configMap("a"),
        "old/a.yaml": configMap("a", { k: "v" }),
        "teams/a.json": '{"name": "a"}',
        "tools/run.sh": "true",
      },
    );
    expect(result.ledger.paths).toMatchObject([
      { path: ".syncplan.yaml", status: "inert", why: "configuration" },
      { path: "README.md", status: "inert", why: "documentation" },
      { path: "apps/db.yaml", status: "read", readBy: ["default/root"], declares: ["default/db"] },
      { path: "demo/a.yaml", status: "inert", why: "ignored" },
      { path: "lost/a.yaml", status: "inert", why: "not-deployed" },
      { path: "old/a.yaml", status: "inert", why: "other-revision", readBy: ["default/old"] },
      { path: "teams/a.json", status: "declares", declares: ["default/db-a"] },
      { path: "tools/run.sh", status: "inert", why: "not-a-manifest" },
      { path: "web/a.yaml", status: "read", readBy: ["default/db-a", "default/web"] },
    ]);
    expect(result.ledger.applications).toEqual([
      { id: "default/db-a", base: "absent", head: "rendered" },
      { id: "default/root", base: "rendered", head: "rendered" },
      { id: "default/web", base: "rendered", head: "rendered" },
    ]);
    expect(await renderReport(result, "markdown")).toContain(
      "9 changed files: 3 in use, 5 with no effect, 1 that no Application reads (`lost/a.yaml`). 3 of 3 Applications rendered before and after.",
    );
  });

  it("names the setting that closes a gap, which no silence does", async () => {
    const base = { ...web, "apps/web.yaml": app("web", source("web", { plugin: { name: "p" } })) };
    const result = await review({ ...base, ".syncplan.yaml": { silence: [{ rule: "*", reason: "Hush" }] } }, editWeb);
    expect([result.verdict, result.ledger.gaps]).toMatchObject([
      "incomplete",
      [{ cause: "plugin-missing", setting: "SYNCPLAN_PLUGINS", applications: ["default/web"], paths: ["web/a.yaml"] }],
    ]);
  });
});

describe("a chart that asks about its cluster", () => {
  const API = "monitoring.coreos.com/v1";
  const guarded = (guard: string, metadata: object = {}): Files => ({
    "apps/db.yaml": app("db"),
    ...chart("db", { keep: true }, metadata),
    "db/templates/claim.yaml": `{{- if .Values.keep }}\n${yaml(claim)}{{- end }}\n`,
    "db/templates/guard.yaml": guard,
  });
  const needsApi = `{{ if .Capabilities.APIVersions.Has "other.example.com/v1" }}{{ end }}{{ if not (.Capabilities.APIVersions.Has "${API}") }}{{ fail "No" }}{{ end }}`;
  const dropClaim = { "db/values.yaml": { keep: false } };

  it.each<[string, Files]>([
    ["a CRD", { "crds/a.yaml": "kind: CustomResourceDefinition\nspec:\n  group: monitoring.coreos.com\n" }],
    ["an object", { "other/a.yaml": { apiVersion: API, kind: "ServiceMonitor", metadata: { name: "a" } } }],
    ["the configuration", { ".syncplan.yaml": { apiVersions: [API] } }],
  ])("gets the API that %s offers", async (_, offer) => {
    expect(await review({ ...guarded(needsApi), ...offer }, dropClaim)).toMatchObject({ verdict: "fail", causes: [] });
  });

  it("otherwise names the key, and only the API that it needs", async () => {
    const { ledger } = await review(guarded(needsApi), dropClaim);
    expect(ledger.gaps).toMatchObject([
      { setting: "apiVersions", reason: expect.stringContaining(`serves \`${API}\`,`) },
    ]);
  });

  it("is no error when the change adds the guard", async () => {
    expect((await review(guarded(""), { "db/templates/guard.yaml": needsApi })).verdict).toBe("incomplete");
  });

  it("fails for an error that no API would mend", async () => {
    const broken = `${needsApi}{{ required "host is required" .Values.host }}`;
    const { verdict, applications } = await review(guarded(""), { "db/templates/guard.yaml": broken });
    expect([verdict, applications[0]?.findings[0]?.message]).toEqual(["fail", expect.stringContaining("is required")]);
  });

  it.each([
    ["Chart.yaml", guarded("", { kubeVersion: "<1.31.0" })],
    [
      "a template",
      guarded('{{ if semverCompare ">=1.31.0" .Capabilities.KubeVersion.Version }}{{ fail "No" }}{{ end }}'),
    ],
  ])("names kubernetesVersion when %s refuses the assumed one", async (_, files) => {
    expect((await review(files, dropClaim)).ledger.gaps).toMatchObject([{ setting: "kubernetesVersion" }]);
    expect((await review({ ...files, ".syncplan.yaml": { kubernetesVersion: "1.30" } }, dropClaim)).verdict).toBe(
      "fail",
    );
  });
});

describe("an old side that does not render", () => {
  const broken = { "db/b.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {" };
  const mended = { "db/b.yaml": null };

  it("is unknown, not empty", async () => {
    const result = await review({ ...family, ...broken }, mended);
    expect(result).toMatchObject({ verdict: "incomplete", causes: ["old-side-fails"] });
    expect(result.applications).toMatchObject([
      { sync: { outcome: "unknown", resources: [] }, diffs: [], goingBack: { summary: "not checked" } },
    ]);
  });

  it("is the last commit that rendered", async () => {
    const history = [family, broken, { "db/a.yaml": configMap("a", { k: "v" }) }];
    expect(await review(history, mended)).toMatchObject({
      causes: [],
      applications: [{ sync: { resources: [{ name: "a", action: "update" }] } }],
    });
    expect((await review(history, { ...mended, "db/claim.yaml": null })).rules).toContain("data-loss");
  });

  it("hides a change that does not mend it, and no other", async () => {
    expect((await review([family, broken], { "db/claim.yaml": null })).causes).toEqual(["fails-on-both-sides"]);
    expect((await review([family, broken], editWeb)).verdict).toBe("pass");
  });

  it("does not block a project that only permits more", async () => {
    const project = (...sourceRepos: string[]) => ({
      "apps/project.yaml": { ...app("default"), kind: "AppProject", spec: { sourceRepos } },
    });
    const base = { ...family, ...broken, ...project(REPO_URL, "a") };
    expect((await review(base, project(REPO_URL, "a", "b"))).causes).toEqual([]);
    expect((await review(base, project(REPO_URL))).causes).toEqual(["fails-on-both-sides"]);
  });
});

describe("what a parent deletes", () => {
  const dbSet = set([{ list: { elements: [{ name: "a" }] } }], "db");
  it.each<[string, Files, Files]>([
    ["moves to any folder", {}, { "elsewhere/db.yaml": app("db") }],
    ["moves and is edited", {}, { "elsewhere/db.yaml": app("db", source("db"), { project: "old" }) }],
    ["moves into a kustomization", {}, overlay("elsewhere", app("db"))],
    ["had a copy all along", { "notes/db.yaml": app("db") }, {}],
    ["had an older copy all along", { "notes/db.yaml": app("db", source("web")) }, {}],
    ["is a set", { "apps/db.yaml": dbSet }, { "elsewhere/db.yaml": dbSet }],
    [
      "is a parent itself",
      { "apps/db.yaml": parent("team", source("team")), "team/db.yaml": app("db") },
      { "elsewhere/db.yaml": parent("team", source("team")) },
    ],
  ])("is deleted when it %s", async (_, more, copy) => {
    const result = await review({ ...family, ...more }, { "apps/db.yaml": null, ...copy });
    expect([result.verdict, result.rules]).toEqual(["fail", expect.arrayContaining(["application-deleted"])]);
  });

  it("is not deleted by renaming its file, or by moving one that is applied by hand", async () => {
    expect((await review(family, { "apps/db.yaml": null, "apps/data.yaml": app("db") })).verdict).toBe("pass");
    expect((await review(web, { "apps/web.yaml": null, "argocd/web.yaml": app("web") })).verdict).toBe("pass");
  });
});

describe("a set that cannot be generated", () => {
  const outside = [{ scmProvider: { github: { organization: "acme" } } }];
  const base = {
    ...web,
    "sets/s.yaml": set(outside, "teams/{{repository}}/prod"),
    "teams/a/prod/kustomization.yaml": { resources: ["../../../shared"] },
    ...overlay("shared", claim),
    ...overlay("other", configMap("a")),
  };

  it.each<[string, Files, string]>([
    ["its deletion", { "sets/s.yaml": null }, "incomplete"],
    ["a folder that its template matches", { "teams/b/prod/a.yaml": configMap("a") }, "incomplete"],
    ["a base of such a folder", { "shared/all.yaml": configMap("a") }, "incomplete"],
    ["another overlay", { "other/all.yaml": configMap("b") }, "pass"],
    ["another Application", editWeb, "pass"],
  ])("bears on %s: %s", async (_, change, verdict) => {
    expect((await review(base, change)).verdict).toBe(verdict);
  });

  it("is reached by its project when that permits less", async () => {
    const project = (...sourceRepos: string[]) => ({
      "p.yaml": { ...app("default"), kind: "AppProject", spec: { sourceRepos } },
    });
    expect((await review({ ...base, ...project(REPO_URL, "a") }, project(REPO_URL))).causes).toEqual([
      "outside-generator",
    ]);
    expect((await review({ ...base, ...project(REPO_URL) }, project(REPO_URL, "a"))).causes).toEqual([]);
  });

  it("reaches the values files that it names", async () => {
    const helm = { valueFiles: ["/envs/{{repository}}.yaml"] };
    const files = { ...web, ...chart("db"), "sets/s.yaml": set(outside, "db", "{{repository}}", { helm }) };
    expect((await review(files, { "envs/a.yaml": { tag: "v2" } })).causes).toEqual(["outside-generator"]);
  });

  it("may be deleted if it was invalid from the start, but not if it once worked", async () => {
    const invalid = { "sets/s.yaml": set([{ merge: { generators: [] } }], "db") };
    const valid = { "sets/s.yaml": set([{ list: { elements: [{ name: "a" }] } }], "db") };
    expect((await review([{ ...web, ...dbFiles }, invalid], { "sets/s.yaml": null })).verdict).toBe("pass");
    expect((await review([{ ...web, ...dbFiles, ...valid }, invalid], { "sets/s.yaml": null })).verdict).toBe(
      "incomplete",
    );
  });
});

describe("a plugin that cannot be run", () => {
  const base = { ...web, "root.yaml": parent("root", source("cue", { plugin: { name: "cue" } })), "cue/a.cue": "" };

  it("may deploy Argo CD's own settings, whose diff is still shown", async () => {
    const values = (timeout: string) => ({ tag: timeout, configs: { cm: { "timeout.reconciliation": timeout } } });
    const files = { ...base, ...chart("argocd"), "argocd/values.yaml": values("1m") };
    expect(await review(files, { "argocd/values.yaml": values("2m") })).toMatchObject({
      verdict: "incomplete",
      applications: [{ diffs: [{}] }],
    });
  });

  it("may read any data that nothing else reads", async () => {
    expect((await review(base, { "clusters/prod.cue": "a: 1" })).causes).toEqual(["plugin-missing"]);
    expect((await review(base, { ...editWeb, "tools/run.sh": "true", "renovate.json": "{}" })).verdict).toBe("pass");
  });
});

describe("clusters that are not known", () => {
  const tenants = [{ clusters: { selector: { matchLabels: { role: "tenant" } } } }];
  const cluster = (name: string, role: string) => argoSecret("cluster", { name, server: `https://${name}` }, { role });
  const base = { "sets/s.yaml": set(tenants, "db"), ...dbFiles };

  it.each([
    ["no cluster", {}],
    ["only the hub", { "hub.yaml": cluster("hub", "hub") }],
  ])("turn an error into a gap, and let a routine change pass, when Git has %s", async (_, known) => {
    const risky = await review({ ...base, ...known }, { "db/claim.yaml": null });
    expect([risky.verdict, risky.ledger.gaps]).toMatchObject(["incomplete", [{ setting: "clusters" }]]);
    expect((await review({ ...base, ...known }, { "db/a.yaml": configMap("a", { k: "v" }) })).verdict).toBe("pass");
  });

  it("are not made up once the configuration lists them", async () => {
    const listed = { ".syncplan.yaml": { clusters: [{ name: "hub", labels: { role: "hub" } }] } };
    expect(await review({ ...base, ...listed }, { "sets/s.yaml": null })).toMatchObject({ verdict: "pass", names: [] });
  });

  it("are not made up for a set that loses its last cluster", async () => {
    const result = await review({ ...base, "a.yaml": cluster("a", "tenant") }, { "a.yaml": cluster("a", "none") });
    expect(result).toMatchObject({ verdict: "fail", names: ["db-a"] });
  });

  it("have their overlays planned, and their values files named", async () => {
    const overlays = { ...web, "sets/s.yaml": set(tenants, "db/{{name}}"), ...overlay("db/eu", claim, configMap("a")) };
    expect(await review(overlays, { "db/eu/all.yaml": [claim, configMap("b")] })).toMatchObject({
      verdict: "pass",
      names: ["db-eu"],
    });
    expect((await review(overlays, { "db/eu/all.yaml": configMap("a") })).causes).toEqual(["unknown-clusters"]);
    const helm = { valueFiles: ["/clusters/{{name}}.yaml"], ignoreMissingValueFiles: true };
    const values = { "sets/s.yaml": set(tenants, "db", "db-{{name}}", { helm }), ...chart("db") };
    expect((await review(values, { "clusters/eu.yaml": { tag: "v2" } })).causes).toEqual(["unknown-clusters"]);
  });

  it("may exist beside one that Git holds and that matches", async () => {
    const files = {
      "sets/s.yaml": set(tenants, "db/{{name}}"),
      "a.yaml": cluster("a", "tenant"),
      ...overlay("db/a", claim),
      ...overlay("db/b", claim, configMap("a")),
    };
    expect(await review(files, { "db/b/all.yaml": configMap("a") })).toMatchObject({
      verdict: "incomplete",
      names: ["db-b"],
    });
  });

  it("are drafted with the labels and annotations that a template reads", async () => {
    const { unknownClusters } = await surveyOf({ "s.yaml": set(tenants, "{{metadata.annotations.folder}}") });
    expect(unknownClusters).toMatchObject([{ labels: { role: "tenant" }, annotations: { folder: "VALUE" } }]);
  });

  it("can be configured for one Argo CD each", async () => {
    const clusters = ["eu", "us"].map((name) => ({
      name,
      instance: name,
      labels: { role: "tenant" },
      annotations: { folder: "db" },
    }));
    const perInstance = set(tenants, "{{metadata.annotations.folder}}");
    const { applications } = await surveyOf({
      ...dbFiles,
      "eu/s.yaml": perInstance,
      "us/s.yaml": perInstance,
      ".syncplan.yaml": { clusters, roots: ["eu", "us"].map((name) => ({ path: name, instance: name })) },
    });
    expect(applications.map(({ instance, name }) => `${instance}/${name}`)).toEqual(["eu/db-eu", "us/db-us"]);
  });
});

describe("a guess", () => {
  const rootChart = (path: string): Files => ({
    ...chart("boot", { env: "example" }),
    "boot/templates/app.yaml": yaml(app("NAME", source(path))).replaceAll("NAME", "web-{{ .Values.env }}"),
  });

  it.each(["envs/{{ .Values.env }}", "web"])("from a root chart's defaults, for %s, is left out", async (path) => {
    const change = { ...editWeb, "boot/values.yaml": { env: "sample" } };
    expect(await review({ ...web, ...rootChart(path) }, change)).toMatchObject({ verdict: "pass", names: ["web"] });
  });

  it("is none where only that chart's Application reads a folder", async () => {
    expect((await review({ ...web, ...dbFiles, ...rootChart("db") }, { "db/claim.yaml": null })).verdict).toBe("fail");
  });

  it("about a root chart that does not render blocks only its own edit", async () => {
    const base = { ...web, ...rootChart('{{ required "path" .Values.path }}'), ...overlay("other", configMap("a")) };
    expect((await review(base, { ...editWeb, "other/all.yaml": configMap("b") })).verdict).toBe("pass");
    expect((await review(base, { "boot/values.yaml": { env: "b" } })).causes).toEqual(["root-needs-values"]);
  });

  it("about a retired chart is no error, but a repository of charts keeps its errors", async () => {
    const broken = { "old/templates/config.yaml": "{{ end }}" };
    expect(await review({ ...web, ...chart("old") }, broken)).toMatchObject({ verdict: "pass", names: [] });
    expect((await review(chart("old"), broken)).verdict).toBe("fail");
  });

  it("about the default project stops at the fields that Git states", async () => {
    const project = (spec: object) => ({ "apps/project.yaml": { ...app("default"), kind: "AppProject", spec } });
    expect((await review(family, project({ description: "Ours" }))).verdict).toBe("pass");
    expect((await review(family, project({ sourceRepos: [] }))).rules).toContain("project-denied");
    expect((await review({ ...family, ...project({ sourceRepos: ["*"] }) }, project({}))).rules).toContain(
      "project-denied",
    );
  });
});

describe("a branch that a promoter writes", () => {
  const staged = (stage: string, path = ".") => app(stage, source(path, { targetRevision: `stage/${stage}` }));
  const overlays = { ...overlay("envs/qa", configMap("a")), ...overlay("envs/prod", configMap("a")) };
  const edit = { "envs/prod/all.yaml": configMap("a", { k: "v" }) };

  it("gets the change on promotion", async () => {
    const result = await review({ "apps/all.yaml": [staged("qa"), staged("prod")], ...overlays }, edit);
    expect(result.applications).toMatchObject([{ promotion: "stage/prod", sync: { trigger: "manual" }, diffs: [{}] }]);
    expect(await renderReport(result, "markdown")).toContain("goes out on promotion to `stage/prod`");
  });

  it("is told by Kargo's annotation where the branch holds the same folders", async () => {
    const manifest = staged("prod", "envs/prod");
    const annotated = {
      ...manifest,
      metadata: { ...manifest.metadata, annotations: { "kargo.akuity.io/authorized-stage": "a:prod" } },
    };
    expect((await review({ "apps/a.yaml": annotated, ...overlays }, edit)).applications).toMatchObject([
      { promotion: "stage/prod" },
    ]);
    expect((await review({ "apps/a.yaml": manifest, ...overlays }, edit)).applications[0]?.promotion).toBeUndefined();
  });
});
