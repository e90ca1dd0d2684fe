// The inventory names every field below `spec` in the CRDs of Argo CD 2.12.13 to 3.6, and every option and annotation
// in the source of 3.5.1. A set's template is an Application, so it is not listed again.
import { describe, expect, test } from "vitest";
import { supportOfAnnotation, supportOfField, supportOfOption } from "../../src/model/argocd/support.ts";
import { plan } from "../../src/plan/index.ts";
import * as m from "../accuracy/random/manifests.ts";
import { readJson } from "../lab/replay.ts";
import { runtime } from "../support/loading.ts";
import { application, source } from "../support/manifests.ts";
import { Repository } from "../support/repository.ts";
import { AUTOMATED } from "./change.ts";

const inventory = readJson(import.meta.dirname, "argocd-inventory.json");

describe("is modelled, harmless or unsupported", () => {
  test.for(["Application", "ApplicationSet", "AppProject"])("every field of an %s", (kind) => {
    expect(inventory[kind].filter((path) => !supportOfField(kind, path))).toEqual([]);
  });
  test("every option", () => expect(inventory.options.filter((option) => !supportOfOption(option))).toEqual([]));
  test("every annotation", () =>
    expect(inventory.annotations.filter((name) => !supportOfAnnotation(name))).toEqual([]));
});

const app = (more = {}) => application("web", source("web"), { ...AUTOMATED, ...more });
const withOption = (option) => app({ syncPolicy: { automated: {}, syncOptions: ["CreateNamespace=true", option] } });
const project = (more) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "AppProject",
  metadata: { name: "default", namespace: "argocd" },
  spec: {
    sourceRepos: ["*"],
    destinations: [{ server: "*", namespace: "*" }],
    clusterResourceWhitelist: [{ group: "*", kind: "*" }],
    ...more,
  },
});
const settings = (value, annotations = {}) => m.annotate({ ...m.configMap("settings"), data: { value } }, annotations);
const EDIT = { "web/settings.yaml": settings("two") };

const turningOff = (key) => ({ "argocd/cm.yaml": { ...m.configMap("argocd-cm"), data: { [key]: "false" } } });

function planChange(base, change) {
  const repository = new Repository({ "app.yaml": app(), "web/settings.yaml": settings("one"), ...base });
  repository.branch("change", change);
  return plan({ repo: repository.path, base: "main", head: "change", runtime: runtime() });
}

describe("what syncplan does not follow is not checked", () => {
  const signed = project({ signatureKeys: [{ keyID: "4AEE18F83AFDEB23" }] });
  test.for([
    [
      "spec.syncPolicy.cadence",
      { "app.yaml": app({ syncPolicy: { ...AUTOMATED.syncPolicy, cadence: "daily" } }) },
      EDIT,
    ],
    ["PrunePropagationPolicy=orphan", { "app.yaml": withOption("PrunePropagationPolicy=orphan") }, EDIT],
    ["spec.signatureKeys", { "project.yaml": signed }, EDIT],
    [
      "kustomize.enable: false",
      { "web/kustomization.yaml": { resources: ["settings.yaml"] } },
      turningOff("kustomize.enable"),
    ],
    ["cluster.inClusterEnabled: false", {}, turningOff("cluster.inClusterEnabled")],
    ["spec.signatureKeys", { "project.yaml": project({}) }, { "project.yaml": signed }],
    [
      "argocd.argoproj.io/sync-waves",
      {},
      { "web/settings.yaml": settings("one", { "argocd.argoproj.io/sync-waves": "1" }) },
    ],
  ])("%s", async ([name, base, change]) => {
    const { verdict, applications } = await planChange(base, change);
    expect(verdict).toBe("incomplete");
    expect(applications[0].reason).toContain(name);
  });

  test("unless it is harmless", async () => {
    expect((await planChange({ "app.yaml": withOption("Validate=false") }, EDIT)).verdict).toBe("pass");
  });

  test("or turns off a tool that the Application does not use", async () => {
    expect((await planChange(turningOff("helm.enable"), EDIT)).verdict).toBe("pass");
  });

  test("or on an Application that the change does not reach", async () => {
    const other = application("other", source("other"), { syncPolicy: { cadence: "daily" } });
    const { verdict } = await planChange({ "other.yaml": other, "other/settings.yaml": settings("one") }, EDIT);
    expect(verdict).toBe("pass");
  });
});
