import { at, stringAt } from "../../../model/json.ts";
import { kindPlace } from "../../../model/kube/reach.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { CLUSTER_ISSUER } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "../kinds/kind.ts";
import { dependencyWaits, specChanges } from "../kinds/link.ts";
import type { Operator } from "./operator.ts";
import { product } from "./operator.ts";

function issuerOf({ object, ref }: Manifest): Ref {
  const issuer = at(object, "spec", "issuerRef");
  const kind = stringAt(issuer, "kind") ?? "Issuer";
  const namespace = kind.includes("Cluster") ? "" : ref.namespace;
  return {
    group: stringAt(issuer, "group") ?? "cert-manager.io",
    kind,
    namespace,
    name: stringAt(issuer, "name") ?? "",
  };
}

const certificate: Kind = {
  groupKind: "cert-manager.io/Certificate",
  creates(manifest) {
    const hasMore = ["keystores", "additionalOutputFormats"].some((field) => at(manifest.object, "spec", field));
    return product(manifest, "Secret", ["{spec.secretName}"], hasMore ? undefined : ["tls.crt", "tls.key", "ca.crt"]);
  },
  // A missing issuer is a mistake only if Git declares other issuers, so all of them are read.
  reads: () => [kindPlace(CLUSTER_ISSUER)],
  // Without its issuer it stays `Issuing`, which Argo CD calls Progressing.
  waits: ({ stored }, cluster) => dependencyWaits(cluster, [issuerOf(stored)], "Progressing"),
  restartsOn: specChanges,
  links: (manifest) => [{ field: "spec.issuerRef", target: { type: "object", ref: issuerOf(manifest) } }],
};

export const certManager: Operator = {
  name: "cert-manager",
  kinds: [certificate],
  caInjectionAnnotation: "cert-manager.io/inject-",
};
