import type { Rendered } from "../../model/inputs/render.ts";
import type { Json, Path } from "../../model/json.ts";
import { objectAt, stringAt } from "../../model/json.ts";
import { LAST_APPLIED } from "../../model/kube/annotations.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { refKey } from "../../model/kube/ref.ts";
import { changedPaths, formatPath, withValue } from "../../model/path.ts";
import { list } from "../../model/prose.ts";
import { unique } from "../../util/group.ts";

/** The annotations and labels that Argo CD adds to a manifest, which are no difference. */
const ARGO_CD_MARKS = [
  ["annotations", "argocd.argoproj.io/tracking-id"],
  ["annotations", "argocd.argoproj.io/installation-id"],
  ["annotations", LAST_APPLIED],
  ["labels", "app.kubernetes.io/instance"],
] as const;

function comparable(manifest: Json, unstable: Path[]): Json {
  const isSecret = stringAt(manifest, "kind") === "Secret";
  const keys = [...Object.keys(objectAt(manifest, "data")), ...Object.keys(objectAt(manifest, "stringData"))];
  const edits: [Path, Json | undefined][] = [
    ...unstable.map((path): [Path, undefined] => [path, undefined]),
    ...ARGO_CD_MARKS.map((mark): [Path, string] => [["metadata", ...mark], ""]),
  ];
  if (isSecret) edits.push([["stringData"], undefined], [["data"], unique(keys).sort()]);
  return edits.reduce<Json>((edited, [path, value]) => withValue(edited, path, value) ?? null, manifest);
}

function labelOf(manifest: Json): string {
  const name = ["namespace", "name"].flatMap((key) => stringAt(manifest, "metadata", key) || []).join("/");
  return `${stringAt(manifest, "kind")} ${name}`;
}

/** Names each resource that differs, and its fields. It gives no value: one may be a secret. */
export function renderDifferences(render: Rendered, theirs: Json[]): string[] {
  const ours = new Map(render.documents.map((document) => [labelOf(manifestOf(document)), document]));
  const argo = new Map(theirs.map((manifest) => [labelOf(manifest), manifest]));
  return unique([...ours.keys(), ...argo.keys()]).flatMap((label) => {
    const document = ours.get(label);
    const manifest = argo.get(label);
    if (!document || !manifest) return [`${document ? "only syncplan" : "only Argo CD"} renders ${label}`];
    const unstable = render.unstable
      .filter(({ ref }) => refKey(ref) === refKey(document.ref))
      .flatMap(({ paths }) => paths);
    const paths = changedPaths(comparable(manifestOf(document), unstable), comparable(manifest, unstable));
    return paths.length > 0 ? [`${label} differs in ${list(paths.map((path) => formatPath(path, manifest)))}`] : [];
  });
}
