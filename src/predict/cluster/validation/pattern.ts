import { RE2JS } from "re2js";

/** A CRD's pattern is untrusted and in Go's syntax, so RE2 runs it. One that does not compile refuses nothing. */
export function matchesPattern(pattern: string, value: string): boolean {
  try {
    return RE2JS.compile(pattern).matcher(value).find();
  } catch {
    return true;
  }
}
