import { at, listAt, stringAt } from "../../../model/json.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import { dependencyWaits, linksAt, specChanges } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";
import { OWN_NAME, product, secretMaker } from "./operator.ts";

/** Undefined where the keys come from the store or from a template. */
function keysOf({ object }: Manifest): string[] | undefined {
  if (at(object, "spec", "dataFrom") || at(object, "spec", "target", "template")) return undefined;
  return listAt(object, "spec", "data").flatMap((entry) => stringAt(entry, "secretKey") ?? []);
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
  links: (manifest) => linksAt(manifest, "spec.secretStoreRef", () => ({ type: "object", ref: storeOf(manifest) })),
  groupKind: "external-secrets.io/ExternalSecret",
  creates: (manifest) => product(manifest, "Secret", ["{spec.target.name}", OWN_NAME], keysOf(manifest)),
};

export const externalSecrets: Operator = {
  name: "External Secrets",
  kinds: [externalSecret, secretMaker("kubernetes-client.io/ExternalSecret")],
};
