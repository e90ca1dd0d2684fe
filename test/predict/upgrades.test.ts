import { describe, expect, it } from "vitest";
import { renderReport } from "../../src/report/index.ts";
import { edited, predict } from "./change.ts";

const chartUpgrades = [
  {
    name: "db",
    version: { from: "1.0.0", to: "2.0.0", major: true },
    notes: [{ file: "UPGRADE.md", title: "To 2.0.0", text: "Back up first." }],
    defaults: [{ key: "replicas", from: "1", to: "3" }],
  },
];
const upgradeOf = (base, head) => predict(base, head, { chartUpgrades }).applications[0].upgrade;

const version = (name, spec, storage = true) => ({
  name,
  served: true,
  storage,
  schema: { openAPIV3Schema: { type: "object", properties: { spec: { type: "object", ...spec } } } },
});
const crd = (...versions) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "dbs.example.com" },
  spec: { group: "example.com", scope: "Namespaced", names: { kind: "Db", plural: "dbs" }, versions },
});
const withSize = (size) => crd(version("v1", { properties: { size } }));
const role = (...rules) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRole",
  metadata: { name: "db" },
  rules: rules.map(([resources, verbs, resourceNames]) => ({ apiGroups: [""], resources, verbs, resourceNames })),
});

describe("a chart upgrade", () => {
  it("tells a CRD's versions and fields, each field once", () => {
    const nested = { type: "object", properties: { inner: { type: "string" } } };
    const before = crd(version("v1", { properties: { gone: nested } }), version("v1beta1", {}, false));
    const after = crd(version("v1", { properties: { fresh: nested }, required: ["fresh"] }, false), version("v2", {}));
    expect(upgradeOf([before], [after]).crds).toEqual([
      {
        name: "dbs.example.com",
        change: "changed",
        versionsAdded: ["v2"],
        versionsRemoved: ["v1beta1"],
        storageVersion: "v2",
        fieldsAdded: ["spec.fresh"],
        fieldsRemoved: ["spec.gone"],
        fieldsRestricted: ["spec.fresh"],
      },
    ]);
  });

  it.for([
    [{ enum: [1, 2] }, { enum: [1] }],
    [{}, { enum: [1] }],
    [{ maximum: 9 }, { maximum: 5 }],
    [{}, { minimum: 0 }],
    [{}, { "x-kubernetes-validations": [{ rule: "self > 0" }] }],
  ])("takes %j to %j for stricter, and the way back for nothing", ([loose, strict]) => {
    const [before, after] = [loose, strict].map((more) => withSize({ type: "integer", ...more }));
    expect(upgradeOf([before], [after]).crds).toMatchObject([{ fieldsRestricted: ["spec.size"] }]);
    expect(upgradeOf([after], [before]).crds).toEqual([]);
  });

  it("leaves out a CRD whose descriptions alone change", () => {
    const [before, after] = ["old", "new"].map((description) => withSize({ type: "integer", description }));
    expect(upgradeOf([before], [after]).crds).toEqual([]);
  });

  it("compares rights, however the rules are written", () => {
    const before = role([["pods", "services"], ["get"]], [["events"], ["*"]], [["secrets"], ["get"], ["own"]]);
    const after = role([["services", "secrets"], ["get"]], [["pods"], ["get", "list"]], [["events"], ["create"]]);
    expect(upgradeOf([before], [after])).toMatchObject({
      rightsGained: [
        { role: "ClusterRole/db", resource: "secrets", verbs: ["get"] },
        { role: "ClusterRole/db", resource: "pods", verbs: ["list"] },
      ],
      rightsLost: [{ resource: "events", verbs: ["*"] }],
    });
  });

  it("is summed up in the comment, with what restarts", async () => {
    const labels = { app: "db" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "db", image: "db:1" }] } };
    const before = {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "db" },
      spec: { selector: { matchLabels: labels }, template },
    };
    const after = edited(before, (copy) => {
      copy.spec.template.spec.containers[0].image = "db:2";
    });
    const comment = await renderReport(predict([before], [after], { chartUpgrades }), "markdown");
    for (const said of [
      "`2.0.0`, a major version",
      "Back up first.",
      "`replicas`: `1` → `3`",
      "operator runs: `Deployment/db`",
    ])
      expect(comment).toContain(said);
    expect(predict([before], [after]).applications[0].upgrade).toBeUndefined();
  });
});
