import type { Snapshot } from "../../../io/git/snapshot.ts";
import { stringAt } from "../../../model/json.ts";
import type { ContentMemo } from "../../../util/content-memo.ts";
import { walkKustomization } from "./tree.ts";

/** What a kustomization reads of its own repository. */
export interface Outline {
  reads: string[];
  isComponent: boolean;
}

/** An outline, with what was at each path that it rests on. */
interface Kept {
  outline: Outline;
  seen: [path: string, id: string][];
}

/** A repository can have thousands of kustomizations. One is walked again only if a path that it met has changed. */
export async function outlineOf(files: Snapshot, folder: string, memo: ContentMemo): Promise<Outline> {
  const walk = async (): Promise<Kept> => {
    const { reads, ignored, units } = await walkKustomization(files, folder, "read");
    return {
      outline: { reads: [...reads], isComponent: stringAt(units[0]?.documents[0], "kind") === "Component" },
      seen: [...reads, ...ignored].map((path) => [path, files.contentId(path)]),
    };
  };
  const holds = ({ seen }: Kept): boolean => seen.every(([path, id]) => files.contentId(path) === id);
  return (await memo.read("outline", `${files.linksKey()} ${folder}`, walk, holds)).outline;
}
