import { stringAt, stringsIn } from "../../../model/json.ts";
import { podSpecPath } from "../../../model/kube/pods.ts";
import { formatPath } from "../../../model/path.ts";
import type { Manifest } from "../api/manifest.ts";
import { type Link, type LinkTarget, secretLinks } from "./link.ts";

const SECRET_NAME = /(^|\.)(\w*[sS]ecret(Key)?Ref|secret)\.name$/;
/**
 * The fields to skip: `referencesOf` covers those of pods, and `privateKeySecretRef` names a Secret that is written.
 */
const NOT_READ = /\.(env|envFrom|volumes)\.|privateKeySecretRef/;

/** The Secrets from which a custom resource takes its operator's logins. */
export function secretRefLinks({ ref, content }: Manifest): Link[] {
  if (!ref.group.includes(".") || /Policy$|Definition$|^Application/.test(ref.kind) || !content.mentions("ecret"))
    return [];
  const object = content.object();
  return [...stringsIn(object.spec, ["spec"])].flatMap(([path, name]): Link[] => {
    const namespace = stringAt(object, ...path.slice(0, -1), "namespace") ?? ref.namespace;
    if (!namespace || !SECRET_NAME.test(path.join(".")) || NOT_READ.test(path.join("."))) return [];
    const target: LinkTarget = { type: "object", ref: { group: "", kind: "Secret", namespace, name } };
    return [{ field: formatPath(path, object), target, isOftenBeyondGit: true }];
  });
}

/** The logins for registries, of a pod template or a ServiceAccount. A pod starts without one if its image is public. */
export function pullSecretLinks(manifest: Manifest): Link[] {
  if (!manifest.content.mentions("imagePullSecrets")) return [];
  const holder = manifest.is("/ServiceAccount") ? [] : podSpecPath(manifest.object);
  return holder ? secretLinks(manifest, [...holder, "imagePullSecrets.*.name"].join(".")) : [];
}
