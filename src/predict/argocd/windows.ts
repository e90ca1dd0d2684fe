import { CronExpressionParser } from "cron-parser";
import type { Application } from "../../model/argocd/application.ts";
import { matchesGlob } from "../../model/argocd/glob.ts";
import type { AppProject, SyncWindow } from "../../model/argocd/project.ts";

const MINUTE = 60_000;
/** Longer than a weekend. A sync that must wait longer than this is not part of the merge. */
const HORIZON = 4 * 24 * 60 * MINUTE;
const UNITS: Readonly<Record<string, number>> = { h: 60 * MINUTE, m: MINUTE, s: 1000, ms: 1 };

export interface ClosedWindow {
  /** When automated syncs may start again, if within the horizon. */
  until?: string;
  allowsManual: boolean;
}

function appliesTo(window: SyncWindow, { metadata, spec: { destination } }: Application): boolean {
  const tests: [string[], (string | undefined)[]][] = [
    [window.applications, [metadata.name]],
    [window.clusters, [destination.name, destination.server]],
    [window.namespaces, [destination.namespace]],
  ];
  const results = tests
    .filter(([patterns]) => patterns.length)
    .map(([patterns, values]) =>
      patterns.some((pattern) => values.some((value) => value !== undefined && matchesGlob(pattern, value))),
    );
  return results.length > 0 && (window.andOperator ? results.every(Boolean) : results.some(Boolean));
}

function durationOf({ duration }: SyncWindow): number {
  return [...duration.matchAll(/([\d.]+)(ms|[hms])/g)].reduce(
    (sum, [, amount, unit = ""]) => sum + Number(amount) * (UNITS[unit] ?? 0),
    0,
  );
}

/** The window's start before or after `time`. A schedule that never comes, or does not parse, has none. */
function startOf(window: SyncWindow, time: number, direction: "prev" | "next"): number {
  try {
    return CronExpressionParser.parse(window.schedule, { currentDate: time, tz: window.timeZone || "UTC" })
      [direction]()
      .getTime();
  } catch {
    return direction === "next" ? Number.POSITIVE_INFINITY : Number.NEGATIVE_INFINITY;
  }
}

const endOf = (window: SyncWindow, time: number): number => startOf(window, time + 1000, "prev") + durationOf(window);

/** The windows that forbid a sync at this time, and the earliest time at which that may change. */
function blockingAt(windows: SyncWindow[], time: number): { blocking: SyncWindow[]; next: number } {
  const active = windows.filter((window) => endOf(window, time) > time);
  const denying = active.filter(({ kind }) => kind === "deny");
  if (denying.length)
    return { blocking: denying, next: Math.max(time + 15 * MINUTE, ...denying.map((window) => endOf(window, time))) };
  const blocking = active.some(({ kind }) => kind === "allow") ? [] : windows.filter(({ kind }) => kind === "allow");
  return { blocking, next: Math.min(...blocking.map((window) => startOf(window, time, "next"))) };
}

export function closedWindowFor(
  project: AppProject | undefined,
  application: Application,
  now: string,
): ClosedWindow | undefined {
  const windows = project?.spec.syncWindows.filter((window) => appliesTo(window, application)) ?? [];
  const start = Date.parse(now);
  const { blocking, next } = blockingAt(windows, start);
  if (!blocking.length) return undefined;
  const allowsManual = blocking.every(({ manualSync }) => manualSync);
  for (let time = next; time < start + HORIZON; ) {
    const later = blockingAt(windows, time);
    if (!later.blocking.length) return { until: new Date(time).toISOString(), allowsManual };
    time = later.next;
  }
  return { allowsManual };
}
