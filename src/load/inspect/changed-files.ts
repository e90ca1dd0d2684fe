import type { ApplicationInput, Side } from "../../model/inputs/inputs.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import { getOrCreate, unique } from "../../util/group.ts";
import { once } from "../../util/memo.ts";
import type { Repos } from "../open/repos.ts";
import type { Candidate } from "../select/candidate.ts";

export interface ChangedFile {
  path: string;
  /** The Applications that read it, or that it declares. */
  readers: ApplicationInput[];
  /** With plain line ends. Empty where that side lacks the file. */
  textOn: (side: Side) => Promise<string>;
}

export function changedYamlFiles(affected: Candidate[], { subject, changes }: Repos): ChangedFile[] {
  const byPath = new Map<string, ApplicationInput[]>();
  for (const { input } of affected) {
    const declaring = changes.within(input.head?.origin && [input.head.origin.path]);
    for (const path of unique([...input.changedPaths, ...declaring])) getOrCreate(byPath, path, () => []).push(input);
  }
  return [...byPath]
    .filter(([path]) => /\.ya?ml$/.test(path))
    .map(([path, readers]) => {
      const read = async (side: Side): Promise<string> =>
        (await subject.trees[side].files.text(path).catch(() => "")).replace(/\r\n?/g, "\n");
      const texts = eachSide((side) => once(() => read(side)));
      return { path, readers, textOn: (side) => texts[side]() };
    });
}
