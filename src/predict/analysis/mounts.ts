import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../model/json.ts";
import { at, listAt, numberAt, stringAt } from "../../model/json.ts";
import { podSpecOf } from "../../model/kube/pods.ts";
import type { Ref } from "../../model/kube/ref.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
/** What a container finds at one of its paths. */
export interface Mount {
  container: Json;
  path: string;
  /** For a StatefulSet's template, the claim of its first pod. Absent for a volume that does not outlive its pod. */
  claim?: Ref;
  subPath: string;
  /** The template that the claim is made from. */
  template?: Json;
  volume?: Json;
}

export function mountsOf({ object, ref, content }: Manifest): Mount[] {
  const spec = content.mentions("volumeMounts") ? podSpecOf(object) : undefined;
  return listAt(spec, "containers").flatMap((container) =>
    listAt(container, "volumeMounts").map((mount) => {
      const name = stringAt(mount, "name");
      const template = listAt(object, "spec", "volumeClaimTemplates").find(
        (one) => at(one, "metadata", "name") === name,
      );
      const volume = listAt(spec, "volumes").find((one) => at(one, "name") === name);
      const first = numberAt(object, "spec", "ordinals", "start") ?? 0;
      const claimed = template
        ? `${name}-${ref.name}-${first}`
        : stringAt(volume, "persistentVolumeClaim", "claimName");
      return {
        container,
        path: (stringAt(mount, "mountPath") ?? "").replace(/\/$/, ""),
        claim: claimed
          ? { group: "", kind: "PersistentVolumeClaim", namespace: ref.namespace, name: claimed }
          : undefined,
        subPath: stringAt(mount, "subPath") ?? "",
        template,
        volume,
      };
    }),
  );
}

export function isSameStorage(a: Mount, b: Mount): boolean {
  return a.claim !== undefined && isDeepStrictEqual(a.claim, b.claim) && a.subPath === b.subPath;
}
