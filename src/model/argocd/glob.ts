import picomatch from "picomatch";
import { RE2JS } from "re2js";

const SEPARATOR = "\u0001";

/** Argo CD's globs: `*` crosses `/` unless `separated`, and a leading `!` is the caller's business. */
export function matchesGlob(pattern: string, value: string, separated = false): boolean {
  if (pattern === "*" || pattern === value) return true;
  if (!/[*?[{]/.test(pattern)) return false;
  if (separated && pattern.includes("**")) return matchesGlob(pattern.replaceAll("**", "*"), value);
  // picomatch is made for paths: it will not match an empty string, or take `//` literally.
  const asName = (text: string): string => `_${text.replaceAll(separated ? "://" : "/", SEPARATOR)}`;
  return picomatch.isMatch(asName(value), asName(pattern), { dot: true, noextglob: true, nonegate: true });
}

/** A glob, or a regular expression between slashes. */
export function coversNamespace(pattern: string, namespace: string): boolean {
  if (!/^\/.*\/$/.test(pattern)) return matchesGlob(pattern, namespace);
  try {
    return RE2JS.compile(pattern.slice(1, -1)).matcher(namespace).find();
  } catch {
    return false;
  }
}
