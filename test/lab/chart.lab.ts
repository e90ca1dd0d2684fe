// Argo CD installs syncplan's own chart. No container runs in the lab, so this shows what is admitted, and no more.
import { join } from "node:path";
import { expect, test } from "vitest";
import { application, source } from "../support/manifests.ts";
import { Repository, tempFolder } from "../support/repository.ts";
import { eventually } from "./access.ts";
import { ARGO } from "./argocd.ts";
import { kube } from "./kube.ts";

test.for([
  ["one-process", "restricted", {}],
  ["workers", "restricted", { workers: 2, policy: { repositories: [] } }],
  ["sandbox", "privileged", { sandbox: { enabled: true } }],
])("the chart installs with %s, under the %s standard", async ([variant, standard, valuesObject]) => {
  const name = `chart-${variant}`;
  const repository = new Repository({}, { path: tempFolder() });
  repository.git("--work-tree", join(import.meta.dirname, "../../deploy"), "add", "--all");
  repository.git("commit", "--message=Add the chart");
  repository.git("clone", "--bare", ".", `${process.env.LAB_STATE}/git/acme/${name}.git`);
  await kube("POST", "/api/v1/namespaces", {
    metadata: { name, labels: { "pod-security.kubernetes.io/enforce": standard } },
  });
  const from = source("syncplan", { repoURL: `https://git.example.com/acme/${name}.git`, helm: { valuesObject } });
  await kube("POST", `${ARGO}/applications`, application(name, from, { syncPolicy: { automated: {} } }));

  await eventually(async () => {
    const { status } = await kube("GET", `${ARGO}/applications/${name}`);
    expect(status).toMatchObject({ sync: { status: "Synced" }, health: { status: "Healthy" } });
  });
  const [{ spec }] = (await kube("GET", `/api/v1/namespaces/${name}/pods`)).items;
  expect(spec.containers[0].env).toContainEqual({ name: "SYNCPLAN_PLAN_CONCURRENCY", value: "4" });
  expect(spec.containers[0].securityContext.procMount).toBe(variant === "sandbox" ? "Unmasked" : undefined);
});
