import { list, plural } from "../../model/prose.ts";
import { clip, plain, printable, shortCommit } from "../../report/outline/text.ts";
import { groupBy } from "../../util/group.ts";
import { mergeDrafts, printDraft } from "../advice/draft.ts";
import type { RemedyCount, ReplayedChange, ReplaySummary } from "./summary.ts";

const MOST_REMEDIES = 5;
const MOST_LINES = 3;

const VERDICT_WORDS: Readonly<Record<ReplayedChange["verdict"], string>> = {
  pass: "passed",
  warn: "warned",
  fail: "failed",
  incomplete: "were not checked in full",
  none: "could not be planned",
};

export function totals(changes: ReplayedChange[]): string {
  const counts = Object.entries(VERDICT_WORDS).flatMap(([verdict, words]) => {
    const { length } = changes.filter((change) => change.verdict === verdict);
    return length > 0 ? [`${length} ${length === 1 ? words.replace("were", "was") : words}`] : [];
  });
  const blocked = changes.filter(({ blocks }) => blocks).length;
  return `${blocked} of the last ${plural(changes.length, "change")} would have been blocked: ${counts.join(", ")}.`;
}

function entry({ commit, subject }: ReplayedChange, lines: string[]): string {
  const more = lines.length > MOST_LINES ? [`and ${lines.length - MOST_LINES} more`] : [];
  const shown = [...lines.slice(0, MOST_LINES), ...more].map((line) => `    ${clip(plain(line), 400)}`);
  return [`  ${shortCommit(commit)} ${clip(subject, 100)}`, ...shown].join("\n");
}

function errorLines({ errors }: ReplayedChange): string[] {
  return groupBy(errors, ({ rule, message }) => `${rule} ${message}`).map((alike) => {
    const [{ rule, message }] = alike;
    const names = alike.flatMap(({ application }) => application ?? []);
    return `${rule}${names.length > 0 ? ` in ${list(names)}` : ""}: ${message}`;
  });
}

function gapLines({ gaps }: ReplayedChange): string[] {
  return groupBy(gaps, ({ reason }) => reason).map(
    (alike) => `${list(alike.map(({ what }) => what))}: ${alike[0].reason}`,
  );
}

function remedyLine({ remedy, gaps, completes }: RemedyCount, index: number): string {
  const effect = `Closes ${plural(gaps, "gap")}, and completes ${plural(completes, "change")}.`;
  return `  ${index + 1}. ${plain(remedy)}\n     ${effect}`;
}

function section(title: string, entries: string[]): string[] {
  return entries.length > 0 ? [`${title}\n${entries.join("\n")}`] : [];
}

export function printReplay({ changes, remedies }: ReplaySummary): string {
  const entries = (linesOf: (change: ReplayedChange) => string[]): string[] =>
    changes.flatMap((change) => (linesOf(change).length > 0 ? [entry(change, linesOf(change))] : []));
  const next = [
    "To read one in full: syncplan plan --base COMMIT^ --head COMMIT",
    ...(remedies.length > 0 ? ["To try settings before they are merged: syncplan replay --config FILE"] : []),
  ];
  const parts = [
    totals(changes),
    ...section("Errors", entries(errorLines)),
    ...section("Not checked", entries(gapLines)),
    ...section("What would close most gaps, in this order", remedies.slice(0, MOST_REMEDIES).map(remedyLine)),
    next.join("\n"),
  ];
  const draft = mergeDrafts(changes.flatMap(({ gaps }) => gaps.map(({ suggestion }) => suggestion)));
  return printable(`${parts.join("\n\n")}\n${printDraft(draft, "syncplan init tries it, and keeps what helps.")}`);
}
