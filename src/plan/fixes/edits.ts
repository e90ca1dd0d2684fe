import { formatPatch, structuredPatch } from "diff";
import type { Edit } from "../../model/edit.ts";
import type { Inputs } from "../../model/inputs/inputs.ts";
import { compareText } from "../../model/json.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { roleOf } from "../../model/secrets/keys.ts";
import { hiderFor } from "../../predict/index.ts";
import type { ChangeFiles } from "../change-files.ts";
import type { Texts } from "./steps.ts";

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Each edit replaces at least one line, so that a forge can hang a suggestion on it. */
function editsIn(path: string, before: string, after: string): Edit[] {
  const [old, now] = [linesOf(before), linesOf(after)];
  return structuredPatch("", "", before, after, "", "", { context: 0 }).hunks.map(
    ({ oldStart, oldLines, newStart, newLines }) => {
      const text = now.slice(newStart - 1, newStart - 1 + newLines).join("");
      if (oldLines) return { path, startLine: oldStart, endLine: oldStart + oldLines - 1, text };
      const line = Math.max(oldStart - 1, 1);
      return {
        path,
        startLine: line,
        endLine: line,
        text: oldStart > 1 ? (old[line - 1] ?? "") + text : text + (old[0] ?? ""),
      };
    },
  );
}

export async function describeEdits(texts: Texts, files: ChangeFiles): Promise<{ edits: Edit[]; patch: string }> {
  const changes = await Promise.all(
    [...texts]
      .sort(([a], [b]) => compareText(a, b))
      .map(async ([path, after]) => ({ path, before: (await files.text(path)) ?? "", after })),
  );
  const patches = changes.map(({ path, before, after }) =>
    // One line of context is enough for `git apply`, and more could show a value that the review hides.
    formatPatch(structuredPatch(`a/${path}`, `b/${path}`, before, after, undefined, undefined, { context: 1 })).replace(
      /^=+\n/,
      "",
    ),
  );
  return { edits: changes.flatMap(({ path, before, after }) => editsIn(path, before, after)), patch: patches.join("") };
}

/** Whether a patch would show a value of a Secret, or one that is on its way into one. */
export function showsSecret(patch: string, { applications }: Inputs): boolean {
  const hasSecretKey = [...patch.matchAll(/([\w.-]+)["']?:[ \t]+[^\s{[]/g)].some(
    ([, key = ""]) => roleOf([key]) === "secret",
  );
  const secrets = applications.flatMap(({ head }) => {
    const render = head?.renders.head;
    return render?.status === "rendered"
      ? render.documents.filter(({ ref }) => ref.kind === "Secret").map(manifestOf)
      : [];
  });
  return hasSecretKey || hiderFor(secrets)(patch) !== patch;
}
