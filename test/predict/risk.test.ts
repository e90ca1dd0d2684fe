import { expect, test } from "vitest";
import * as m from "../accuracy/random/manifests.ts";
import { edited, predict } from "./change.ts";
import { web } from "./objects.ts";

const tagged = (tag) => edited(web, (copy) => Object.assign(m.podSpec(copy).containers[0], { image: `web:${tag}` }));
const settings = (name) => m.object("v1", "ConfigMap", name, { data: { a: "b" } });
const role = (...verbs) =>
  m.object("rbac.authorization.k8s.io/v1", "Role", "web", { rules: [{ apiGroups: [""], resources: ["pods"], verbs }] });
const upgrading = (from, to) => ({
  chartUpgrades: [
    {
      name: "web",
      version: { from: "1.0.0", to: "1.1.0", major: false },
      appVersion: { from, to },
      notes: [],
      defaults: [],
    },
  ],
});

test.for([
  ["1.4.2", "1.5.0", "low"],
  ["3f9c2ab", "81d00c4", "low"],
  ["1041", "1042", "low"],
  ["0.4.1", "0.4.2", "low"],
  ["v0.4.2", "v0.5.0", "medium"],
  ["1.9", "2.0", "high"],
  ["16-alpine", "17-alpine", "high"],
])("an image that goes from %s to %s is of %s risk", ([from, to, level]) => {
  expect(predict([tagged(from)], [tagged(to)])).toMatchObject({ verdict: "pass", risk: { level } });
});

test("a chart's application counts, as do the rights that it gains", () => {
  const [base, head] = [[role("get")], [role("get", "list")]];
  expect(predict(base, head, upgrading("2.14", "3.0")).risk).toEqual({
    level: "high",
    reasons: ["`web` gets a new major version"],
  });
  expect(predict(base, head, upgrading("2.13", "2.14")).risk).toEqual({
    level: "medium",
    reasons: ["a role gains rights"],
  });
  expect(predict(head, base, upgrading("2.13", "2.14")).risk).toEqual({ level: "low", reasons: [] });
});

test("a deletion is of medium risk, unless it is of a ConfigMap that Kustomize generated", () => {
  expect(predict([web, settings("flags")], [web]).risk.level).toBe("medium");
  expect(predict([web, settings("flags-2bk5c8ctb9")], [web, settings("flags-kfm7kmb458")]).risk.level).toBe("low");
});

test("a silence does not hide a loss of data from the risk", () => {
  const config = { silence: [{ rule: "data-loss", reason: "Scratch disks" }] };
  expect(predict([web, m.claim("disk")], [web], { config })).toMatchObject({
    verdict: "pass",
    risk: { level: "high", reasons: ["it deletes data"] },
  });
});
