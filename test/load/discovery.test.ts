import { describe, expect, it } from "vitest";
import { dataOf, loadBranch, loadChange, named, namesIn, selected, surveyOf } from "../support/loading.ts";
import { application, chart, configMap, IN_CLUSTER, source } from "../support/manifests.ts";
import { REPO_URL, Repository, tempFolder, yaml } from "../support/repository.ts";

const web = { "web/a.yaml": configMap("a", { a: "1" }) };
const edit = { "web/a.yaml": configMap("a", { a: "2" }) };
const family = {
  "root.yaml": application("root", source("apps")),
  "apps/web.yaml": application("web", source("web")),
  ...web,
};
const rootChart = {
  ...chart("envs", { name: "web" }),
  "envs/templates/config.yaml": yaml(application("NAME", source("web"))).replaceAll("NAME", "{{ .Values.name }}"),
};

describe("apps of apps", () => {
  it("follows them to any depth, and ends a cycle", async () => {
    const found = await surveyOf({
      "a/apps.yaml": [application("a", source("a")), application("b", source("b"))],
      "b/apps.yaml": [application("c", source("c")), application("a", source("a"))],
      "c/kustomization.yaml": { resources: ["d.yaml"], namePrefix: "my-" },
      "c/d.yaml": application("d", source("web")),
      ...web,
    });
    expect(found.applications.map(({ name, head }) => [name, head?.parent])).toEqual([
      ["a", undefined],
      ["b", "a"],
      ["c", "b"],
      ["my-d", "c"],
    ]);
  });

  it("does not take a base or a patch for a deployed Application", async () => {
    const files = {
      "base/kustomization.yaml": { resources: ["app.yaml"] },
      "base/app.yaml": application("app", source("web")),
      "prod/kustomization.yaml": { resources: ["../base"], nameSuffix: "-prod", patches: [{ path: "patch.yaml" }] },
      "prod/patch.yaml": {
        apiVersion: "argoproj.io/v1alpha1",
        kind: "Application",
        metadata: { name: "app", namespace: "argocd" },
        spec: { project: "p" },
      },
    };
    const { applications, skipped } = await surveyOf({ ...files, ...web });
    expect(applications).toMatchObject([{ name: "app-prod", head: { object: { spec: { project: "p" } } } }]);
    expect(skipped).toEqual([]);
  });

  it("renders a root chart with its parent's values, not its defaults", async () => {
    const root = application("root", source("envs", { helm: { valuesObject: { name: "shop" } } }));
    expect(await namesIn({ ...rootChart, "root.yaml": root })).toEqual(["root", "shop"]);
  });

  it("makes an instance of each values file of a root chart, found or configured", async () => {
    expect(await namesIn({ ...rootChart, "envs/values-eu.yaml": "", "envs/values-us.yaml": "" })).toEqual([
      "eu/web",
      "us/web",
    ]);
    const config = { roots: [{ path: "envs", valueFiles: "../sites/*/site.yaml" }] };
    expect(await namesIn({ ...rootChart, ".syncplan.yaml": config, "sites/oslo/site.yaml": { name: "shop" } })).toEqual(
      ["oslo/shop"],
    );
  });

  it("keeps sibling Applications of a chart that fills the repository", async () => {
    const files = { "Chart.yaml": chart("c")["c/Chart.yaml"] as string, "templates/a.yaml": '# {{ .Files.Get "x" }}' };
    expect(
      await namesIn({
        ...files,
        "argo/a.yaml": application("a", source(".")),
        "argo/b.yaml": application("b", source(".")),
      }),
    ).toEqual(["a", "b"]);
  });

  it("takes one name in two folders for two instances, on both sides", async () => {
    const stage = {
      "clusters/stage/web.yaml": application("web", source("web")),
      "clusters/stage/db.yaml": application("db", source("web")),
      ...web,
    };
    const inputs = await loadChange(stage, {
      "clusters/prod/web.yaml": application("web", source("web"), { project: "p" }),
    });
    const rows = inputs.applications.map(({ instance, name, selection }) => `${instance}/${name} ${selection}`);
    expect(rows).toEqual(["prod/web affected", "stage/db untouched", "stage/web untouched"]);
  });

  it("does not let a copy of a set keep an Application that the set drops", async () => {
    const set = (...names) => ({
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name: "all" },
      spec: {
        generators: [{ list: { elements: names.map((name) => ({ name })) } }],
        template: { metadata: { name: "{{name}}" }, spec: application("web", source("web")).spec },
      },
    });
    const inputs = await loadChange(
      { "apps/set.yaml": set("web"), ...web },
      { "apps/set.yaml": set("shop"), "archive/set.yaml": set("web") },
    );
    const dropped = inputs.applications.filter(({ head }) => !head);
    expect(dropped.map(({ instance, name }) => `${instance}/${name}`)).toEqual(["apps/web"]);
  });

  it("renders the mixed pairs when a child's spec and its files both change", async () => {
    const inputs = await loadChange(family, {
      web: null,
      "shop/a.yaml": configMap("a"),
      "apps/web.yaml": application("web", source("shop")),
    });
    expect(named(inputs, "web").base?.renders).toMatchObject({
      base: { status: "rendered" },
      head: { status: "failed", cause: "path" },
    });
    expect(named(inputs, "web").head?.renders).toMatchObject({
      base: { status: "failed" },
      head: { status: "rendered" },
    });
  });

  it.each([
    ["its parent is removed", {}, { "root.yaml": null }],
    [
      "it is moved out of its parent's sight",
      {},
      { "apps/web.yaml": null, "apps/off/web.yaml": family["apps/web.yaml"] },
    ],
    [
      "it is unlisted",
      { "apps/kustomization.yaml": { resources: ["web.yaml"] } },
      { "apps/kustomization.yaml": { resources: [], namespace: "a" } },
    ],
  ])("sees a child go when %s", async (_, more, change) => {
    const child = named(await loadChange({ ...family, ...more }, change), "web");
    expect([child.base?.parent, child.head]).toEqual(["root", undefined]);
  });
});

