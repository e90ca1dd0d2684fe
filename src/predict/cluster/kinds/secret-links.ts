import { objectAt, stringAt, stringsIn } from "../../../model/json.ts";
import { podSpecPath } from "../../../model/kube/pods.ts";
import type { Ref } from "../../../model/kube/ref.ts";
import { formatPath } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import type { Manifest } from "../api/manifest.ts";
import { keysOf } from "../state/presence.ts";
import { type Link, secretLinks } from "./link.ts";

const NAMING_FIELDS: readonly [kind: string, RegExp][] = [
  ["Secret", /(^|\.)((\w*[sS]ecret(Key)?Ref|secret)\.name|\w*[sS]ecretName)$/],
  ["ConfigMap", /(^|\.)(\w*[cC]onfigMap(Key)?Ref|configMap)\.name$/],
];
/**
 * The fields to skip: `referencesOf` covers those of pods, and `privateKeySecretRef` names a Secret that is written.
 */
const NOT_READ = /\.(env|envFrom|volumes)\.|privateKeySecretRef/;

/** An object with no keys in Git is filled in later. */
function having(ref: Ref, key: string): Link["consent"] {
  return (_, cluster) => {
    const keys = keysOf(cluster, ref);
    return { refusal: keys.length && !keys.includes(key) ? `it has no key ${code(key)}` : undefined };
  };
}

/** The Secrets and ConfigMaps that a custom resource names for its operator. */
export function operatorInputLinks({ ref, content }: Manifest): Link[] {
  if (!ref.group.includes(".") || /Policy$|Definition$|^Application|^Ingress$/.test(ref.kind)) return [];
  if (!content.mentions("ecret") && !content.mentions("onfigMap")) return [];
  const object = content.object();
  return [...stringsIn(object.spec, ["spec"])].flatMap(([path, name]): Link[] => {
    const beside = (field: string): string | undefined => stringAt(object, ...path.slice(0, -1), field);
    const namespace = beside("namespace") ?? ref.namespace;
    const kind = NAMING_FIELDS.find(([, pattern]) => pattern.test(path.join(".")))?.[0];
    const isProduct = /Secret|Certificate/.test(ref.kind) && path.at(-1) !== "name";
    if (!namespace || !kind || isProduct || NOT_READ.test(path.join("."))) return [];
    const target: Ref = { group: "", kind, namespace, name };
    const key = path.at(-1) === "name" ? beside("key") : undefined;
    // Some operators write the key that they are given, as MariaDB's does with `generate`.
    const isRead =
      key && !Object.keys(objectAt(object, ...path.slice(0, -1))).some((one) => /^(generate|optional)$/.test(one));
    return [
      {
        field: formatPath(path, object),
        target: { type: "object", ref: target },
        isOftenBeyondGit: true,
        consent: isRead ? having(target, key) : undefined,
      },
    ];
  });
}

/** The logins for registries, of a pod template or a ServiceAccount. A pod starts without one if its image is public. */
export function pullSecretLinks(manifest: Manifest): Link[] {
  if (!manifest.content.mentions("imagePullSecrets")) return [];
  const holder = manifest.is("/ServiceAccount") ? [] : podSpecPath(manifest.object);
  return holder ? secretLinks(manifest, [...holder, "imagePullSecrets.*.name"].join(".")) : [];
}
