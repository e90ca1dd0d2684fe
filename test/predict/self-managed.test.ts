import { expect, test } from "vitest";
import * as m from "../accuracy/random/manifests.ts";
import { bumped, edited, predict } from "./change.ts";

const controller = m.statefulSet("argocd-application-controller");
const repoServer = m.deployment("argocd-repo-server");
const settings = m.configMap("argocd-cm");
const binding = m.roleBinding("argocd-application-controller", "view");
const dashboard = m.deployment("argocd-server");
const ARGOCD = [controller, repoServer, settings, binding, dashboard];

const goingBackAfter = (part, ...replacements) =>
  predict(ARGOCD, [...ARGOCD.filter((other) => other !== part), ...replacements]).applications[0].goingBack;

test.for([
  ["a new controller", controller, [bumped(controller)], "rollout undo statefulset/argocd-application-controller"],
  ["a new repo-server", repoServer, [bumped(repoServer)], "rollout undo deployment/argocd-repo-server"],
  [
    "no repo-server",
    repoServer,
    [edited(repoServer, ({ spec }) => Object.assign(spec, { replicas: 0 }))],
    "syncplan render",
  ],
  ["new settings", settings, [{ ...settings, data: { main: "two" } }], "Apply the old ConfigMap `argocd-cm`"],
  ["the loss of its rights", binding, [], "Apply the old RoleBinding"],
])("an Argo CD that deploys itself is reverted by hand after %s", ([, part, replacements, advice]) => {
  const { summary, effects } = goingBackAfter(part, ...replacements);
  expect(summary).toContain("by hand");
  expect(effects.join()).toContain(advice);
});

test("but not after a change that cannot stop a sync", () => {
  expect(goingBackAfter(dashboard, bumped(dashboard)).summary).toBe("clean");
  expect(goingBackAfter(settings, m.annotate(structuredClone(settings), { note: "new" })).summary).toBe("clean");
});
