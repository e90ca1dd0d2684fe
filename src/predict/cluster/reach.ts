import { declaredLinks } from "./registry.ts";
// The one answer to "which objects can meet?". Neighbours, circles and the keys of stored predictions follow from it.

import { stringAt } from "../../model/json.ts";
import { mayHaveNodePorts, nodePortsOf } from "../../model/kube/admission.ts";
import type { KubernetesApi } from "../../model/kube/api.ts";
import type { Document } from "../../model/kube/document.ts";
import { differsOnlyInImages, podSpecOf } from "../../model/kube/pods.ts";
import type { ManifestReach, Place } from "../../model/kube/reach.ts";
import { objectPlace } from "../../model/kube/reach.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { unique } from "../../util/group.ts";
import { CRD, NAMESPACE } from "./api/kind-names.ts";
import { Contents, Manifest } from "./api/manifest.ts";
import type { LinkTarget } from "./kinds/link.ts";
import { POD_CLASSES } from "./kinds/workload.ts";
import { kindOf, ROUTING_KINDS } from "./registry.ts";

function placeOfTarget(target: LinkTarget): Place {
  return target.type === "object" ? objectPlace(target.ref) : { type: "namespace", name: target.namespace };
}

function classesOf(manifest: Manifest): Place[] {
  const spec = manifest.content.mentions("ClassName") ? podSpecOf(manifest.object) : undefined;
  return POD_CLASSES.flatMap(([field, group, kind]): Place[] => {
    const name = stringAt(spec, field);
    return name ? [{ type: "object", group, kind, name }] : [];
  });
}

function claimsOf(manifest: Manifest): Place[] {
  if (manifest.is("/Service")) {
    const ports = mayHaveNodePorts(manifest.content.text()) ? nodePortsOf(manifest.object) : [];
    return ports.map((port) => ({ type: "claim", name: String(port), kinds: ["/Service"] }));
  }
  const routes = kindOf(manifest.ref).routes?.(manifest) ?? [];
  return routes.map(({ host }) => ({ type: "claim", name: host, kinds: ROUTING_KINDS }));
}

function definitionsIn(manifest: Manifest): Place[] {
  const { name } = manifest.ref;
  if (manifest.is(CRD)) return [{ type: "api", group: name.slice(name.indexOf(".") + 1) }];
  const kinds = kindOf(manifest.ref).defines?.(manifest) ?? [];
  return kinds.map((kind) => ({ type: "api", group: kind.slice(0, kind.indexOf("/")) }));
}

/** The writes that it has a say in. */
function admittedBy(manifest: Manifest): Place[] {
  const { admits } = kindOf(manifest.ref);
  if (!admits) return [];
  if (admits === "webhooks") return [{ type: "webhooks" }];
  const own = manifest.is(NAMESPACE) ? manifest.ref.name : manifest.ref.namespace;
  return [{ type: "policies", namespace: admits === "cluster" ? "" : own }];
}

/** What decides whether a cluster takes a write of this object, whatever the object holds. */
export function admissionOf({ group, kind, namespace }: Ref): Place[] {
  return [
    { type: "policies", namespace: "" },
    { type: "policies", namespace },
    { type: "webhooks" },
    { type: "api", group, kind },
  ];
}

/** What it depends on because of what it holds. */
function dependenciesOf(manifest: Manifest): Place[] {
  const { reads } = kindOf(manifest.ref);
  return [
    ...declaredLinks(manifest).map(({ target }) => placeOfTarget(target)),
    ...(reads?.(manifest) ?? []),
    ...classesOf(manifest),
  ];
}

export function reachOf(manifest: Manifest): ManifestReach {
  const { ref } = manifest;
  return {
    reads: [...admissionOf(ref), ...dependenciesOf(manifest)],
    writes: [
      manifest.is(NAMESPACE) ? { type: "namespace", name: ref.name } : objectPlace(ref),
      { type: "kind", group: ref.group, kind: ref.kind },
      ...claimsOf(manifest),
      ...definitionsIn(manifest),
      ...admittedBy(manifest),
    ],
  };
}

/** For a policy: what it depends on, and the writes that it admits. Those writes then depend on the same places. */
export function passedOnBy(manifest: Manifest): ManifestReach | undefined {
  const writes = admittedBy(manifest);
  return writes.length ? { writes, reads: dependenciesOf(manifest) } : undefined;
}

/** A new image changes nothing that another object can depend on, so only its admission matters. */
export function reachOfChange(before: Manifest | undefined, after: Manifest | undefined): ManifestReach {
  if (before && after && differsOnlyInImages(before.object, after.object))
    return { reads: admissionOf(after.ref), writes: [] };
  const sides = [before, after].flatMap((manifest) => (manifest ? reachOf(manifest) : []));
  return { reads: sides.flatMap(({ reads }) => reads), writes: sides.flatMap(({ writes }) => writes) };
}

/** Documents as a sync to `destination` places them. A custom kind's scope may be unknown, so it gets both. */
export function placedIn(api: KubernetesApi, destination: string, documents: Document[]): Manifest[] {
  const contents = new Contents();
  return documents.flatMap((document) => {
    const { ref } = document;
    const builtIn = api.resources.find(({ group, kind }) => kind === ref.kind && group === ref.group);
    const given = ref.namespace || destination;
    const isCertain = builtIn !== undefined || ref.namespace !== "";
    const namespaces = isCertain ? [builtIn?.namespaced === false ? "" : given] : unique([given, ""]);
    return namespaces.map(
      (namespace) => new Manifest({ ...document, ref: { ...ref, namespace } }, contents.of(document)),
    );
  });
}
