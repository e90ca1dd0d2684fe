import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { loadChange, named, namesIn, selected, surveyOf } from "../support/loading.ts";
import { applicationSet, argoSecret, configMap } from "../support/manifests.ts";
import { REPO_URL, Repository } from "../support/repository.ts";
import { SET_URL, setCases, setFiles } from "./set-cases.ts";

const web = { "web/a.yaml": configMap("a") };
const edit = { "web/a.yaml": configMap("a", { a: "2" }) };
const one = [{ list: { elements: [{ a: "x" }] } }];

describe("generators", () => {
  it.each(setCases)("follows Argo CD on %s", async (_, set, names) => {
    const { applications, skipped } = await surveyOf(
      new Repository({ ...setFiles, ...web, "set.yaml": set }, { url: SET_URL }),
    );
    expect(applications.flatMap(({ name, head }) => (head?.set ? name : []))).toEqual(names ?? []);
    expect(skipped).toHaveLength(names?.every((name) => /^[a-z0-9-]+$/.test(name)) ? 0 : 1);
  });

  it("evaluates Go templates as Argo CD does", async () => {
    const { params, templates, recorded } = JSON.parse(
      readFileSync(new URL("go-templates.json", import.meta.url), "utf8"),
    );
    const set = applicationSet([{ list: { elements: [params] } }], "x", "web", { goTemplate: true });
    Object.assign(set.spec.template.metadata, { annotations: { ...templates } });
    const { applications, skipped } = await surveyOf({ ...web, "set.yaml": set });
    expect(skipped).toEqual([]);
    expect(Object.values(applications[0]?.head?.object.metadata.annotations ?? {})).toEqual(recorded);
  });

  it("adds the finalizer unless resources are preserved, and keeps the project from a patch", async () => {
    const version = async (more: object) =>
      (await surveyOf({ ...web, "set.yaml": applicationSet(one, "x", "web", more) })).applications[0]?.head;
    expect(await version({ templatePatch: "spec: {project: other}" })).toMatchObject({
      set: { name: "set", policy: "sync" },
      object: { metadata: { finalizers: ["resources-finalizer.argocd.argoproj.io"] }, spec: { project: "default" } },
    });
    expect(
      await version({ syncPolicy: { preserveResourcesOnDeletion: true, applicationsSync: "create-only" } }),
    ).toMatchObject({
      set: { policy: "create-only" },
      object: { metadata: { finalizers: [] } },
    });
  });

  it("follows a change to a generator's file", async () => {
    const set = applicationSet(
      [{ git: { repoURL: REPO_URL, revision: "HEAD", files: [{ path: "envs/*.yaml" }] } }],
      "{{name}}",
      "web",
    );
    const inputs = await loadChange(
      { ...web, "set.yaml": set, "envs/a.yaml": { name: "a" }, "envs/b.yaml": { name: "b" } },
      { "envs/b.yaml": { name: "c" } },
    );
    expect(selected(inputs)).toEqual(["b", "c"]);
    expect([named(inputs, "b").head, named(inputs, "c").base]).toEqual([undefined, undefined]);
  });

  it("leaves out only the Applications that share a name", async () => {
    const { applications, skipped } = await surveyOf({
      ...web,
      "set.yaml": applicationSet([...one, ...one, { list: { elements: [{ a: "z" }] } }], "{{a}}", "web"),
    });
    expect([applications, skipped]).toMatchObject([
      [{ name: "z" }],
      [{ cause: { output: expect.stringContaining("duplicate name: x") } }],
    ]);
  });

  it("fails a change that generates a name that Kubernetes refuses", async () => {
    const set = applicationSet(
      [{ git: { repoURL: REPO_URL, directories: [{ path: "envs/*" }] } }],
      "{{path.basename}}",
      "web",
    );
    const { problems } = await loadChange({ ...web, "set.yaml": set, "envs/qa/a": "" }, { "envs/My_Lab/a": "" });
    expect(problems).toMatchObject([
      { rule: "invalid-file", introduced: true, message: expect.stringContaining("My_Lab") },
    ]);
  });

  it("keeps one set's error from the others that are evaluated with it", async () => {
    const sets = ["{{ .a }}1", '{{ fail "no" }}', "{{ .a }}3"].map((name, index) => ({
      ...applicationSet(one, name, "web", { goTemplate: true }),
      metadata: { name: `set-${index}` },
    }));
    const { applications, skipped } = await surveyOf({ ...web, "sets.yaml": sets });
    expect([applications, skipped]).toMatchObject([
      [{ name: "x1" }, { name: "x3" }],
      [{ source: { kind: "ApplicationSet", name: "set-1" } }],
    ]);
  });

  it("refuses quickly a matrix past the limit", async () => {
    const list = { list: { elements: Array.from({ length: 500 }, () => ({})) } };
    await expect(
      surveyOf({ "set.yaml": applicationSet([{ matrix: { generators: [list, list] } }], "x", "web") }),
    ).rejects.toThrow("SYNCPLAN_MAX_APPLICATIONS");
  });
});

