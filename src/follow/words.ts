import { code, list } from "../model/prose.ts";
import type { RevertConsequence, RevertSteps } from "../model/revert.ts";
import { asScript, REVERT_CONSEQUENCES, revertCommands, syncCommand, terminateCommand } from "../model/revert.ts";
import { placesOf, word } from "../report/outline/names.ts";
import { groupBy } from "../util/group.ts";
import type { Forecast } from "./forecast.ts";
import type { FollowedApplication, SyncProgress } from "./progress.ts";
import { isAsPredicted, wentWell, wentWrong } from "./progress.ts";

export function duration(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export const STATES: Readonly<Record<SyncProgress["state"], string>> = {
  waiting: "waiting for Argo CD",
  "held-up": "held up by an earlier sync that is stuck",
  manual: "waiting for a manual sync",
  syncing: "syncing",
  healthy: "synced and healthy",
  deleted: "deleted",
  failed: "failed",
  stuck: "stuck",
  degraded: "synced, but not healthy",
  inactive: "synced, but not in effect until its pods restart",
  "out-of-sync": "out of sync after its sync",
  crashing: "healthy at first, but its pods crash",
  reverted: "reverted before a result was seen",
  superseded: "superseded before a result was seen",
  unknown: "unknown",
};

/** Such as "synced and healthy after 42 s". */
export function describeState({ state, seconds, final, message, replaced, recoveredFrom }: SyncProgress): string {
  if (state === "unknown") return message ? `unknown: ${message}` : "unknown";
  if (state === "reverted" || state === "superseded" || state === "inactive") return STATES[state];
  if (seconds === undefined) return final ? `still ${STATES[state]}, and no longer followed` : STATES[state];
  const before = recoveredFrom ? `, having recovered from "${STATES[recoveredFrom]}"` : "";
  return `${STATES[state]} after ${duration(seconds)}${before}${replaced ? `, and then ${replaced}` : ""}`;
}

export function describePrediction(followed: FollowedApplication): string {
  const isRight = isAsPredicted(followed);
  if (isRight === undefined) return "";
  return isRight ? "as predicted" : "not as predicted";
}

/** The resource at fault, and Argo CD's message. */
export function describeTrouble({ resource, message }: SyncProgress): string {
  const where = resource ? [`${word(resource.kind)} ${code(resource.name)}`] : [];
  return [...where, ...(message ? [code(message)] : [])].join(": ");
}

export type DeploymentResult = "running" | "healthy" | "wrong" | "unknown";

export function resultOfAll(followed: FollowedApplication[]): DeploymentResult {
  const all = followed.map(({ progress }) => progress);
  if (all.some(wentWrong)) return "wrong";
  if (all.every(wentWell)) return "healthy";
  return all.every(({ final }) => final) ? "unknown" : "running";
}

/** One line on the whole merge. */
export function describeAll(followed: FollowedApplication[]): string {
  const environments = (some: FollowedApplication[]): string => placesOf(some.map(({ expected }) => expected));
  const wrong = followed.filter(({ progress }) => wentWrong(progress));
  const open = followed.filter(({ progress }) => !wentWell(progress));
  const gravest = [wrong, open, followed].find(({ length }) => length > 0) ?? [];
  const byState = groupBy(gravest, ({ progress }) => progress.state);
  return byState.map((alike) => `${STATES[alike[0].progress.state]} in ${environments(alike)}`).join("; ");
}

/** What the revert needs of Argo CD, from the state that each Application is really in. */
function stepsFrom({ expected, progress }: FollowedApplication): RevertSteps {
  const { name, revertSteps: { roots = [], after = [] } = {} } = expected;
  const { state, automated, operationRuns } = progress;
  const before = operationRuns && wentWrong(progress) ? [terminateCommand(name)] : [];
  if (automated === undefined) return { before, roots, after };
  // One that nobody has synced still runs the old version.
  const needsSync = !automated && state !== "manual" && state !== "waiting";
  const isSync = (line: string): boolean => `${line} `.startsWith(`${syncCommand(name)} `);
  if (!needsSync) return { before, roots, after: after.filter((line) => !isSync(line)) };
  return { before, roots, after: after.length > 0 ? after : [syncCommand(name)] };
}

export function wayBack(forecast: Forecast, followed: FollowedApplication[]): string[] {
  return asScript(revertCommands(forecast, followed.map(stepsFrom)));
}

/** The consequences to warn of. The script for going back takes care of the others. */
const CAVEATS: readonly RevertConsequence[] = [
  "hangs",
  "fails",
  "data-not-restored",
  "deletes-data",
  "migration-stays",
];

/** Sentences on what those commands take back, and what they cannot. */
export function revertCaveats({ applications }: Forecast): string[] {
  const environments = placesOf(applications, 10);
  return [
    `These commands revert the whole change${environments && `, in ${environments}`}.`,
    ...CAVEATS.flatMap((type) => {
      const limited = applications.filter(({ revertConsequences }) => revertConsequences.includes(type));
      const names = list(limited.map(({ name }) => code(name)));
      return names ? `In ${names}, the revert ${REVERT_CONSEQUENCES[type]}.` : [];
    }),
  ];
}
