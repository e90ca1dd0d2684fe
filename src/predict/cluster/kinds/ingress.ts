import type { Json } from "../../../model/json.ts";
import { at, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import { kindPlace } from "../../../model/kube/reach.ts";
import { formatPath, matchPaths } from "../../../model/path.ts";
import { CLUSTER_ISSUER } from "../api/kind-names.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Product } from "../state/facts.ts";
import type { Kind } from "./kind.ts";
import type { Link, LinkTarget, Route } from "./link.ts";
import { linksAt, secretLinks } from "./link.ts";

const TLS_SECRETS = "spec.tls.*.secretName";

/** The Secrets that cert-manager makes for an Ingress or a Gateway that asks it to. */
export function issuedSecrets({ content }: Manifest, pattern: string): Product[] {
  if (!/cert-manager\.io\/(cluster-)?issuer|kubernetes\.io\/tls-acme/.test(content.text())) return [];
  const object = content.object();
  return matchPaths(object, pattern).map((path) => ({ kind: "Secret", name: stringAt(object, ...path) ?? "" }));
}

const ISSUER_ANNOTATION = "cert-manager.io/cluster-issuer";

function issuerLinks({ object }: Manifest): Link[] {
  const annotations = objectAt(object, "metadata", "annotations");
  const name = stringAt(annotations, ISSUER_ANNOTATION);
  if (!name || "cert-manager.io/issuer-kind" in annotations) return [];
  const ref = { group: "cert-manager.io", kind: "ClusterIssuer", namespace: "", name };
  return [{ field: formatPath(["metadata", "annotations", ISSUER_ANNOTATION]), target: { type: "object", ref } }];
}

function links(manifest: Manifest): Link[] {
  const toService = (backend: Json | undefined): LinkTarget => ({
    type: "object",
    ref: { group: "", kind: "Service", namespace: manifest.ref.namespace, name: stringAt(backend, "name") ?? "" },
    port: numberAt(backend, "port", "number") ?? stringAt(backend, "port", "name"),
  });
  const all = ["spec.defaultBackend.service", "spec.rules.*.http.paths.*.backend.service"].flatMap((pattern) =>
    linksAt(manifest, pattern, toService),
  );
  // AWS's controller reads such a backend from an annotation.
  const backends = all.filter(({ target }) => target.port !== "use-annotation");
  return [...backends, ...secretLinks(manifest, TLS_SECRETS), ...issuerLinks(manifest)];
}

function routes({ object }: Manifest): Route[] {
  const annotations = objectAt(object, "metadata", "annotations");
  // A canary shares its host and path on purpose.
  if (annotations["nginx.ingress.kubernetes.io/canary"] === "true") return [];
  const scope =
    stringAt(object, "spec", "ingressClassName") ?? stringAt(annotations, "kubernetes.io/ingress.class") ?? "";
  return listAt(object, "spec", "rules").flatMap((rule) =>
    listAt(rule, "http", "paths").map((path) => ({
      scope,
      host: stringAt(rule, "host") ?? "*",
      match: `${stringAt(path, "path") ?? "/"}${at(path, "pathType") === "Exact" ? " exactly" : ""}`,
    })),
  );
}

export const ingress: Kind = {
  groupKind: "networking.k8s.io/Ingress",
  links,
  routes,
  // A missing issuer is a mistake only if Git declares other issuers, so all of them are read.
  reads: (manifest) => (issuerLinks(manifest).length ? [kindPlace(CLUSTER_ISSUER)] : []),
  creates: (manifest) => issuedSecrets(manifest, TLS_SECRETS),
};
