import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { git, tryGit } from "../io/git/git.ts";
import type { LoadRequest } from "../load/open/request.ts";
import { decodeText } from "../model/kube/yaml.ts";
import type { Finding, Plan } from "../model/plan.ts";
import { Memo } from "../util/memo.ts";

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

/** Moves errors and warnings from their manifest's first line to their field's. */
export async function locateFields(plan: Plan, { repo, head }: LoadRequest): Promise<Plan> {
  const texts = new Memo<Promise<string>>();
  const paths = new Set<string>();
  async function read(path: string): Promise<string> {
    if (head !== undefined)
      return decodeText((await tryGit(repo, ["cat-file", "blob", `${plan.commits.head}:${path}`])).stdout);
    return decodeText(await readFile(join(await git(repo, ["rev-parse", "--show-toplevel"]), path)));
  }

  async function place(finding: Finding): Promise<Finding> {
    const { field, location, severity } = finding;
    if (!field || !location?.line || severity === "note" || paths.add(location.path).size > MOST_FILES) return finding;
    // A file that the change deletes has no text, and the finding stays where it is.
    const text = await texts.get(location.path, () => read(location.path).catch(() => ""));
    return { ...finding, location: { ...location, line: lineOfField(text, location.line, field) } };
  }

  const applications = plan.applications.map(async (application) => ({
    ...application,
    findings: await Promise.all(application.findings.map(place)),
  }));
  return { ...plan, applications: await Promise.all(applications) };
}