describe("broken declarations", () => {
  it("keeps the children of a parent that no longer renders", async () => {
    const inputs = await loadChange(family, { "apps/bad.yaml": "apiVersion: v1\nkind: A\nmetadata: [\n" });
    expect(named(inputs, "root").head?.renders.head).toMatchObject({
      status: "failed",
      location: { path: "apps/bad.yaml" },
    });
    expect(named(inputs, "web")).toMatchObject({ selection: "untouched", head: { parent: "root" } });
  });

  it("reports a file that no longer parses, and still plans the rest", async () => {
    const base = { "a.yaml": application("a", source("a")), "b.yaml": application("web", source("web")), ...web };
    const inputs = await loadChange(base, { "a.yaml": `${yaml(base["a.yaml"])}  bad: [\n`, ...edit });
    expect(inputs.problems).toMatchObject([
      { rule: "invalid-file", introduced: true, location: { path: "a.yaml", line: expect.any(Number) } },
    ]);
    expect(selected(inputs)).toEqual(["web"]);
  });

  it("reports an Application whose kind is misspelt", async () => {
    const { problems } = await loadChange(family, {
      "new.yaml": { ...application("new", source("web")), kind: "Aplication" },
    });
    expect(problems).toMatchObject([
      { rule: "invalid-file", message: expect.stringContaining('Did you mean "Application"?') },
    ]);
  });

  it("names the field of an invalid Application, once, when it is introduced", async () => {
    const bad = { "bad.yaml": application("bad", source("web", { targetRevision: 2 })) };
    expect((await loadChange(family, bad)).problems).toMatchObject([
      { message: expect.stringContaining("spec.source.targetRevision: expected string") },
    ]);
    expect((await loadChange({ ...family, ...bad }, edit)).problems).toEqual([]);
  });
});

describe("revisions", () => {
  it("moves only the sources that track the target branch", async () => {
    const revisions = {
      head: "HEAD",
      none: undefined,
      full: "refs/heads/main",
      tag: "v1.0.0",
      range: "1.x",
      branch: "stable",
    };
    const apps = Object.entries(revisions).map(([name, targetRevision]) =>
      application(name, source("web", { targetRevision, repoURL: "git@git.example.com:ACME/gitops" })),
    );
    const repository = new Repository({ "apps.yaml": apps, ...web });
    repository.branch("change", edit);
    const inputs = await loadBranch(repository);
    expect([selected(inputs), selected(inputs, "pinned")]).toEqual([
      ["full", "head", "none"],
      ["branch", "range", "tag"],
    ]);
  });

  it("renders both revisions of a changed pin, and fails one that does not exist", async () => {
    const pinned = (targetRevision: string) => ({ "app.yaml": application("web", source("web", { targetRevision })) });
    const repository = new Repository({ ...pinned("v1.0.0"), ...web });
    repository.git("tag", "-a", "-m", "One", "v1.0.0");
    repository.git("tag", "v1.1.0", repository.commit(edit));
    repository.branch("change", pinned(">=1.0.0, <2"));
    const { base, head } = named(await loadBranch(repository), "web");
    expect([dataOf(base?.renders.base), dataOf(head?.renders.head)]).toEqual([{ a: "1" }, { a: "2" }]);
    repository.branch("change", pinned("v9"));
    expect(named(await loadBranch(repository), "web").head?.renders.head).toMatchObject({
      status: "failed",
      cause: "revision",
    });
  });
});

