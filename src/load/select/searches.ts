import type { Json } from "../../model/json.ts";
import { equal, listAt, objectAt, stringAt } from "../../model/json.ts";
import { nodePortsOf } from "../../model/kube/admission.ts";
import type { Document } from "../../model/kube/document.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { containersOf, podSpecPath } from "../../model/kube/pods.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { referencesOf } from "../../model/kube/references.ts";
import { matchPaths } from "../../model/path.ts";

/** A way to tell, before rendering it, that an Application may hold something that bears on a change. */
export interface Search {
  cluster: string;
  /** Each must match one of its files, or its spec. With none, every Application of the cluster is meant. */
  patterns: string[];
}

/** A rendered object of an affected Application, on the sides that have it. */
export interface ChangedDocument {
  cluster: string;
  namespace: string;
  before?: Document;
  after?: Document;
  /** `after`, or `before` for a removal. */
  document: Document;
}

const escaped = (text: string): string => text.replace(/[^\w-]/g, "\\$&");
const word = (text: string | number): string => `(?<![\\w.-])${escaped(String(text))}(?![\\w-])`;
const ofKind = (...kinds: string[]): string => `\\bkind"?: *["']?(${kinds.join("|")})\\b`;
const inNamespace = (namespace: string): string =>
  `(^ {0,4}"?namespace"?: *["']?|"namespace":")${escaped(namespace)}(?![\\w-])`;

const POLICY_KINDS = [
  "ValidatingAdmissionPolicy",
  "ValidatingAdmissionPolicyBinding",
  "ClusterPolicy",
  "ValidatingPolicy",
  "MutatingPolicy",
  "PolicyException",
];
/** A remote chart has no files to look in, so its name must do. */
const POLICIES = `${ofKind(...POLICY_KINDS)}|"chart":"[^"]*polic`;
const OTHER_ADMISSION = `${ofKind("ConstraintTemplate", "(Validating|Mutating)WebhookConfiguration")}|(constraints|mutations)\\.gatekeeper\\.sh`;
const NAMESPACE_RULES = `${ofKind("Namespace", "ResourceQuota", "LimitRange", "Policy")}|managedNamespaceMetadata`;

/** Where a chart is not named after its API group. */
const CHARTS_BY_GROUP: Readonly<Record<string, string>> = {
  "argoproj.io": "argo-(rollouts|workflows|events)",
  "gateway.networking.k8s.io": "gateway-api",
  "monitoring.coreos.com": "prometheus-(stack|operator)",
  "postgresql.cnpg.io": "cloudnative-pg",
};

function crdSearch({ group, kind }: Ref): string[] {
  const [product = ""] = group
    .replace(/(\.(x-)?k8s)?\.\w+$/, "")
    .split(".")
    .slice(-1);
  const remote = `("chart":"|name: |https://|oci://)[^"\\s]*${CHARTS_BY_GROUP[group] ?? escaped(product)}`;
  const local = `^ +"?kind"?: *["']?${escaped(kind)}\\b[^]*openAPIV3Schema`;
  return [
    `${local}|${remote}`,
    `${ofKind("CustomResourceDefinition")}|"chart":|^dependencies:|^helmCharts:|^ *- +https://`,
  ];
}

function isCustom({ group, kind }: Ref): boolean {
  const isArgoCds = group === "argoproj.io" && kind.startsWith("App");
  return (
    !isArgoCds && group.includes(".") && !/^(\w+|rbac\.authorization|flowcontrol\.apiserver)\.k8s\.io$/.test(group)
  );
}

function changesOnlyImages({ before, after }: ChangedDocument): boolean {
  const withoutImages = ({ text }: Document): string => text.replace(/\bimage"?: *"?[^\s"]+/g, "");
  return before !== undefined && after !== undefined && withoutImages(before) === withoutImages(after);
}

/** What a workload, a ConfigMap or a Secret offers to others or needs from them. Of another kind, anything may matter. */
function referenceSignature(document: Document): Json {
  const manifest = manifestOf(document);
  const podPath = podSpecPath(manifest);
  if (/^(Secret|ConfigMap)$/.test(document.ref.kind))
    return ["data", "stringData", "binaryData"].flatMap((field) => Object.keys(objectAt(manifest, field))).sort();
  if (!podPath) return document.hash;
  return [
    referencesOf(manifest)
      .map(({ kind, name, key }) => `${kind} ${name} ${key}`)
      .sort(),
    objectAt(manifest, ...podPath.slice(0, -1), "metadata", "labels"),
    containersOf(manifest).map((container) => listAt(container, "ports")),
  ];
}

/** The hosts, node ports and Gateways that an object claims or uses, and that others may too. */
function sharedNames({ document }: ChangedDocument): (string | number)[] {
  const manifest = /^(Service|Ingress|\w+Route)$/.test(document.ref.kind) ? manifestOf(document) : {};
  const names = ["spec.rules.*.host", "spec.hostnames.*"]
    .flatMap((pattern) => matchPaths(manifest, pattern))
    .flatMap((path) => stringAt(manifest, ...path) ?? []);
  return [...names, ...nodePortsOf(manifest)];
}

function* patternsFor(changed: ChangedDocument): Generator<string[]> {
  const { before, after, document } = changed;
  const { ref } = document;
  if (ref.group === "argoproj.io" && ref.kind.startsWith("App")) return;
  const namespace = ref.kind === "Namespace" ? ref.name : changed.namespace;
  // Whatever changes, a policy or a quota may object.
  yield [POLICIES];
  yield [NAMESPACE_RULES, word(namespace)];
  if (changesOnlyImages(changed)) return;
  yield [OTHER_ADMISSION];
  if (after && isCustom(ref)) yield crdSearch(ref);

  if (!before || !after || !equal(referenceSignature(before), referenceSignature(after)))
    yield [inNamespace(namespace)];
  for (const name of sharedNames(changed)) yield [word(name)];
  if (/Route$/.test(ref.kind)) yield [ofKind("Gateway")];
  if (POLICY_KINDS.includes(ref.kind) || (!after && /^(Namespace|CustomResourceDefinition)$/.test(ref.kind))) yield [];
  else if (ref.kind === "CustomResourceDefinition") {
    yield [escaped(`${ref.name.slice(ref.name.indexOf(".") + 1)}/`)];
    if (!before) yield [word(ref.name)];
  } else if (!after && /^(Gateway|Cluster\w+)$/.test(ref.kind)) yield [word(ref.name)];
}

export function searchesFor(changed: ChangedDocument): Search[] {
  return [...patternsFor(changed)].map((patterns) => ({ cluster: changed.cluster, patterns }));
}

/** What a rule that the first searches found depends on in its turn: a quota on its namespace, a policy on its parameters. */
export function searchesBehind(
  { cluster, namespace, document }: ChangedDocument,
  changedNamespaces: ReadonlySet<string>,
): Search[] {
  if (document.ref.kind === "ResourceQuota" && changedNamespaces.has(namespace))
    return [{ cluster, patterns: [inNamespace(namespace)] }];
  const parameters =
    document.ref.kind === "ValidatingAdmissionPolicyBinding"
      ? stringAt(manifestOf(document), "spec", "paramRef", "name")
      : undefined;
  return parameters ? [{ cluster, patterns: [word(parameters)] }] : [];
}
