import { unique } from "../../util/group.ts";
import type { Json } from "../json.ts";
import { at, isObject, listAt, objectAt } from "../json.ts";
import type { Annotations } from "./hooks.ts";
import { valuesOf } from "./hooks.ts";
import { COMPARE_OPTIONS, SYNC_OPTIONS } from "./options.ts";

export type Support = "modelled" | "harmless" | "unsupported";
export type ArgoCdKind = "Application" | "ApplicationSet" | "AppProject";
type Table = ReadonlyMap<string, Support>;

/** `harmless`: it changes nothing that a plan reports. `unsupported`: it does, and syncplan does not follow it. */
function table(lists: Partial<Record<Support, string[]>>): Table {
  const supports = ["modelled", "harmless", "unsupported"] as const;
  return new Map(supports.flatMap((support) => (lists[support] ?? []).map((name) => [name, support])));
}

const words = (text: string): string[] => text.trim().split(/\s+/);
const under = (parent: string, names: string | string[]): string[] =>
  (typeof names === "string" ? words(names) : names).map((name) => `${parent}.${name}`);

const TOOLS = [
  ...under("directory", "disableExtensionFilter exclude include recurse jsonnet.extVars jsonnet.libs jsonnet.tlas"),
  ...under(
    "helm",
    `apiVersions fileParameters ignoreMissingValueFiles kubeVersion namespace parameters passCredentials releaseName
     skipCrds skipSchemaValidation skipTests valueFiles values valuesObject version`,
  ),
  ...under(
    "kustomize",
    `apiVersions commonAnnotations commonAnnotationsEnvsubst commonLabels components forceCommonAnnotations
     forceCommonLabels ignoreMissingComponents images kubeVersion labelIncludeTemplates labelWithoutSelector namePrefix
     nameSuffix namespace patches replicas version`,
  ),
  ...under("plugin", "env name parameters"),
];
const SOURCE = [...words("chart name path ref repoURL tagPrefix targetRevision"), ...TOOLS];

/** Paths below `spec`. One that is listed stands for all that is inside it. */
const FIELDS: Readonly<Record<ArgoCdKind, Table>> = {
  Application: table({
    modelled: [
      "project",
      ...under("destination", "name namespace server"),
      ...under("ignoreDifferences", "group jqPathExpressions jsonPointers kind managedFieldsManagers name namespace"),
      ...under("source", SOURCE),
      ...under("sources", SOURCE),
      ...under("sourceHydrator.drySource", [...words("path repoURL targetRevision"), ...TOOLS]),
      ...under("sourceHydrator", "hydrateTo.targetBranch syncSource.path syncSource.repoURL syncSource.targetBranch"),
      ...under("syncPolicy.automated", "allowEmpty enabled prune selfHeal"),
      ...under("syncPolicy", "managedNamespaceMetadata retry.limit retry.refresh syncOptions"),
    ],
    harmless: words("info revisionHistoryLimit syncPolicy.retry.backoff"),
  }),
  ApplicationSet: table({
    modelled: [
      ...words("applyNestedSelectors goTemplate goTemplateOptions template templatePatch"),
      // A generator that asks another system is reported where the set is expanded.
      ...under("generators", "clusterDecisionResource plugin pullRequest scmProvider selector"),
      ...under("generators.clusters", "flatList selector template values"),
      ...under("generators.git", "directories files pathParamPrefix repoURL revision template values"),
      ...under("generators.list", "elements elementsYaml template"),
      ...under("generators", "matrix.generators matrix.template merge.generators merge.mergeKeys merge.template"),
      ...under("ignoreApplicationDifferences", "jqPathExpressions jsonPointers name"),
      ...under("strategy", "type rollingSync.steps.matchExpressions rollingSync.steps.maxUpdate"),
      ...under("syncPolicy", "applicationsSync preserveResourcesOnDeletion"),
    ],
    harmless: words("generators.git.requeueAfterSeconds preservedFields strategy.deletionOrder"),
  }),
  AppProject: table({
    modelled: [
      ...words("clusterResourceBlacklist clusterResourceWhitelist namespaceResourceBlacklist"),
      ...words("namespaceResourceWhitelist sourceNamespaces sourceRepos"),
      ...under("destinations", "name namespace server"),
      ...under(
        "syncWindows",
        "andOperator applications clusters duration kind manualSync namespaces schedule timeZone",
      ),
    ],
    harmless: words("description orphanedResources roles syncWindows.description syncWindows.syncOverrun"),
    unsupported: words("destinationServiceAccounts permitOnlyProjectScopedClusters signatureKeys sourceIntegrity"),
  }),
};

