import type { Location } from "../model/location.ts";
import { parsePath } from "../model/path.ts";
import type { Finding, Plan } from "../model/plan.ts";
import { having } from "../model/rule.ts";
import { type ChangeFiles, changedFilesOf } from "./change-files.ts";

/** Each costs a process, and nobody reads annotations in more. */
const MOST_FILES = 50;

/** By text, as a template does not parse: each key in turn, as far as the document spells them out. */
function lineOfField(text: string, start: number, field: string): number {
  const lines = text.split("\n").map((line) => line.replace(/["'\r]/g, "").replace(/^[\s-]+(?=\w)/, ""));
  const next = lines.findIndex((line, index) => index >= start && line.startsWith("---"));
  let found = start - 1;
  for (const [, label, key] of field.matchAll(/\[([^\]]*)\]|([^.[]+)/g)) {
    const isIt = (line: string): boolean =>
      line.startsWith(`${label ?? key}:`) || (label !== undefined && line.trimEnd() === `name: ${label}`);
    const index = lines.findIndex((line, at) => at >= found && (next < 0 || at < next) && isIt(line));
    if (index >= 0) found = index;
    else if (label === undefined) break;
  }
  return found + 1;
}

/** The changed line that best matches a finding: it has the key of its field, or a name that it quotes. */
async function touchedLineFor(
  { field = "", message }: Finding,
  paths: string[],
  files: ChangeFiles,
): Promise<Location | undefined> {
  const key = parsePath(field).findLast((step) => typeof step === "string");
  const quoted = [...message.matchAll(/`([^`]+)`/g)].flatMap(([, text = ""]) =>
    text.length > 2 ? text.replace(/\/$/, "") : [],
  );
  let best: { location: Location; score: number } | undefined;
  for (const path of paths) {
    const lines = (await files.text(path))?.split("\n") ?? [];
    for (const line of await files.touched(path)) {
      const text = lines[line - 1]?.replaceAll(/["']/g, "") ?? "";
      if (/^\s*(#|---|$)/.test(text)) continue;
      const longest = Math.max(0, ...quoted.filter((word) => text.includes(word)).map(({ length }) => length));
      const score = (key && text.includes(`${key}:`) ? 1000 : 0) + longest;
      if (!best || score > best.score) best = { location: { path, line }, score };
    }
  }
  // With one changed file, whatever the author touched there is the cause.
  return best && (best.score > 0 || paths.length === 1) ? best.location : undefined;
}

/** Moves errors and warnings to the line that the author should change, which is nearly always one that they touched. */
export async function locateFindings(plan: Plan, files: ChangeFiles): Promise<Plan> {
  const seen = new Set<string>();
  async function place(finding: Finding, changed: string[]): Promise<Finding> {
    const { field, location, severity, resource } = finding;
    if (!location || severity === "note" || having("placed")(finding) || !(field || resource)) return finding;
    const paths = changed.includes(location.path) ? [location.path] : changed;
    for (const path of [location.path, ...paths])
      if (!seen.has(path) && seen.add(path).size > MOST_FILES) return finding;
    // A file that the change deletes has no text, and the finding stays where it is.
    const text = await files.text(location.path);
    if (text === undefined) return finding;
    const own = field && location.line ? { ...location, line: lineOfField(text, location.line, field) } : location;
    return {
      ...finding,
      location: paths.includes(location.path) ? own : ((await touchedLineFor(finding, paths, files)) ?? own),
    };
  }

  const applications = [];
  for (const application of plan.applications) {
    const findings = [];
    for (const finding of application.findings)
      findings.push(finding.severity === "note" ? finding : await place(finding, changedFilesOf(plan, application)));
    applications.push({ ...application, findings });
  }
  return { ...plan, applications };
}
