import type { Snapshot } from "../../io/git/snapshot.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import { isObject } from "../../model/json.ts";
import { refOf } from "../../model/kube/ref.ts";
import type { PathAccount } from "../../model/ledger.ts";
import { groupBy } from "../../util/group.ts";
import { joinPath, lineageOf, nameOf, parentOf } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import { KUSTOMIZATION_FILES } from "../render/kustomize/references.ts";
import type { Candidate } from "../select/candidate.ts";

/** By their names, these are meant to stay undeployed. */
const SET_ASIDE =
  /(^|[/._-])(examples?|samples?|docs?|tests?|e2e|fixtures?|templates?|scripts?|hack|manual|bootstrap|archived?|disabled|deprecated|old|backup|wip)([/._-]|$)|(^|\/)[._]/i;

/** Whether the file holds manifests, and is not just a copy of what is rendered anyway, such as a checked-in build. */
async function holdsMore(files: Snapshot, path: string, rendered: ReadonlySet<string>): Promise<boolean> {
  const documents = /\.(ya?ml|json)$/.test(path) ? await files.documents(path).catch(() => []) : [];
  const refs = documents
    .filter(isObject)
    .filter(({ apiVersion, kind }) => apiVersion && kind !== "Kustomization")
    .map(refOf)
    .filter(({ name }) => name);
  const isCopy =
    refs.length > 1 && refs.filter((ref) => rendered.has(`${ref.kind}/${ref.name}`)).length * 2 > refs.length;
  return refs.length > 0 && !isCopy;
}

/** The new manifests that nothing reads, in or beside a folder that is deployed. */
export async function undeployedManifests(
  accounts: PathAccount[],
  candidates: Candidate[],
  { subject: { trees } }: Repos,
): Promise<Problem[]> {
  const { files } = trees.head;
  const unread = accounts.filter(({ why }) => why === "not-deployed").map(({ path }) => path);
  const added = unread.filter((path) => !trees.base.files.entry(path) && !SET_ASIDE.test(path));
  if (!added.length) return [];
  // A file that only moves was not deployed before either.
  const moved = new Set(unread.map((path) => trees.base.files.entry(path)?.id));
  const read = new Set(candidates.flatMap(({ found }) => found.head?.reads.paths ?? []));
  const folders = new Set(candidates.flatMap(({ found }) => found.head?.reads.folders ?? []));
  const besideDeployed = new Set([...folders].map(parentOf));
  const documents = candidates.flatMap(({ input: { selection, head } }) =>
    selection === "affected" && head?.renders.head?.status === "rendered" ? head.renders.head.documents : [],
  );
  const rendered = new Set(documents.map(({ ref }) => `${ref.kind}/${ref.name}`));

  const found: { file: string; kustomization?: string }[] = [];
  for (const file of added) {
    if (moved.has(files.entry(file)?.id) || !(await holdsMore(files, file, rendered))) continue;
    const above = lineageOf(parentOf(file));
    const kustomization = above
      .toSorted((a, b) => b.length - a.length)
      .flatMap((folder) => KUSTOMIZATION_FILES.map((name) => joinPath(folder, name)))
      .find((path) => files.entry(path) && read.has(path));
    // One that is commented out is left out on purpose.
    if (kustomization && (await files.text(kustomization)).includes(nameOf(file))) continue;
    const isAmongDeployed = (folder: string): boolean => folders.has(folder) || besideDeployed.has(parentOf(folder));
    if (kustomization || above.filter(Boolean).some(isAmongDeployed)) found.push({ file, kustomization });
  }
  return groupBy(found, ({ kustomization = "" }) => kustomization).map((group) => ({
    kind: "undeployed-manifests",
    files: group.map(({ file }) => file),
    kustomization: group[0].kustomization,
    location: { path: group[0].file },
  }));
}
