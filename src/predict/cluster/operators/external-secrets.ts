import { RE2JS } from "re2js";
import type { Json } from "../../../model/json.ts";
import { at, isObject, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { kindPlace } from "../../../model/kube/reach.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { code } from "../../../model/prose.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind, NameUse } from "../kinds/kind.ts";
import type { Consent, Link } from "../kinds/link.ts";
import { consentFor, dependencyWaits, linksAt, maySelectNamespace, specChanges } from "../kinds/link.ts";
import type { ClusterState } from "../state/cluster.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product, secretMaker } from "./operator.ts";

/** Undefined where the keys come from the store, or from a template or a Secret that lies elsewhere. */
function secretKeys({ object }: Manifest): string[] | undefined {
  const target = at(object, "spec", "target");
  if (at(target, "template", "templateFrom") || at(target, "creationPolicy") === "Merge") return undefined;
  const templated = Object.keys(objectAt(target, "template", "data"));
  if (templated.length && at(target, "template", "mergePolicy") !== "Merge") return templated;
  if (listAt(object, "spec", "dataFrom").length) return undefined;
  return [...templated, ...listAt(object, "spec", "data").flatMap((entry) => stringAt(entry, "secretKey") ?? [])];
}

/** A pattern that does not compile is the operator's to refuse. */
function mayMatch(pattern: Json, text: string): boolean {
  try {
    return RE2JS.compile(String(pattern)).matcher(text).find();
  } catch {
    return true;
  }
}

function consentOf(store: Manifest | undefined, cluster: ClusterState, namespace: string): Consent {
  const conditions = store?.ref.namespace ? [] : listAt(store?.object, "spec", "conditions");
  const admits = (condition: Json): boolean =>
    listAt(condition, "namespaces").includes(namespace) ||
    listAt(condition, "namespaceRegexes").some((pattern) => mayMatch(pattern, namespace)) ||
    (isObject(at(condition, "namespaceSelector")) &&
      maySelectNamespace(cluster, at(condition, "namespaceSelector"), namespace));
  const isLeftOut = conditions.length > 0 && !conditions.some(admits);
  return consentFor(
    cluster,
    namespace,
    isLeftOut ? `its conditions leave out the namespace ${code(namespace)}` : undefined,
  );
}

function storeOf({ ref }: Manifest, reference: Json | undefined): Ref {
  const kind = stringAt(reference, "kind") ?? "SecretStore";
  const name = stringAt(reference, "name") ?? "";
  return { group: ref.group, kind, namespace: kind === "SecretStore" ? ref.namespace : "", name };
}

const STORES = ["spec.secretStoreRef", "spec.data.*.sourceRef.storeRef", "spec.dataFrom.*.sourceRef.storeRef"];

function links(manifest: Manifest): Link[] {
  return STORES.flatMap((pattern) =>
    linksAt(manifest, pattern, (reference) => ({ type: "object", ref: storeOf(manifest, reference) })),
  ).map((link) => ({ ...link, consent: ([found], cluster) => consentOf(found, cluster, manifest.ref.namespace) }));
}

/** The fetched keys that its template reads. With `dataFrom`, or logic in the template, Git does not tell. */
function namesUsed({ object }: Manifest): NameUse[] {
  if (listAt(object, "spec", "dataFrom").length) return [];
  const fetched = listAt(object, "spec", "data").map((entry) => stringAt(entry, "secretKey"));
  const texts = Object.values(objectAt(object, "spec", "target", "template", "data")).map(String);
  return texts
    .filter((text) => !/\{\{-?\s*(range|with|define|if)\b|\{\{-?\s*["`]/.test(text))
    .flatMap((text) => [...text.matchAll(/\{\{-?\s*\.(\w+)/g)])
    .map(([, key = ""]) => ({
      key,
      holds: fetched.includes(key),
      isClear: true,
      title: "has a template for a key that it does not fetch",
      message: `Its template reads ${code(`.${key}`)}, which is no ${code("secretKey")} of its ${code("data")}, so the Secret is not made as intended.`,
    }));
}

const externalSecret: Kind = {
  // Without its store it is not Ready, which Argo CD calls Degraded.
  waits: ({ stored }, cluster) =>
    dependencyWaits(cluster, [storeOf(stored, at(stored.object, "spec", "secretStoreRef"))], "Degraded"),
  restartsOn: specChanges,
  links,
  namesUsed,
  // A missing store is a mistake only if Git declares other stores, so all of them are read.
  reads: () => [kindPlace("external-secrets.io/ClusterSecretStore")],
  groupKind: "external-secrets.io/ExternalSecret",
  creates: (manifest) =>
    at(manifest.object, "spec", "target", "creationPolicy") === "None"
      ? []
      : product(manifest, "Secret", ["{spec.target.name}", OWN_NAME], secretKeys(manifest)),
};

export const externalSecrets: Operator = {
  name: "External Secrets",
  kinds: [externalSecret, secretMaker("kubernetes-client.io/ExternalSecret")],
};
