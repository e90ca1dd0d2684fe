import picomatch from "picomatch";

export function matchesRepository(name: string, patterns: string | string[]): boolean {
  return picomatch.isMatch(name, patterns, { nocase: true, dot: true });
}
