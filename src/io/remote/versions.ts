import { createRequire } from "node:module";
import type Semver from "semver";

// Most plans meet no version range, and the library takes a while to load.
const semver = (): typeof Semver => createRequire(import.meta.url)("semver");

const VERSION = /^v?\d+(\.\d+){0,2}(-[\w.-]+)?(\+[\w.-]+)?$/;

/** From the dialect of Masterminds/semver, which Helm and Argo CD use. */
function rangeOf(constraint: string): string {
  return constraint.replaceAll(",", " ").replaceAll("=>", ">=").replaceAll("=<", "<=");
}

function versionOf(tag: string): Semver.SemVer | null {
  return VERSION.test(tag) ? semver().coerce(tag, { includePrerelease: true }) : null;
}

export function isExactVersion(revision: string): boolean {
  return VERSION.test(revision);
}

export function isConstraint(revision: string): boolean {
  if (isExactVersion(revision) || !/^[\s\d*<>=~^!vxX]/.test(revision)) return false;
  return semver().validRange(rangeOf(revision).replaceAll("!=", ">=")) !== null;
}

export function satisfies(tag: string, constraint: string): boolean {
  const version = versionOf(tag);
  if (!version) return false;
  return rangeOf(constraint)
    .split("||")
    .some((range) => {
      const excluded = [...range.matchAll(/!=\s*(\S+)/g)].some(([, other = ""]) => semver().satisfies(version, other));
      // One prerelease in a range admits all prereleases.
      const options = { includePrerelease: /\d-\w/.test(range) };
      return !excluded && semver().satisfies(version, range.replace(/!=\s*\S+/g, ""), options);
    });
}

/** The tag that is spelt so, else the highest that satisfies it. */
export function bestVersion(tags: readonly string[], constraint: string): string | undefined {
  if (tags.includes(constraint)) return constraint;
  const matching = tags.filter((tag) => satisfies(tag, constraint));
  return matching.sort((a, b) => semver().rcompare(versionOf(a) ?? a, versionOf(b) ?? b))[0];
}
