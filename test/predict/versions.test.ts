import { describe, expect, test } from "vitest";
import * as m from "../accuracy/random/manifests.ts";
import { bumped, edited, findingsOf, predict } from "./change.ts";

const web = m.deployment("web");
const claim = m.claim("data");
const policy = (syncOptions, automated = {}) => ({
  syncPolicy: { automated: { prune: true, ...automated }, syncOptions: ["CreateNamespace=true", ...syncOptions] },
});
const withOption = (manifest, option) =>
  m.annotate(structuredClone(manifest), { "argocd.argoproj.io/sync-options": option });
const syncOf = (plan) => plan.applications[0].sync;
const binding = (role) =>
  m.object("rbac.authorization.k8s.io/v1", "RoleBinding", "readers", {
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
    subjects: [{ apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: "readers" }],
  });
const endpoints = (ip) => m.object("v1", "Endpoints", "db", { subsets: [{ addresses: [{ ip }] }] });
const rebinding = (options) =>
  predict([binding("view")], [binding("edit")], { spec: policy(["ServerSideApply=true"]), ...options });

describe("what differs by version", () => {
  test.for([
    ["3.3.6", "fail"],
    ["3.4.3", "warn"],
  ])("on %s, removing a claim under the Application's Prune=false gives %s", ([argocd, verdict]) => {
    const plan = predict([web, claim], [web], { spec: policy(["Prune=false"]), argocd });
    expect(findingsOf(plan, "data-loss").length > 0).toBe(verdict === "fail");
    expect(plan.verdict === "fail").toBe(verdict === "fail");
  });

  test.for([
    ["3.0", "automatic"],
    ["3.1", "manual"],
  ])("on %s, a sync with automated.enabled: false is %s", ([argocd, trigger]) => {
    expect(syncOf(predict([web], [bumped(web)], { spec: policy([], { enabled: false }), argocd })).trigger).toBe(
      trigger,
    );
  });

  test.for([
    ["2.13", "succeeds"],
    ["2.14", "hangs"],
  ])("on %s, a sync with Prune=confirm %s", ([argocd, outcome]) => {
    const guarded = withOption(m.configMap("old"), "Prune=confirm");
    expect(syncOf(predict([web, guarded], [web], { argocd })).outcome).toBe(outcome);
  });

  test.for([
    ["2.14", "automatic"],
    ["3.0", "none"],
  ])("on %s, the sync for a changed Endpoints is %s", ([argocd, trigger]) => {
    expect(syncOf(predict([web, endpoints("192.0.2.1")], [web, endpoints("192.0.2.2")], { argocd })).trigger).toBe(
      trigger,
    );
  });

  test.for([
    ["3.4.4", "succeeds"],
    ["3.4.5", "fails"],
    ["3.5", "fails"],
  ])("on %s, a new roleRef under server-side apply %s", ([argocd, outcome]) => {
    expect(syncOf(rebinding({ argocd })).outcome).toBe(outcome);
  });

  test.for([
    ["3.3", "succeeds"],
    ["3.4.3", "fails"],
  ])("on %s, a new roleRef under Replace=true %s", ([argocd, outcome]) => {
    expect(syncOf(rebinding({ argocd, spec: policy(["Replace=true"]) })).outcome).toBe(outcome);
  });

  test("a version without its patch number warns where the patch decides", () => {
    expect(findingsOf(rebinding({ argocd: "3.4" }), "version-assumed")).toMatchObject([{ severity: "warning" }]);
    expect(findingsOf(rebinding({ argocd: "3.4.3" }), "version-assumed")).toEqual([]);
  });
});

test("a hang says when the controller's sync timeout ends it", () => {
  const guarded = withOption(m.configMap("old"), "Prune=confirm");
  const plan = predict([web, guarded], [web], { settings: { syncTimeoutSeconds: 600 } });
  expect(findingsOf(plan, "prune-confirm")[0].message).toContain("until Argo CD ends it, after 10 minutes");
});

