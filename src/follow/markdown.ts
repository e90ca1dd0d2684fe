import { code, list } from "../model/prose.ts";
import type { Part } from "../report/markdown/fit.ts";
import { fit } from "../report/markdown/fit.ts";
import { tableHead } from "../report/markdown/table.ts";
import { bullets, fence, paragraph, phrase, strong, tableRow, text, write } from "../report/markdown/write.ts";
import { describeItem } from "../report/outline/checklist.ts";
import { hasEnvironment, word } from "../report/outline/names.ts";
import { clip, shortCommit } from "../report/outline/text.ts";
import type { Group } from "../util/group.ts";
import { groupBy } from "../util/group.ts";
import { checklistAfterMerge } from "./checklist.ts";
import type { Forecast } from "./forecast.ts";
import type { FollowedApplication, SyncProgress } from "./progress.ts";
import { isAsPredicted, wentWell, wentWrong } from "./progress.ts";
import { describeAll, describePrediction, describeState, describeTrouble, revertCaveats, wayBack } from "./words.ts";

/** The table takes no more of a comment than this. */
export const TABLE_BYTES = 6000;
const CHECKLIST_BYTES = 2000;

const MOST_FAILURES = 10;

function icon(progress: SyncProgress): string {
  if (wentWrong(progress)) return "⛔";
  if (wentWell(progress)) return "✅";
  if (progress.state === "reverted" || progress.state === "superseded") return "↩️";
  return progress.state === "unknown" || progress.final ? "❓" : "⏳";
}

function rank({ progress }: FollowedApplication): number {
  if (wentWrong(progress)) return 0;
  return wentWell(progress) ? 2 : 1;
}

function environmentOf({ expected }: FollowedApplication): string {
  return hasEnvironment(expected) ? word(expected.environment) : "";
}

function row(alike: Group<FollowedApplication>, withEnvironment: boolean): string {
  const slowest = alike.reduce((a, b) => ((b.progress.seconds ?? 0) > (a.progress.seconds ?? 0) ? b : a));
  const cells = [
    ...(withEnvironment ? [environmentOf(slowest)] : []),
    list(alike.map(({ expected }) => code(expected.name))),
    `${icon(slowest.progress)} ${describeState(slowest.progress)}`,
    describePrediction(slowest),
  ];
  return tableRow(cells.map((cell) => phrase(clip(cell, 300))));
}

/** For the top of the review: one row for each environment and result, the worst first. */
export function deploymentTable(followed: FollowedApplication[], commit: string): string {
  const groups = groupBy(
    followed.toSorted((a, b) => rank(a) - rank(b)),
    (each) =>
      JSON.stringify([
        environmentOf(each),
        each.progress.state,
        each.progress.replaced,
        each.progress.recoveredFrom,
        isAsPredicted(each),
      ]),
  );
  const withEnvironment = followed.some(environmentOf);
  const head = tableHead([...(withEnvironment ? ["Environment"] : []), "Applications", "What happened", "Prediction"]);
  const title = write({
    type: "heading",
    depth: 3,
    children: phrase(`After the merge, at ${code(shortCommit(commit))}`),
  });
  const part: Part = {
    rank: 0,
    share: 1,
    items: groups.map((group) => () => row(group, withEnvironment)),
    frame: (shown, omitted) =>
      [[head, ...shown].join("\n"), ...(omitted > 0 ? [`*${omitted} more rows not shown.*`] : [])].join("\n\n"),
  };
  return [title, fit([part], TABLE_BYTES - CHECKLIST_BYTES - 200), checklist(followed), "---"]
    .filter(Boolean)
    .join("\n\n");
}

const MARKS = { done: "✅", due: "👉 Due now.", later: "⬜" };

function checklist(followed: FollowedApplication[]): string {
  const entries = checklistAfterMerge(followed);
  const part: Part = {
    rank: 0,
    share: 1,
    items: entries.map(
      ({ item, status }, index) =>
        () =>
          `${index + 1}. ${write(paragraph(...phrase(`${MARKS[status]} ${describeItem(item)}`)))}`,
    ),
    frame: (shown, omitted) =>
      [shown.join("\n"), ...(omitted > 0 ? [`*${omitted} more steps not shown.*`] : [])].join("\n\n"),
  };
  return entries.length ? fit([part], CHECKLIST_BYTES) : "";
}

/** A new comment notifies people, which an edit does not. Syncing by hand is routine, and gets none. */
export function reminders(followed: FollowedApplication[]): { key: string; body: string }[] {
  const due = checklistAfterMerge(followed).filter(
    ({ item, status }) => status === "due" && !item.action.startsWith("sync"),
  );
  return groupBy(due, ({ item }) => item.action).map((alike) => ({
    key: alike[0].item.action,
    body: write(
      paragraph(strong("syncplan: the next step is due.")),
      bullets(alike.slice(0, MOST_FAILURES).map(({ item }) => describeItem(item))),
    ),
  }));
}

/** What the comment on a failure becomes once there is nothing left to go back from. */
export function recoveryComment(followed: FollowedApplication[]): string {
  const lines = followed
    .filter(({ progress }) => progress.recoveredFrom || progress.replaced)
    .map(({ expected, progress }) =>
      `${code(expected.name)}: ${describeState(progress)}. ${describeTrouble(progress)}`.trim(),
    );
  const title = followed.some(({ progress }) => progress.replaced)
    ? "↩️ syncplan: it went wrong, and has been replaced"
    : "✅ syncplan: it has recovered";
  return write({ type: "heading", depth: 3, children: phrase(title) }, bullets(lines.slice(0, MOST_FAILURES)));
}

/** The comment that tells people. `revertHint` says how to have the revert opened for them, where that is on. */
export function failureComment(forecast: Forecast, followed: FollowedApplication[], revertHint?: string): string {
  const wrong = followed.filter(({ progress }) => wentWrong(progress));
  const lines = wrong.slice(0, MOST_FAILURES).map((each) => {
    const environment = environmentOf(each);
    const state = [describeState(each.progress), describePrediction(each)].filter(Boolean).join(", ");
    return `${code(each.expected.name)}${environment && ` in ${environment}`}: ${state}. ${describeTrouble(each.progress)}`;
  });
  const more = wrong.length > lines.length ? [`and ${wrong.length - lines.length} more`] : [];
  return write(
    { type: "heading", depth: 3, children: phrase(`⛔ syncplan: ${describeAll(followed)}`) },
    bullets([...lines, ...more]),
    paragraph(strong("To go back:"), text(" "), ...phrase([revertHint, ...revertCaveats(forecast)].join(" "))),
    fence(wayBack(forecast, followed).join("\n"), "sh"),
  );
}
