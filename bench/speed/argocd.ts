// A double of Argo CD's API in which every Application is synced and healthy, with objects as large as a cluster's.
import { fastify } from "fastify";
import type { ApplicationVersion } from "../../src/model/inputs/inputs.ts";
import { isObject, type Json, type JsonObject, objectAt } from "../../src/model/json.ts";
import { type Document, manifestOf } from "../../src/model/kube/document.ts";
import { ENVIRONMENTS } from "./generate.ts";

const TIME = "2026-01-01T00:00:00Z";
const health = { status: "Healthy" };

/** The fields of a value, as `managedFields` spells them. A list without names is one field. */
function fieldsOf(value: Json | undefined): JsonObject {
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [`f:${key}`, fieldsOf(one)]));
  const named = (Array.isArray(value) ? value : []).filter(isObject).filter((item) => item.name && !item.schema);
  return Object.fromEntries(named.map((item) => [`k:${JSON.stringify({ name: item.name })}`, fieldsOf(item)]));
}

function resourceOf({ object: application }: ApplicationVersion, document: Document) {
  const isNamespaced = document.ref.kind !== "CustomResourceDefinition";
  const ref = { ...document.ref, namespace: isNamespaced ? application.spec.destination.namespace : "" };
  const manifest = manifestOf(document);
  const id = `${application.metadata.name}:${ref.group}/${ref.kind}:${ref.namespace}/${ref.name}`;
  const annotations = { ...objectAt(manifest, "metadata", "annotations"), "argocd.argoproj.io/tracking-id": id };
  const metadata = {
    ...objectAt(manifest, "metadata"),
    ...(isNamespaced && { namespace: ref.namespace, annotations }),
  };
  const target = { ...manifest, metadata };
  const managedFields = [{ manager: "argocd-controller", operation: "Apply", time: TIME, fieldsV1: fieldsOf(target) }];
  const stamps = { uid: crypto.randomUUID(), resourceVersion: "1", creationTimestamp: TIME, managedFields };
  const live = { ...target, metadata: { ...metadata, ...stamps } };
  return { ...ref, targetState: JSON.stringify(target), liveState: JSON.stringify(live) };
}

/** Holds these Applications as they render on the head side. Resolves with the variables that lead syncplan to it. */
export async function startArgoCd(versions: ApplicationVersion[]) {
  const byName = new Map(versions.map((version) => [version.object.metadata.name, version]));
  const applicationOf = ({ object }: ApplicationVersion) => ({
    ...object,
    status: { health, sync: { status: "Synced" } },
  });
  const resourcesOf = (version: ApplicationVersion) => {
    const render = version.renders.head;
    return render?.status === "rendered" ? render.documents.map((document) => resourceOf(version, document)) : [];
  };
  const parts = {
    "": applicationOf,
    "/managed-resources": (version: ApplicationVersion) => ({ items: resourcesOf(version) }),
    "/resource-tree": (version: ApplicationVersion) => ({
      nodes: resourcesOf(version).map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name, health })),
    }),
  };
  const server = fastify({ forceCloseConnections: true });
  server.get("/api/version", () => ({ Version: "v3.4.3" }));
  server.get("/api/v1/projects", () => ({ items: [] }));
  server.get("/api/v1/clusters", () => ({
    items: ENVIRONMENTS.map((name) => ({ name, server: `https://${name}.example.com` })),
  }));
  server.get("/api/v1/applications", () => ({ items: versions.map(applicationOf) }));
  for (const [part, answer] of Object.entries(parts)) {
    server.get<{ Params: { name: string } }>(`/api/v1/applications/:name${part}`, ({ params }, reply) => {
      const version = byName.get(params.name);
      return version ? answer(version) : reply.code(404).send();
    });
  }
  const url = await server.listen({ host: "127.0.0.1", port: 0 });
  const variables = {
    ARGOCD_SERVER: url,
    ARGOCD_AUTH_TOKEN: "bench",
    // One deadline covers the requests for all Applications.
    SYNCPLAN_ARGOCD_TIMEOUT_SECONDS: "600",
    no_proxy: "127.0.0.1",
  };
  return { variables, stop: () => server.close() };
}
