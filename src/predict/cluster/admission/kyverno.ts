import { matchPaths } from "../../../model/path.ts";
// Kyverno decides what its policies match, exempt and enforce. This file holds only what its CLI cannot be told or given.

import type { Json, JsonObject } from "../../../model/json.ts";
import { at, listAt, objectAt } from "../../../model/json.ts";
import { withField } from "../../../model/path.ts";
import type { Manifest } from "../api/manifest.ts";
import { pluralOf } from "../api/plural.ts";
import { KYVERNO_CEL } from "../operators/kyverno.ts";
import { asSent } from "../state/answers.ts";

/** As Kyverno's chart installs it, its webhook leaves these alone. */
const EXEMPT_NAMESPACES = ["kube-system", "kube-public", "kube-node-lease", "kyverno"];
/**
 * Matches the CEL libraries that read the cluster, a registry or a URL. Their methods match too, as a variable can hold
 * one.
 */
const CEL_CALLS_OUT =
  /(?<![\w.'"/-])(http|resource|globalContext|image)\s*\.\s*(get|list|post|client)\w*\s*\(|(?<![\w'"])(Get|List|Post|GetMetadata|Client)(?![\w'"])|(?<![\w.'"/-])http(?![\w:'"-])/;
/** The CLI gives a CEL policy every write as a creation, and a custom resource as another kind. */
const READS_OPERATION = /\boldObject\b|request\.\??operation/;
const READS_KIND = /\b(object|request)\.\??(kind|apiVersion|resource)\b/;

export type AdmissionOperation = "CREATE" | "UPDATE" | "DELETE";

/** A write, as far as the form of a policy depends on it. */
export interface KyvernoSubject {
  operation: AdmissionOperation;
  /** For a custom resource. `celKind` is the built-in kind that it is shown as. */
  custom?: { group: string; version: string; plural: string; celKind: string };
}

/** What the CLI can run of a policy, and whether some of it is left out. */
export interface RunnablePolicy {
  object?: JsonObject;
  isPartial: boolean;
}

export function isInForce({ ref, object }: Manifest, namespace: string): boolean {
  const isOff = [at(object, "spec", "admission"), at(object, "spec", "evaluation", "admission", "enabled")].includes(
    false,
  );
  const isElsewhere = ref.namespace !== "" && ref.namespace !== namespace && ref.kind !== "PolicyException";
  return (
    !isOff &&
    !isElsewhere &&
    !EXEMPT_NAMESPACES.includes(namespace) &&
    at(object, "spec", "evaluation", "mode") !== "JSON"
  );
}

/** False only for a policy that certainly does no more than report. */
export function mayRefuseOrChange({ ref, object }: Manifest): boolean {
  if (ref.group !== KYVERNO_CEL) return /"enforce"|"mutate":/i.test(JSON.stringify(object.spec));
  const actions = listAt(object, "spec", "validationActions");
  return !actions.length || actions.includes("Deny");
}

function* expressionsIn(value: Json | undefined, key = ""): Generator<string> {
  if (typeof value === "string" && /expression$/i.test(key)) yield value;
  for (const [name, item] of Object.entries(typeof value === "object" && value ? value : {}))
    yield* expressionsIn(item, name);
}

function runnableRules(policy: JsonObject): RunnablePolicy {
  const rules = listAt(policy, "spec", "rules").filter(
    (rule) =>
      at(rule, "validate") || at(rule, "verifyImages") || (at(rule, "mutate") && !at(rule, "mutate", "targets")),
  );
  const offline = rules.filter((rule) => !callsOut(rule));
  return {
    object: offline.length ? withField(policy, ["spec", "rules"], offline) : undefined,
    isPartial: offline.length < rules.length,
  };
}

/** Whether a rule reads the cluster, a registry or a URL. Such a rule never reaches the CLI. */
function callsOut(value: Json | undefined, key = ""): boolean {
  if (/^(apiCall|imageRegistry|globalReference|verifyImages|paramKind)$/i.test(key)) return true;
  if (key === "context" && listAt(value).some((entry) => at(entry, "configMap"))) return true;
  if (key === "validate" && at(value, "manifests")) return true;
  if (/^(pattern|anyPattern|patchStrategicMerge)$/.test(key)) return false;
  return Object.entries(typeof value === "object" && value ? value : {}).some(([name, item]) => callsOut(item, name));
}

/** The match rules that cover the write, rewritten for how the CLI presents it: as a creation, of a built-in kind. */
function presented(rules: Json[], { operation, custom }: KyvernoSubject): Json[] {
  const covers = (rule: Json, field: string, value: string): boolean =>
    listAt(rule, field).some((item) => item === value || item === "*" || item === "*/*");
  return rules.flatMap((rule): Json[] => {
    if (!covers(rule, "operations", operation)) return [];
    const creating = { ...objectAt(rule), operations: ["CREATE"] };
    if (!custom) return [creating];
    const isCovered =
      covers(rule, "apiGroups", custom.group) &&
      covers(rule, "apiVersions", custom.version) &&
      covers(rule, "resources", custom.plural);
    return isCovered
      ? [{ ...creating, apiGroups: [""], apiVersions: ["v1"], resources: [pluralOf(custom.celKind)] }]
      : [];
  });
}

function runnableCel({ ref, object }: Manifest, subject: KyvernoSubject): RunnablePolicy {
  const { operation, custom } = subject;
  const constraints = objectAt(object, "spec", "matchConstraints");
  const [resourceRules, excludeResourceRules] = ["resourceRules", "excludeResourceRules"].map((field) =>
    presented(listAt(constraints, field), subject),
  );
  const isException = ref.kind === "PolicyException";
  if (!isException && !resourceRules?.length) return { isPartial: false };
  const uses = (pattern: RegExp): boolean => [...expressionsIn(object.spec)].some((text) => pattern.test(text));
  const isBeyondCli =
    ref.kind.includes("Image") ||
    uses(CEL_CALLS_OUT) ||
    operation === "DELETE" ||
    (operation === "UPDATE" && uses(READS_OPERATION)) ||
    (custom !== undefined && (ref.kind.includes("Mutating") || uses(READS_KIND)));
  if (isBeyondCli) return { isPartial: true };
  const matching = { ...constraints, resourceRules, excludeResourceRules };
  return { object: isException ? object : withField(object, ["spec", "matchConstraints"], matching), isPartial: false };
}

/**
 * Makes each condition's name a string. The CLI would not load a policy in which YAML read one as a boolean or a
 * number.
 */
function withLabelsAsText(policy: JsonObject): JsonObject {
  const names = matchPaths(policy, "spec.matchConditions.*.name");
  return names.reduce((edited, path) => withField(edited, path, String(at(policy, ...path))), policy);
}

export function runnableForm(policy: Manifest, subject: KyvernoSubject): RunnablePolicy {
  const sent = policy.with(withLabelsAsText(asSent(policy)));
  if (policy.ref.group === KYVERNO_CEL) return runnableCel(sent, subject);
  return policy.ref.kind === "PolicyException" ? { object: sent.object, isPartial: false } : runnableRules(sent.object);
}