describe("Applications that live elsewhere", () => {
  it("looks on the default branch for a promotion", async () => {
    const repository = new Repository({
      "apps.yaml": ["main", "prod"].map((name) => application(name, source("web", { targetRevision: name }))),
      ...web,
    });
    repository.branch("prod", { "apps.yaml": null });
    repository.branch("change", edit, "prod");
    const inputs = await loadBranch(repository, { base: "prod" });
    expect([selected(inputs), selected(inputs, "pinned")]).toEqual([["prod"], ["main"]]);
  });

  it("reads a configured repository, and says so when it cannot", async () => {
    const url = "https://git.example.com/acme/apps.git";
    const other = new Repository({
      "root.yaml": application("root", source("envs", { repoURL: url, helm: { valuesObject: { name: "shop" } } }), {
        destination: { namespace: "argocd" },
      }),
      ...rootChart,
    });
    const base = { ".syncplan.yaml": { repositories: [{ url }] }, ...web };
    const inputs = await loadChange(base, edit, { env: { SYNCPLAN_LOCAL_REPOSITORIES: `${url}=${other.path}` } });
    expect(inputs.applications).toMatchObject([
      { name: "shop", selection: "affected", head: { origin: undefined, parent: undefined } },
      { name: "root", selection: "neighbour" },
    ]);
    expect((await loadChange(base, edit)).problems).toMatchObject([
      { rule: "not-checked", message: expect.stringContaining("offline") },
    ]);
  });

  it("takes from Argo CD those that use this repository and that Git does not declare", async () => {
    const applications = [
      application("root", source("apps")),
      application("web", source("stale")),
      application("other", source("x", { repoURL: "https://git.example.com/b/c" })),
    ];
    const known = [{ instance: "default", applications, projects: [{ metadata: { name: "live" } }], clusters: [] }];
    const inputs = await loadChange({ ...family, "root.yaml": null }, edit, { known });
    expect(inputs.applications.map(({ name, selection, head }) => [name, selection, head?.parent])).toEqual([
      ["root", "neighbour", undefined],
      ["web", "affected", "root"],
    ]);
    expect(inputs.instances[0]?.projects.head).toMatchObject([{ object: { metadata: { name: "live" } } }]);
  });

  it("plans a hydrator's dry source, as manual when it is staged", async () => {
    const sourceHydrator = {
      drySource: source("web"),
      syncSource: { targetBranch: "live", path: "web" },
      hydrateTo: { targetBranch: "next" },
    };
    const app = application("web", {}, { source: undefined, sourceHydrator, syncPolicy: { automated: {} } });
    const repository = new Repository({ "app.yaml": app, ...web });
    repository.branch("change", edit);
    const inputs = await loadBranch(repository);
    expect(dataOf(named(inputs, "web").head?.renders.head)).toEqual({ a: "2" });
    expect(named(inputs, "web").head?.object.spec.syncPolicy?.automated).toBeUndefined();
    repository.branch("live", { "app.yaml": null });
    repository.branch("change", edit, "live");
    expect(named(await loadBranch(repository, { base: "live" }), "web")).toMatchObject({
      selection: "affected",
      head: { object: { spec: { syncPolicy: { automated: {} } } } },
    });
  });

  it("plans what CI renders into a branch", async () => {
    const config = {
      renderedBranches: [
        { branch: "rendered/*", source: { path: "chart", helm: { valueFiles: ["values-{path}.yaml"] } } },
      ],
    };
    const base = {
      ".syncplan.yaml": config,
      "app.yaml": application("web", source("prod", { targetRevision: "rendered/eu" })),
      ...chart("chart"),
      "chart/values-prod.yaml": "",
    };
    expect(
      dataOf(named(await loadChange(base, { "chart/values-prod.yaml": { tag: "v2" } }), "web").head?.renders.head),
    ).toEqual({ tag: "v2" });
  });
});

