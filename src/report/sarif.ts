import type { Finding, Plan } from "../model/plan.ts";
import type { RuleDescription } from "../model/rule.ts";
import { groupBy, unique, uniqueBy } from "../util/group.ts";
import { type Cause, causes } from "./outline/causes.ts";

import { locator, type Where } from "./outline/names.ts";
import type { ReportOptions } from "./outline/options.ts";
import { plain } from "./outline/text.ts";

export function sarif(plan: Plan, { rules = [] }: ReportOptions): string {
  const where = locator(plan);
  const found = causes(plan);
  const ids = unique(found.map(({ finding }) => finding.rule));
  const unchecked = plan.applications.filter(({ checked }) => checked !== "fully");
  const run = {
    tool: { driver: { name: "syncplan", rules: ids.map((id) => descriptor(id, rules)) } },
    invocations: [
      {
        executionSuccessful: !plan.incomplete,
        toolExecutionNotifications: groupBy(unchecked, ({ reason = "" }) => reason).map((alike) => ({
          level: "warning",
          message: message(`Not checked: ${where(alike)}: ${alike[0].reason ?? "No reason was recorded."}`),
        })),
      },
    ],
    results: found.map((cause) => result(cause, ids, where)),
    properties: { verdict: plan.verdict, risk: plan.risk.level },
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return `${JSON.stringify(log, null, 2)}\n`;
}

function descriptor(id: string, rules: readonly RuleDescription[]): object {
  const rule = rules.find((each) => each.id === id);
  if (!rule) return { id };
  return {
    id,
    shortDescription: { text: plain(rule.summary) },
    fullDescription: { text: plain(rule.reason) },
    help: { text: plain(rule.fix) },
    defaultConfiguration: { level: rule.severity },
  };
}

function result({ finding, findings, applications }: Cause, ids: string[], where: Where): object {
  const located = findings.flatMap(({ location }) => location ?? []);
  // Code scanning refuses a result with no location, so one that has none is put on the repository's root.
  const [first = { path: "." }, ...others] = groupBy(located, (each) => JSON.stringify(each)).map(([each]) => each);
  const fixed = uniqueBy(
    findings.filter(({ edits }) => edits),
    ({ patch = "" }) => patch,
  );
  const scope = applications.length > 0 ? ` (${where(applications)})` : "";
  return {
    ruleId: finding.rule,
    ruleIndex: ids.indexOf(finding.rule),
    level: finding.severity,
    message: message(`${finding.title}${scope}. ${finding.message} ${finding.fix}`),
    locations: [location(first)],
    relatedLocations: others.map((each, id) => ({ id, ...location(each) })),
    fixes: fixed.length ? fixed.map(fix) : undefined,
    partialFingerprints: { "syncplan/v1": finding.id },
  };
}

function fix({ edits = [], editSummary = "" }: Finding): object {
  const artifactChanges = groupBy(edits, ({ path }) => path).map((inFile) => ({
    artifactLocation: { uri: uriOf(inFile[0].path) },
    replacements: inFile.map(({ startLine, endLine, text }) => ({
      deletedRegion: { startLine, startColumn: 1, endLine: endLine + 1, endColumn: 1 },
      insertedContent: { text },
    })),
  }));
  return { description: message(editSummary), artifactChanges };
}

function uriOf(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

/** In a SARIF message, square brackets make a link. */
function message(prose: string): { text: string } {
  return { text: plain(prose).replace(/\[(.*?)\]\(/g, "\\[$1\\](") };
}

function location({ path, line }: NonNullable<Finding["location"]>): object {
  return {
    physicalLocation: { artifactLocation: { uri: uriOf(path) }, ...(line ? { region: { startLine: line } } : {}) },
  };
}
