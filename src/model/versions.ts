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