describe("what no Application reads", () => {
  it("plans a bare chart by its values files", async () => {
    const base = { ...chart("chart"), "chart/values-stage.yaml": "", "chart/values-prod.yaml": "" };
    const inputs = await loadChange(base, { "chart/values-prod.yaml": { tag: "v2" } });
    expect(inputs.applications).toMatchObject([
      { name: "chart-prod", environment: "prod", selection: "affected", head: { assumed: true } },
    ]);
    expect(inputs.assumptions.join()).toContain("automated sync and prune assumed");
  });

  it("plans bare overlays, and bare manifests", async () => {
    const overlay = { resources: ["../../web"] };
    const base = {
      ...web,
      "web/kustomization.yaml": { resources: ["a.yaml"] },
      "overlays/stage/kustomization.yaml": overlay,
      "overlays/prod/kustomization.yaml": overlay,
    };
    expect((await loadChange(base, edit)).applications.map(({ environment }) => environment)).toEqual([
      "prod",
      "stage",
    ]);
    expect(dataOf((await loadChange(web, edit)).applications[0]?.head?.renders.head)).toEqual({ a: "2" });
  });

  it("does not check, and does not fail, a chart that needs values from elsewhere", async () => {
    const base = { ...chart("lone"), "lone/templates/b.yaml": '# {{ required "host" .Values.host }}' };
    expect(
      named(await loadChange(base, { "lone/values.yaml": { tag: "v2" } }), "lone").head?.renders.head,
    ).toMatchObject({ status: "unchecked" });
  });

  it("points out that a fork's Applications name another repository", async () => {
    const inputs = await loadChange(family, edit, { url: "https://git.example.com/me/fork.git" });
    expect(inputs.assumptions.join()).toContain("add it to `aliases`");
    expect(
      selected(
        await loadChange({ ...family, ".syncplan.yaml": { aliases: [REPO_URL] } }, edit, {
          url: "https://git.example.com/me/fork.git",
        }),
      ),
    ).toEqual(["web"]);
  });

  it("does not call a Helmfile of a repository without Applications unchanged", async () => {
    expect((await loadChange({ "helmfile.yaml": { releases: [] } }, { "prod.yaml": { a: 1 } })).problems).toMatchObject(
      [{ rule: "not-checked" }],
    );
  });
});

describe("settings and projects", () => {
  const argocdCm = (data: Record<string, string>) => ({ "argocd/cm.yaml": configMap("argocd-cm", data) });

  it("reads argocd-cm, and an edit to it affects every Application", async () => {
    const data = {
      "application.resourceTrackingMethod": "label",
      "resource.exclusions": "- {apiGroups: [a], kinds: [B]}",
      "resource.customizations.ignoreDifferences.all": "jsonPointers: [/x]",
      "resource.customizations.health.argoproj.io_Application": "return {}",
      "resource.customizations": "apps/Deployment:\n  ignoreDifferences: |\n    jsonPointers: [/spec/replicas]",
    };
    const inputs = await loadChange({ ...family, ...argocdCm({}) }, argocdCm(data));
    expect(selected(inputs)).toEqual(["root", "web"]);
    expect(inputs.instances[0]?.settings.head).toMatchObject({
      trackingMethod: "label",
      exclusions: [{ apiGroups: ["a"], kinds: ["B"], clusters: [] }],
      ignoreDifferences: [
        { group: "apps", kind: "Deployment" },
        { group: "*", kind: "*", jsonPointers: ["/x"] },
      ],
      healthScripts: [{ groupKind: "argoproj.io/Application" }],
    });
    expect(
      selected(await loadChange({ ...family, ...argocdCm({}) }, argocdCm({ url: "https://argo.example.com" }))),
    ).toEqual([]);
  });

  it("reads them from the values of Argo CD's chart, without fetching it", async () => {
    const values = { "argo-cd": { configs: { params: { "controller.diff.server.side": true } } } };
    const inputs = await loadChange({ ...family, "argocd/values.yaml": values }, edit, {
      env: { SYNCPLAN_TOOLS_DIR: tempFolder() },
    });
    expect(inputs.instances[0]?.settings.head.serverSideDiff).toBe(true);
  });

  it("selects the Applications of an edited project", async () => {
    const project = (sourceRepos: string[]) => ({
      "apps/p.yaml": {
        apiVersion: "argoproj.io/v1alpha1",
        kind: "AppProject",
        metadata: { name: "p" },
        spec: { sourceRepos, destinations: [{ server: IN_CLUSTER }] },
      },
    });
    const inputs = await loadChange(
      { ...family, ...project([REPO_URL]), "apps/db.yaml": application("db", source("web"), { project: "p" }) },
      project([]),
    );
    expect(selected(inputs)).toEqual(["db", "root"]);
    expect(inputs.instances[0]?.projects.head).toMatchObject([{ parent: "root", origin: { path: "apps/p.yaml" } }]);
  });
});
