import { RE2JS } from "re2js";
import type { Json } from "../../../model/json.ts";
import { at, isObject, listAt, objectAt, stringAt } from "../../../model/json.ts";
import { kindPlace } from "../../../model/kube/reach.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { code } from "../../../model/prose.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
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

function links(manifest: Manifest): Link[] {
  const store = linksAt(manifest, "spec.secretStoreRef", () => ({ type: "object", ref: storeOf(manifest) }));
  return store.map((link) => ({
    ...link,
    consent: ([found], cluster) => consentOf(found, cluster, manifest.ref.namespace),
  }));
}

function storeOf({ object, ref }: Manifest): Ref {
  const kind = stringAt(object, "spec", "secretStoreRef", "kind") ?? "SecretStore";
  const name = stringAt(object, "spec", "secretStoreRef", "name") ?? "";
  return { group: ref.group, kind, namespace: kind === "SecretStore" ? ref.namespace : "", name };
}

const externalSecret: Kind = {
  // Without its store it is not Ready, which Argo CD calls Degraded.
  waits: ({ stored }, cluster) => dependencyWaits(cluster, [storeOf(stored)], "Degraded"),
  restartsOn: specChanges,
  links,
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