describe("a set that cannot be evaluated", () => {
  const base = { ...web, "set.yaml": applicationSet(one, "{{ .a }}", "web", { goTemplate: true }) };

  it.each([
    ["{{ .b }}", "invalid-file", 'no entry for key "b"'],
    ["{{ .a | fromTheFuture }}", "not-checked", "fromTheFuture"],
  ])("reports %s, and removes no Application", async (name, kind, words) => {
    const inputs = await loadChange(base, {
      "set.yaml": applicationSet(one, name, "web", { goTemplate: true, goTemplateOptions: ["missingkey=error"] }),
    });
    expect(inputs.problems).toMatchObject([
      { rule: kind, message: expect.stringContaining(words), location: { path: "set.yaml" } },
    ]);
    expect(named(inputs, "x").selection).toBe("untouched");
  });

  it("is not checked where it needs a service, but only for the files that it could deploy", async () => {
    const outside = { ...web, "set.yaml": applicationSet([{ scmProvider: { github: {} } }], "{{repository}}", "web") };
    expect((await loadChange(outside, edit)).problems).toMatchObject([
      { rule: "not-checked", fix: expect.stringContaining("generators.set") },
    ]);
    expect((await loadChange(outside, { "README.md": "Hello" })).problems).toEqual([]);
    expect(await namesIn({ ...outside, ".syncplan.yaml": { generators: { set: [{ repository: "shop" }] } } })).toEqual([
      "shop",
    ]);
  });
});

describe("the clusters generator", () => {
  const set = (selector: object, path = "web") => ({
    ...web,
    "set.yaml": applicationSet([{ clusters: { selector, values: { v: "{{name}}" } } }], "app-{{values.v}}", path),
  });
  const prod = { matchLabels: { env: "prod" } };
  const known = {
    "eu.yaml": argoSecret("cluster", { name: "eu", server: "https://eu.example.com" }, { env: "prod" }),
    ".syncplan.yaml": { clusters: [{ name: "lab", labels: { env: "dev" } }] },
  };

  it("takes clusters from Secrets in Git and from configuration, and Argo CD's own only without a selector", async () => {
    expect(await namesIn({ ...known, ...set({}) })).toEqual(["app-eu", "app-in-cluster", "app-lab"]);
    expect(await namesIn({ ...known, ...set(prod) })).toEqual(["app-eu"]);
  });

  it("plans a stand-in when none is known, says so, and bases no error on it", async () => {
    const inputs = await loadChange(set(prod), edit);
    expect(selected(inputs)).toEqual(["app-stand-in"]);
    expect(inputs.assumptions.join()).toContain("stand-in cluster");
    const found = await surveyOf(set(prod, "envs/{{metadata.labels.region}}"));
    expect(found.applications[0]?.head?.renders.head).toMatchObject({ status: "unchecked" });
    expect(found.unknownClusters).toMatchObject([{ labels: { env: "prod", region: "VALUE" } }]);
  });
});
