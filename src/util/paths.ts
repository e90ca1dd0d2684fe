import { posix } from "node:path";
import picomatch from "picomatch";
import { once } from "./memo.ts";

// Paths here are relative to a repository's root, which is "".

export function joinPath(...parts: string[]): string {
  const plain = parts.filter(Boolean).join("/");
  if (!/(^|\/)\.{0,2}(\/|$)/.test(plain)) return plain;
  const joined = posix.join(".", ...parts).replace(/\/$/, "");
  return joined === "." ? "" : joined;
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf("/"), 0));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The path itself, then each folder above it, the root last. */
export function lineageOf(path: string): string[] {
  return path ? [path, ...lineageOf(parentOf(path))] : [""];
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

export function relativeTo(folder: string, path: string): string {
  return posix.relative(`/${folder}`, `/${path}`);
}

export function escapes(path: string): boolean {
  return path === ".." || path.startsWith("../");
}

export function isGlob(path: string): boolean {
  return /[*?[]/.test(path);
}

/** The folder that holds every match. */
export function globBase(pattern: string): string {
  return parentOf(pattern.replace(/[*?[{].*/s, ""));
}

const GLOB_FLAVOURS = {
  /** Go's `path.Match`: `*` stays within a folder, and so does `**`. */
  path: { noglobstar: true, nobrace: true },
  doublestar: {},
  /** gobwas/glob without separators: `*` crosses `/`. */
  crossing: {},
  /** As `crossing`, without braces. */
  pathspec: { nobrace: true },
};

/** Argo CD uses four kinds of glob. */
export function globMatcher(pattern: string, flavour: keyof typeof GLOB_FLAVOURS): (path: string) => boolean {
  if (!pattern) return () => false;
  // To let `*` cross folders, hide the separator from the matcher.
  const crosses = flavour === "crossing" || flavour === "pathspec";
  const spell = (text: string): string => (crosses ? text.replaceAll("/", "\u0001") : text);
  const options = { dot: true, nonegate: true, noextglob: true, posix: true, ...GLOB_FLAVOURS[flavour] };
  const matches = once(() => picomatch(spell(pattern).replace(/[()|]/g, "\\$&"), options));
  // Most patterns open with plain text, which rules out most paths before anything is compiled.
  const [opening = ""] = (crosses && /^[\w./-]*/.exec(pattern)) || [];
  return (path) => (opening === pattern ? path === pattern : path.startsWith(opening) && matches()(spell(path)));
}

export function matchesAny(globs: readonly string[], text: string): boolean {
  return globs.some((glob) => globMatcher(glob, "crossing")(text));
}
