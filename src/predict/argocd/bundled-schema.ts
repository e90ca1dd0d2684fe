import type { Behaviour } from "../../model/argocd/behaviour.ts";
import { at } from "../../model/json.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Type } from "../cluster/api/type.ts";
import { checkSchema } from "../cluster/validation/schema.ts";
import type { Violation } from "../cluster/validation/violation.ts";
import type { SyncContext } from "./context.ts";

/**
 * Under server-side apply, Argo CD compares built-in kinds by a schema that it bundles, whatever the cluster's is. These
 * are the fields that each copy of gitops-engine's `pkg/utils/kube/scheme/parser.go` added, but for those of a status.
 */
const ADDED_FIELDS: readonly [keyof Behaviour, Record<string, string[]>][] = [
  [
    "diffsFieldsOf131",
    {
      "batch.v1.JobSpec": ["managedBy", "successPolicy"],
      "core.v1.PodResourceClaim": ["resourceClaimName", "resourceClaimTemplateName"],
      "core.v1.PodSecurityContext": ["appArmorProfile", "supplementalGroupsPolicy"],
      "core.v1.ResourceClaim": ["request"],
      "core.v1.SecurityContext": ["appArmorProfile"],
      "core.v1.ServiceSpec": ["trafficDistribution"],
      "core.v1.Volume": ["image"],
      "core.v1.VolumeMount": ["recursiveReadOnly"],
    },
  ],
  ["diffsFieldsOf132", { "core.v1.PodSecurityContext": ["seLinuxChangePolicy"], "core.v1.PodSpec": ["resources"] }],
  [
    "diffsFieldsOf133",
    {
      "autoscaling.v2.HPAScalingRules": ["tolerance"],
      "core.v1.Lifecycle": ["stopSignal"],
      "discovery.v1.EndpointHints": ["forNodes"],
      "storage.v1.CSIDriverSpec": ["nodeAllocatableUpdatePeriodSeconds"],
    },
  ],
  [
    "diffsFieldsOf134",
    {
      "core.v1.Container": ["restartPolicyRules"],
      "core.v1.EnvVarSource": ["fileKeyRef"],
      "core.v1.PodSpec": ["hostnameOverride"],
      "core.v1.VolumeProjection": ["podCertificate"],
    },
  ],
  [
    "diffsFieldsOf136",
    {
      "core.v1.PodSpec": ["schedulingGroup"],
      "storage.v1.CSIDriverSpec": ["preventPodSchedulingIfMissing", "serviceAccountTokenInSecrets"],
    },
  ],
];

function withoutFields(type: Type, lacking: [string, string[]][]): Type {
  const definitions = { ...type.definitions };
  for (const [name, fields] of lacking) {
    const definition = definitions[`io.k8s.api.${name}`];
    const kept = Object.entries(definition?.properties ?? {}).filter(([field]) => !fields.includes(field));
    if (definition) definitions[`io.k8s.api.${name}`] = { ...definition, properties: Object.fromEntries(kept) };
  }
  return { ...type, definitions };
}

/** The fields that an update brings in, and that Argo CD is too old to compare. Call it for a manifest that fits `type`. */
export function fieldsNewerThanArgoCd(context: SyncContext, target: Manifest, type: Type): Violation[] {
  const lacking = ADDED_FIELDS.filter(([flag]) => !context.settings.behaviour[flag])
    .flatMap(([, added]) => Object.entries(added))
    .filter(([, fields]) => fields.some(target.content.mentions));
  if (!type.builtIn || !lacking.length) return [];
  const bundled = withoutFields(type, lacking);
  const unknownIn = (manifest: Manifest): Violation[] =>
    checkSchema(manifest.typedObject, bundled).filter(({ type }) => type === "unknown-field");
  // The target branch is taken to work, so a field that it has is one that this Argo CD can compare.
  const baseline = context.cluster.facts.baselineOf(target.key)?.manifest;
  const old = baseline ? unknownIn(baseline).map(({ path }) => path.at(-1)) : [];
  return unknownIn(target)
    .filter(({ path }) => !old.includes(path.at(-1)) && at(target.object, ...path) !== null)
    .map(({ path }) => ({
      type: "unknown-field",
      path,
      detail: "is newer than the schema that this Argo CD compares with under server-side apply",
      likely: context.isVersionAssumed,
      fix: "Annotate the Application with `argocd.argoproj.io/compare-options: ServerSideDiff=true`, or upgrade Argo CD first.",
    }));
}
