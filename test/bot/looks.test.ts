import { expect, it, onTestFinished } from "vitest";
import { withSnapshot } from "../../src/follow/argocd.ts";
import { readRuntimeSettings } from "../../src/io/settings/settings.ts";
import { ArgoDouble } from "./support/argocd.ts";

it("asks Argo CD for a merge's Applications by name, however many they are", async () => {
  const argo = await new ArgoDouble().start();
  onTestFinished(() => argo.server.close());
  argo.applications = Array.from({ length: 100 }, (_, index) => ({ metadata: { name: `app-${index}` }, spec: {} }));
  const wanted = argo.applications.slice(0, 20).map(({ metadata }) => ({ name: metadata.name, instance: "default" }));
  const found = await withSnapshot(readRuntimeSettings(argo.env()), wanted, async ({ candidates }) =>
    wanted.flatMap(candidates),
  );
  expect([found.length, argo.requests.filter((request) => !request.includes("?name="))]).toEqual([20, []]);
});
