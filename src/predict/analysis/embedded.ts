// The texts inside manifests: the files of a ConfigMap or a Secret, and any field that holds a document of its own.
import { type Path, stringAt, stringsIn } from "../../model/json.ts";
import { withoutHashSuffix } from "../../model/kube/generated.ts";
import { CRD } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Change } from "../diff/changes.ts";

export interface EditedText {
  resource: Manifest;
  path: Path;
  /** The last key of its path, such as a file's name. */
  name: string;
  text: string;
  /** The text in its place before the change. */
  old?: string;
}

function decoded({ manifest }: Change, [top]: Path, text: string): string {
  return manifest.is("/Secret") && top === "data" ? Buffer.from(text, "base64").toString() : text;
}

/** Kustomize gives a generated object a new name whenever its content changes. */
export function predecessorOf(change: Change, changes: readonly Change[]): Change | undefined {
  if (change.before) return change;
  const { groupKind, ref } = change.manifest;
  return changes.find(
    ({ manifest, after }) =>
      !after && manifest.is(groupKind) && withoutHashSuffix(manifest.ref.name) === withoutHashSuffix(ref.name),
  );
}

/** The texts that a change writes anew. One that it only moves or copies is not among them. */
export function editedTexts(changes: readonly Change[]): EditedText[] {
  const looked = changes.filter(({ manifest }) => !manifest.is(CRD));
  const known = new Set(looked.flatMap(({ old }) => [...stringsIn(old)].map(([, text]) => text)));
  return looked.flatMap((change) => {
    const { after: resource, now } = change;
    const earlier = resource && predecessorOf(change, looked)?.old;
    return [...stringsIn(now)].flatMap(([path, text]) => {
      if (!resource || known.has(text)) return [];
      const old = stringAt(earlier, ...path);
      const name = String(path.at(-1));
      return { resource, path, name, text: decoded(change, path, text), old: old && decoded(change, path, old) };
    });
  });
}