describe("manifest-generate-paths", () => {
  const findingsWith = (paths, options = {}) => {
    const annotations = { "argocd.argoproj.io/manifest-generate-paths": paths };
    return findingsOf(predict([web], [bumped(web)], { annotations, ...options }), "outside-generate-paths");
  };

  test("an entry that lacks its slash is named, and the slash mends it", () => {
    expect(findingsWith("web")).toMatchObject([
      { severity: "warning", fix: expect.stringContaining("Put `/` before `web`") },
    ]);
    expect(findingsWith("/web")).toEqual([]);
  });

  test.for([
    ["3.3.6", 1],
    ["3.4.3", 0],
  ])("on %s, a space before an entry gives %i findings", ([argocd, count]) => {
    expect(findingsWith("/base; /web", { argocd })).toHaveLength(count);
  });

  test.for([
    ["3.4.3", true, "note"],
    ["3.4.3", false, "warning"],
    ["3.5.0", false, "note"],
  ])("with a hard refresh on %s and selfHeal %s, it is a %s", ([argocd, selfHeal, severity]) => {
    const options = { argocd, spec: policy([], { selfHeal }), settings: { hardRefreshEvery: "1h" } };
    expect(findingsWith("/base", options)).toMatchObject([{ severity }]);
  });
});

describe("a field that is newer than Argo CD, under server-side apply", () => {
  const renamed = edited(web, (copy) => Object.assign(copy.spec.template.spec, { hostnameOverride: "web" }));
  const spec = policy(["ServerSideApply=true"]);
  const severities = (base, head, options) =>
    findingsOf(predict([base], [head], { spec, ...options }), "invalid-manifest").map(({ severity }) => severity);

  test.for([
    [{ argocd: "3.4.3" }, ["error"]],
    [{ argocd: "3.4.3", argocdFrom: "assumed" }, ["warning"]],
    [{ argocd: "3.5.0" }, []],
    [{ argocd: "3.4.3", spec: policy([]) }, []],
    [{ argocd: "3.4.3", annotations: { "argocd.argoproj.io/compare-options": "ServerSideDiff=true" } }, []],
  ])("with %j gives %j", ([options, expected]) => {
    expect(severities(web, renamed, options)).toEqual(expected);
  });

  test("is let through where the target branch has it", () => {
    expect(severities(renamed, bumped(renamed), { argocd: "3.4.3" })).toEqual([]);
  });
});

test.for([[["ServerSideApply=true"]], [[]]])("with the options %j, a list item without its key fails", ([options]) => {
  const account = (secrets) => m.object("v1", "ServiceAccount", "web", { secrets });
  const plan = predict([account([])], [account([{ kind: "Secret" }])], { spec: policy(options) });
  expect(syncOf(plan).outcome).toBe("fails");
});

test("a pull secret with an empty name stops the comparison, unless the target branch has one too", () => {
  const unnamed = edited(web, (copy) => Object.assign(m.podSpec(copy), { imagePullSecrets: [{ name: "" }] }));
  expect(findingsOf(predict([web], [unnamed]), "invalid-manifest")).toMatchObject([
    { severity: "error", message: expect.stringContaining("cannot compare") },
  ]);
  expect(predict([unnamed], [bumped(unnamed)]).verdict).toBe("pass");
});

test.for([
  ["a class", { runtimeClassName: "gvisor" }, "undeclared-reference"],
  ["a scheduling gate", { schedulingGates: [{ name: "example.com/quota" }] }, "paused-workload"],
])("%s from outside Git warns when it is new, and not once the target branch has it", ([, spec, rule]) => {
  const using = edited(web, (copy) => Object.assign(m.podSpec(copy), spec));
  const later = m.inWave(m.configMap("later"), 1);
  expect(findingsOf(predict([web, later], [using, later]), rule)).toMatchObject([{ severity: "warning" }]);
  expect(predict([using, later], [bumped(using), later]).verdict).toBe("pass");
});
