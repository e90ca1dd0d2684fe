import { expect, test } from "vitest";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { runtime } from "../support/loading.ts";
import { application, applicationSet, chart, source } from "../support/manifests.ts";
import { REPO_URL, Repository, yaml } from "../support/repository.ts";
import { AUTOMATED, findingsOf } from "./change.ts";

function planChange(base, change) {
  const repository = new Repository(base);
  repository.branch("change", change);
  return plan({ repo: repository.path, base: "main", head: "change", runtime: runtime() });
}

test("a Namespace that the root holds beside a new Application exists", async () => {
  const added = (...more) =>
    planChange(
      { "web/web.yaml": m.deployment("web") },
      { "apps/web.yaml": [...more, application("web", source("web"))] },
    );
  expect(findingsOf(await added(), "missing-namespace")).toHaveLength(1);
  expect((await added(m.namespace("web"))).verdict).toBe("pass");
});

test("a project that its parent widens in the same merge forbids nothing, not even a kind of unknown scope", async () => {
  const project = (...namespaces) => ({
    ...m.object("argoproj.io/v1alpha1", "AppProject", "team"),
    spec: {
      sourceRepos: ["*"],
      destinations: namespaces.map((namespace) => ({ server: "*", namespace })),
      clusterResourceWhitelist: [{ group: "*", kind: "*" }],
    },
  });
  const files = {
    "apps/root.yaml": application("root", source("children"), AUTOMATED),
    "children/project.yaml": project("web"),
    "children/web.yaml": application("web", source("web"), { ...AUTOMATED, project: "team" }),
    "web/web.yaml": m.deployment("web"),
  };
  const guest = { ...m.widget("guest", "example.com"), metadata: { name: "guest", namespace: "extra" } };
  const elsewhere = { ...m.configMap("guest"), metadata: guest.metadata };
  const change = {
    "children/project.yaml": project("web", "extra"),
    "web/guest.yaml": [m.namespace("extra"), guest, elsewhere],
  };
  expect((await planChange(files, change)).verdict).toBe("pass");
});

test("Jobs that change through a value of the root chart have one cause, which says to sync the root first", async () => {
  const helm = { parameters: [{ name: "tag", value: "{{ .Values.tag }}" }] };
  const job = yaml(m.job("task")).replace("task:1.0", "task:{{ .Values.tag }}");
  const files = {
    ...chart("root"),
    ...chart("jobs"),
    "root/templates/apps.yaml": yaml(["a", "b"].map((name) => application(name, source("jobs", { helm })))),
    "jobs/templates/job.yaml": job,
  };
  const findings = findingsOf(await planChange(files, { "root/values.yaml": { tag: "v2" } }), "immutable-field");
  expect([findings.length, new Set(findings.map(({ cause }) => cause)).size]).toEqual([2, 1]);
  expect(findings[0].message).toContain("sync the root `root` first");
});

test("a folder that leaves a generator is a deletion, even under a parent that renders only in part", async () => {
  const set = applicationSet(
    [{ git: { repoURL: REPO_URL, revision: "main", directories: [{ path: "services/*" }] } }],
    "{{path.basename}}",
    "{{path}}",
  );
  const files = {
    "apps/root.yaml": application("root", source("bootstrap"), AUTOMATED),
    "bootstrap/kustomization.yaml": { resources: ["set.yaml", "https://git.example.com/other/base.git//crds?ref=v1"] },
    "bootstrap/set.yaml": set,
    "services/a/flags.yaml": m.configMap("a"),
    "services/b/flags.yaml": m.configMap("b"),
  };
  expect(findingsOf(await planChange(files, { "services/b": null }), "application-deleted")).toMatchObject([
    { severity: "error" },
  ]);
});
