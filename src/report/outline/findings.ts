import type { Finding, Plan, Severity } from "../../model/plan.ts";
import { code, list, NO_FIX, plural } from "../../model/prose.ts";
import { groupBy, unique } from "../../util/group.ts";
import { type Cause, causes } from "./causes.ts";
import { resourceName, type Where } from "./names.ts";
import type { ReportOptions } from "./options.ts";
import { type Block, commandBlock, type Item, listBlock } from "./section.ts";

export function findingItems(plan: Plan, where: Where, options: ReportOptions): Record<Severity, Item[]> {
  const items: Record<Severity, Item[]> = { error: [], warning: [], note: [] };
  for (const cause of causes(plan)) items[cause.finding.severity].push(findingItem(cause, where, options));
  return items;
}

function findingItem(cause: Cause, where: Where, { acceptedBy }: ReportOptions): Item {
  const { finding, findings, applications } = cause;
  const scope = [finding.side === "revert" ? "on revert" : "", where(applications)].filter(Boolean).join(", ");
  const acceptors = findings.filter(({ severity }) => severity === "error").map(({ id }) => acceptedBy?.get(id));
  const accepted = acceptors.length > 0 && acceptors.every((name) => name !== undefined);
  const source = [
    ...(finding.location ? [code(place(finding.location))] : []),
    `rule ${code(finding.rule)}`,
    ...(accepted ? [`accepted by ${list(unique(acceptors).map(code))}`] : []),
  ];
  return {
    severity: finding.severity,
    lead: `${finding.title.replace(/\.$/, "")}${scope && ` (${scope})`}.`,
    text: `${finding.message}${reach(findings)}${finding.fix ? "" : ` (${source.join(", ")})`}`,
    blocks: [
      ...listBlock(finding.chain, true),
      ...(finding.fix !== NO_FIX
        ? [{ type: "text" as const, text: `Fix: ${finding.fix} (${source.join(", ")})` }]
        : []),
      ...snippetBlock(finding.snippet),
      ...commandBlock(finding.commands),
    ],
    applications,
  };
}

function place({ path, line }: NonNullable<Finding["location"]>): string {
  return line === undefined ? path : `${path}:${line}`;
}

function reach(findings: Finding[]): string {
  const resources = findings.flatMap(({ resource }) => (resource ? [resourceName(resource)] : []));
  const names = unique(resources);
  return names.length > 1 ? ` The same cause hits ${plural(resources.length, "resource")}: ${list(names, 5)}.` : "";
}

function snippetBlock(snippet: string | undefined): Block[] {
  return snippet ? [{ type: "code", code: snippet, language: "text" }] : [];
}

export function uncheckedItems(plan: Plan, where: Where): Item[] {
  const unchecked = plan.applications.filter(({ checked }) => checked !== "fully");
  return groupBy(unchecked, ({ checked, reason }) => `${checked}\0${reason}`).map((applications) => {
    const [{ checked, reason = "No reason was recorded." }] = applications;
    return { text: `${where(applications)}${checked === "partly" ? " (in part)" : ""}: ${reason}`, applications };
  });
}
