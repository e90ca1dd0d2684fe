import { UnusableInput } from "../../io/errors.ts";
import type { Survey } from "../../load/survey.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import type { JsonObject } from "../../model/json.ts";
import { groupBy, uniqueBy } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { joinPath } from "../../util/paths.ts";
import type { Advice } from "../advice/advice.ts";
import { adviceOn } from "../advice/advice.ts";
import { mergeDrafts } from "../advice/draft.ts";
import type { ReplayedChange } from "../replay/summary.ts";

const MOST_TRIALS = 20;

/** How a repository looks with one draft of its configuration. */
export interface DraftTrial {
  draft: JsonObject;
  found: Survey;
  changes: ReplayedChange[];
}

/** Looks at a repository with a draft. */
export interface Examiner {
  survey(draft: JsonObject): Promise<Survey>;
  /** Plans the last merges, or only those with these commits. */
  replay(draft: JsonObject, commits?: string[]): Promise<ReplayedChange[]>;
  /** Told what is tried next. */
  announce(advice: Advice): void;
}

/** What is still in the way, on the branch's tip and in its last merges. */
export function openAdvice({ found, changes }: DraftTrial): Advice[] {
  return [...adviceOn(found), ...changes.flatMap(({ gaps }) => gaps)];
}

/** Files are ignored only where they have blocked a merge, since a later edit to them goes unseen. */
function candidates(trial: DraftTrial): Advice[] {
  const inHistory = new Set<Advice>(trial.changes.flatMap(({ gaps }) => gaps));
  const suggested = openAdvice(trial).filter(
    (one) => one.suggestion && (one.setting !== "ignore" || inHistory.has(one)),
  );
  return groupBy(suggested, ({ suggestion }) => keyOf(suggestion))
    .sort((a, b) => b.length - a.length)
    .map(([first]) => first);
}

function tally({ applications, skipped }: Survey): { rendered: number; failed: number; folders: Set<string> } {
  const declared = applications.flatMap(({ head }) => (head && !head.assumed ? head : []));
  const rendered = declared.filter(({ renders }) => renders.head?.status === "rendered");
  const failing = declared.filter(({ renders }) => renders.head?.status === "failed");
  return {
    rendered: rendered.length,
    failed: failing.length + skipped.filter(({ cause }) => cause.kind === "invalid-source").length,
    folders: new Set(rendered.flatMap(({ object }) => sourcesOf(object).map(({ path }) => joinPath(path ?? "")))),
  };
}

/** A setting is a bad guess if it hides a folder that was rendered, or brings more failures than renders. */
function doesHarm(before: Survey, after: Survey): boolean {
  const [was, is] = [tally(before), tally(after)];
  const hidesFolder = [...was.folders].some((folder) => !is.folders.has(folder));
  return hidesFolder || is.failed - was.failed > Math.max(is.rendered - was.rendered, 0);
}

/** The trial with a suggestion added. Undefined if that does harm, or does not close the gap that it is for. */
async function withSuggestion(
  trial: DraftTrial,
  { suggestion }: Advice,
  examiner: Examiner,
): Promise<DraftTrial | undefined> {
  const isSame = (other: Advice): boolean => keyOf(other.suggestion ?? {}) === keyOf(suggestion);
  const draft = mergeDrafts([trial.draft, suggestion]);
  const found = await examiner
    .survey(draft)
    .catch((error) => (error instanceof UnusableInput ? undefined : Promise.reject(error)));
  if (!found || doesHarm(trial.found, found)) return undefined;
  const commits = trial.changes.filter(({ gaps }) => gaps.some(isSame)).map(({ commit }) => commit);
  const again = await examiner.replay(draft, commits);
  const next = { draft, found, changes: uniqueBy([...trial.changes, ...again], ({ commit }) => commit) };
  return openAdvice(next).some(isSame) ? undefined : next;
}

/** Tries each suggestion, those that an earlier one brings to light too, and keeps the ones that help. */
export async function improve(first: DraftTrial, examiner: Examiner): Promise<{ best: DraftTrial; kept: Advice[] }> {
  const tried = new Set<string>();
  const kept: Advice[] = [];
  let best = first;
  while (tried.size < MOST_TRIALS) {
    const advice = candidates(best).find(({ suggestion }) => !tried.has(keyOf(suggestion)));
    if (!advice) break;
    tried.add(keyOf(advice.suggestion));
    examiner.announce(advice);
    const next = await withSuggestion(best, advice, examiner);
    if (next) kept.push(advice);
    best = next ?? best;
  }
  return { best: kept.length ? { ...best, changes: await examiner.replay(best.draft) } : best, kept };
}
