// Builds Inputs from plain manifests and predicts: no repository, no process and no mock.
import { loadKubernetesApi } from "../../src/io/kubernetes.ts";
import { loadJq } from "../../src/io/tools/jq.ts";
import { loadLua } from "../../src/io/tools/lua.ts";
import { checkSyntax } from "../../src/io/tools/syntax.ts";
import { applicationSchema } from "../../src/model/argocd/application.ts";
import { projectSchema } from "../../src/model/argocd/project.ts";
import { defaultSettings } from "../../src/model/argocd/settings.ts";
import { configSchema } from "../../src/model/config/config.ts";
import { splitApiVersion } from "../../src/model/kube/ref.ts";
import { predict as predictFrom } from "../../src/predict/index.ts";
import { annotate } from "../accuracy/random/manifests.ts";
import { application, IN_CLUSTER, source } from "../support/manifests.ts";

const api = await loadKubernetesApi("1.34");
export const evaluators = {
  apis: new Map([["1.34", api]]),
  jq: await loadJq(),
  lua: await loadLua(),
  syntax: checkSyntax,
};

export const AUTOMATED = { syncPolicy: { automated: { prune: true }, syncOptions: ["CreateNamespace=true"] } };

function documentOf(object) {
  const { apiVersion, kind, metadata } = object;
  const text = JSON.stringify(object);
  const ref = {
    group: splitApiVersion(apiVersion).group,
    kind,
    namespace: metadata.namespace ?? "",
    name: metadata.name ?? "",
  };
  return { ref, apiVersion, hash: text, text, origin: { path: `web/${metadata.name}.yaml`, line: 1 } };
}

/** One Application, `web`. Options that end in `After` apply to head alone. */
export function inputsOf(base, head, options = {}) {
  const {
    spec = AUTOMATED,
    specAfter = spec,
    render = {},
    renderAfter = render,
    settings,
    project,
    config = {},
  } = options;
  const {
    environment = "prod",
    kubernetesVersion = "1.34",
    assumed = false,
    now = "2026-03-02T12:00:00Z",
    live,
    argocd = "3.4",
    argocdFrom = "configuration",
  } = options;
  const version = (side, manifests, more, extra) => ({
    object: applicationSchema.parse(annotate(application("web", source("web"), more), options.annotations ?? {})),
    assumed,
    cluster: { name: "in-cluster", server: IN_CLUSTER, kubernetesVersion },
    renders: {
      [side]: {
        status: "rendered",
        documents: manifests
          .map(documentOf)
          .map((document) => (options.hasOrigin === false ? { ...document, origin: undefined } : document)),
        sources: [
          { repoURL: source("").repoURL, targetRevision: "main", revision: side, follows: "merge", charts: [] },
        ],
        unstable: [],
        placeholders: false,
        ...extra,
      },
    },
  });
  const both = (value) => ({ base: value, head: value });
  const projects = project ? [{ object: projectSchema.parse({ metadata: { name: "default" }, spec: project }) }] : [];
  return {
    repository: { url: source("").repoURL, targetBranch: "main" },
    commits: { base: "a".repeat(40), head: "b".repeat(40) },
    changedPaths: ["web/all.yaml"],
    paths: [{ path: "web/all.yaml", status: "read", readBy: ["default/web"], declares: [] }],
    now,
    config: configSchema.parse(config),
    instances: [
      {
        name: "default",
        argocdVersion: argocd,
        argocdVersionFrom: argocdFrom,
        settings: both({ ...defaultSettings(argocd), ...settings }),
        projects: both(projects),
        bootstrapped: [],
      },
    ],
    applications: [
      {
        name: "web",
        instance: "default",
        environment,
        selection: "affected",
        changedPaths: ["web/all.yaml"],
        base: version("base", base, spec, render),
        head: version("head", head, specAfter, renderAfter),
        live,
        chartUpgrades: options.chartUpgrades,
      },
    ],
    problems: [],
    assumptions: [],
  };
}

export function predict(base, head, options = {}) {
  const apis = new Map([[options.kubernetesVersion ?? "1.34", api]]);
  return predictFrom(inputsOf(base, head, options), { ...evaluators, apis }).plan;
}

export const findingsOf = (plan, rule) =>
  plan.applications.flatMap(({ findings }) => findings).filter((finding) => finding.rule === rule);

/** A copy, edited. */
export function edited(manifest, edit) {
  const copy = structuredClone(manifest);
  edit(copy);
  return copy;
}

export const bumped = (workload) =>
  edited(workload, (copy) => {
    const { spec } = (copy.spec.jobTemplate ?? copy).spec.template;
    spec.containers[0].image += "1";
  });
