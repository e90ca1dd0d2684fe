/** `unstable` is a new minor version before 1.0, which by semantic versioning may break as a major one does. */
export type VersionStep = "major" | "unstable" | "other";

/** A commit id or a build number may start with digits too, so a bare number counts only if it is short. */
const VERSION = /^v?(?:(\d+)\.(\d+)|(\d{1,2})(?=$|[-@]))/;

export function versionStep(from: string, to: string): VersionStep {
  const [old, now] = [VERSION.exec(from), VERSION.exec(to)];
  if (!old || !now) return "other";
  const major = (match: RegExpExecArray): number => Number(match[1] ?? match[3]);
  if (major(old) !== major(now)) return "major";
  return major(now) === 0 && old[2] !== now[2] ? "unstable" : "other";
}

const NUMBERED = /^([a-z]+[-_.])?v?(\d+(?:\.\d+)*)([-+_].*)?$/i;
const PRERELEASE = /^-(alpha|beta|rc|pre|dev|snapshot)\.?(\d*)/i;
const FIRST_YEAR = 1900;

/** The numbers of a tag or a chart's version, such as 17 and 6 for `17.6-alpine`. None for a commit id or a word. */
export function numbersOf(version: string): number[] {
  return NUMBERED.exec(version.replace(/@.*/, ""))?.[2]?.split(".").map(Number) ?? [];
}

/** False unless both follow the same scheme of numbering. `16` is not older than `16.4`, as such a tag floats. */
export function isOlder(version: string, than: string): boolean {
  const [a, b] = [version, than].map((one) => NUMBERED.exec(one.replace(/@.*/, "")));
  const [ours, theirs] = [numbersOf(version), numbersOf(than)];
  const isDated = ([first = 0]: number[]): boolean => first >= FIRST_YEAR;
  if (!a || !b || a[1] !== b[1] || isDated(ours) !== isDated(theirs)) return false;
  const step = ours.map((number, index) => number - (theirs[index] ?? number)).find(Boolean);
  if (step) return step < 0;
  const [early, other] = [a, b].map((match) => PRERELEASE.exec(match[3] ?? ""));
  if (!early || ours.length !== theirs.length) return false;
  return other ? early[1] === other[1] && Number(early[2]) < Number(other[2]) : true;
}

export function isDowngrade({ from, to }: { from?: string; to?: string }): boolean {
  return from !== undefined && to !== undefined && isOlder(to, from);
}
