import type { Problem } from "../../model/inputs/problem.ts";
import { bothSides } from "../../model/inputs/sides.ts";
import type { Repos } from "../open/repos.ts";
import { isEncrypted, withoutMetadata } from "../render/core/sops.ts";
import type { Candidate } from "../select/candidate.ts";
import { editedKeys } from "./helm-values/keys.ts";

/** Which keys of a SOPS file changed. Their names are not encrypted, and their values are never read. */
export async function encryptedChanges(affected: Candidate[], { subject }: Repos): Promise<Problem[]> {
  const readers = new Map(
    affected.toReversed().flatMap(({ input }) => input.changedPaths.map((path) => [path, input] as const)),
  );
  const problems = [...readers].map(async ([path, { name, instance }]): Promise<Problem[]> => {
    const documents = await bothSides(async (side) => {
      const content = await subject.trees[side].files.read(path).catch(() => undefined);
      return content && isEncrypted(content) ? withoutMetadata(content) : [];
    });
    const differing = (a: typeof documents.base, b: typeof documents.base): string[] =>
      b.flatMap((document, index) => editedKeys(a[index] ?? {}, document).map((key) => key.join(".")));
    const keys = [
      ...new Set([...differing(documents.base, documents.head), ...differing(documents.head, documents.base)]),
    ].sort();
    if (!keys.length) return [];
    return [{ kind: "encrypted-change", file: path, keys, application: { name, instance }, location: { path } }];
  });
  return (await Promise.all(problems)).flat();
}
