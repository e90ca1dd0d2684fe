import * as z from "zod";
import { editSchema } from "../../model/edit.ts";
import type { Plan } from "../../model/plan.ts";
import type { ChangeFiles } from "../../plan/change-files.ts";
import { fence, paragraph, phrase, write } from "../../report/markdown/write.ts";
import { uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Pull, Suggestions } from "../core/forge.ts";
export const suggestionSchema = editSchema.extend({
  /** Names the edit. It stays the same when the edit's lines move. */
  key: z.string(),
  /** Prose. */
  note: z.string(),
});

export type LineSuggestion = z.infer<typeof suggestionSchema>;

const MOST = 10;

/**
 * The fixes that one click can apply. A forge takes a suggestion only on lines of the diff. A fix with several edits
 * gets none, since one of them alone was never planned.
 */
export async function suggestionsOf(plan: Plan, files: ChangeFiles): Promise<LineSuggestion[]> {
  const suggestions: LineSuggestion[] = [];
  for (const { edits = [], editSummary, title } of [plan, ...plan.applications].flatMap(({ findings }) => findings)) {
    const [edit, another] = edits;
    if (!edit || another) continue;
    const touched = await files.touched(edit.path);
    const lines = Array.from({ length: edit.endLine - edit.startLine + 1 }, (_, index) => edit.startLine + index);
    const note = `${title}. ${editSummary} Planned again with this edit, the finding is gone.`;
    if (lines.every((line) => touched.has(line)))
      suggestions.push({ ...edit, note, key: keyOf(edit.path, edit.text, editSummary).slice(0, 16) });
  }
  return uniqueBy(suggestions, ({ key }) => key).slice(0, MOST);
}

const MARKER = /<!-- syncplan:v1 suggestion-(\w+) -->\s*$/;

/** Posts those that are new, and removes those that no longer hold. `posted` has the keys of all that ever were. */
export async function showSuggestions(
  forge: Suggestions,
  pull: Pull,
  wanted: LineSuggestion[],
  posted: string[],
  save: () => Promise<void>,
): Promise<void> {
  const shown = (await forge.list(pull.number)).flatMap(({ id, body }) => {
    const key = MARKER.exec(body)?.[1];
    return key ? { id, key } : [];
  });
  for (const { id, key } of shown) if (wanted.every((one) => one.key !== key)) await forge.remove(pull.number, id);
  for (const suggestion of wanted.filter(({ key }) => !posted.includes(key))) {
    const { key, note, text } = suggestion;
    const body = (info: string): string =>
      `${write(paragraph(...phrase(note)), fence(text.replaceAll("\r", "").replace(/\n$/, ""), info))}\n\n<!-- syncplan:v1 suggestion-${key} -->`;
    if (shown.every((one) => one.key !== key)) await forge.create(pull, suggestion, body);
    posted.push(key);
    await save();
  }
}