/** Sync and compare options, by key or by `key=value`. Argo CD ignores a value that it does not know. */
const OPTIONS = table({
  modelled: words(`ApplyOutOfSyncOnly CreateNamespace Delete FailOnSharedResource Force IgnoreExtraneous Prune PruneLast
    Replace RespectIgnoreDifferences ServerSideApply ServerSideDiff SkipDryRunOnMissingResource`),
  harmless: words("ClientSideApplyMigration IncludeMutationWebhook PrunePropagationPolicy Validate"),
  unsupported: words("ClientSideApplyMigration=false PrunePropagationPolicy=orphan"),
});

const ANNOTATION_PREFIX = "argocd.argoproj.io/";
const ANNOTATIONS = table({
  modelled: words(
    "compare-options hook hook-delete-policy manifest-generate-paths skip-reconcile sync-options sync-wave",
  ),
  // Argo CD writes most of these itself, and those that it knows as labels do nothing as annotations.
  harmless: words(`application-set-refresh auto-label-cluster-info hydrate ignore-default-links ignore-healthcheck
    ignore-resource-updates installation-id instance kubernetes-version managed-by-url refresh secret-type tracking-id`),
  unsupported: words("client-side-apply-migration-manager deletion-approved ignore-restart-policy"),
});

/** Undefined for a field that Argo CD does not have, as far as syncplan knows. */
export function supportOfField(kind: ArgoCdKind, path: string): Support | undefined {
  const parent = path.includes(".") ? path.slice(0, path.lastIndexOf(".")) : undefined;
  return FIELDS[kind].get(path) ?? (parent === undefined ? undefined : supportOfField(kind, parent));
}

export function supportOfOption(option: string): Support | undefined {
  return OPTIONS.get(option) ?? OPTIONS.get(option.split("=")[0] ?? "");
}

export function supportOfAnnotation(name: string): Support | undefined {
  return name.startsWith(ANNOTATION_PREFIX) ? ANNOTATIONS.get(name.slice(ANNOTATION_PREFIX.length)) : "harmless";
}

const isFollowed = (support: Support | undefined): boolean => support === "modelled" || support === "harmless";

function isSet(value: Json | undefined): boolean {
  return Array.isArray(value) || isObject(value) ? Object.keys(value).length > 0 : Boolean(value);
}

const PARENTS = new Set(
  Object.entries(FIELDS).flatMap(([kind, fields]) =>
    [...fields.keys()].flatMap((path) =>
      [...path.matchAll(/\./g)].map(({ index }) => `${kind}:${path.slice(0, index)}`),
    ),
  ),
);

function* fieldsIn(kind: ArgoCdKind, value: Json | undefined, prefix: string): Generator<string> {
  for (const item of Array.isArray(value) ? value : [value]) {
    for (const [key, inner] of Object.entries(objectAt(item))) {
      const path = prefix + key;
      if (PARENTS.has(`${kind}:${path}`)) yield* fieldsIn(kind, inner, `${path}.`);
      else if (!isFollowed(FIELDS[kind].get(path)) && isSet(inner)) yield `spec.${path}`;
    }
  }
}

/** The annotations, and the options in them, that are unsupported or unknown. */
export function unsupportedAnnotations(annotations: Annotations): string[] {
  const options = [SYNC_OPTIONS, COMPARE_OPTIONS].flatMap((name) => valuesOf(annotations, name));
  return [
    ...Object.keys(annotations).filter((name) => !isFollowed(supportOfAnnotation(name))),
    ...options.filter((option) => !isFollowed(supportOfOption(option))),
  ];
}

/** The fields and sync options of one of Argo CD's objects that are unsupported or unknown. Undefined if none is. */
export function unsupportedIn(kind: ArgoCdKind, manifest: Json | undefined): string[] | undefined {
  const options = listAt(manifest, "spec", "syncPolicy", "syncOptions").map(String);
  const found = unique([
    ...fieldsIn(kind, at(manifest, "spec"), ""),
    ...options.filter((option) => !isFollowed(supportOfOption(option))),
  ]);
  return found.length ? found : undefined;
}
