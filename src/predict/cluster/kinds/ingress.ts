import type { Json } from "../../../model/json.ts";
import { at, listAt, numberAt, objectAt, stringAt } from "../../../model/json.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Kind } from "./kind.ts";
import type { Link, LinkTarget, Route } from "./link.ts";
import { linksAt } from "./link.ts";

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
  return all.filter(({ target }) => target.port !== "use-annotation");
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

export const ingress: Kind = { groupKind: "networking.k8s.io/Ingress", links, routes };
