import type { ApplicationPlan, Finding, Plan } from "../../model/plan.ts";
import { code, list, NO_FIX, plural } from "../../model/prose.ts";
import type { Severity } from "../../model/rule.ts";
import { groupBy, unique } from "../../util/group.ts";
import { type Cause, causeOf, causes, type FindingHit } from "./causes.ts";
import { matchesFocus, resourceName, type Where } from "./names.ts";
import type { ReportOptions } from "./options.ts";
import { type Block, type Item, listBlock, merged } from "./section.ts";

const MOST_VARIANTS = 8;

export function findingItems(plan: Plan, where: Where, options: ReportOptions): Record<Severity, Item[]> {
  const items: Record<Severity, Item[]> = { error: [], warning: [], note: [] };
  // What still blocks the merge comes before what someone has accepted.
  const isAccepted = (cause: Cause): number => Number(acceptorsOf(cause, options).length > 0);
  for (const { finding, hits } of causes(plan).sort((a, b) => isAccepted(a) - isAccepted(b)))
    items[finding.severity].push(merged(hits, (some) => findingItem(causeOf(some), where, options)));
  return items;
}

/** The notes that a rule has marked to be shown above the fold. */
export function remarkItems(plan: Plan, where: Where): Item[] {
  return causes(plan).flatMap(({ finding, applications }) =>
    finding.isUnfolded && finding.severity === "note"
      ? { text: `${finding.message.replace(/\.$/, "")} (${where(applications)})`, applications }
      : [],
  );
}

/** Who accepted a cause. Empty unless all its errors are accepted. */
function acceptorsOf({ findings }: Cause, { acceptedBy }: ReportOptions): string[] {
  const acceptors = findings.filter(({ severity }) => severity === "error").map(({ id }) => acceptedBy?.get(id));
  return acceptors.every((name) => name !== undefined) ? unique(acceptors) : [];
}

function findingItem(cause: Cause, where: Where, options: ReportOptions): Item {
  const { finding, applications } = cause;
  const acceptors = acceptorsOf(cause, options);
  const scope = [finding.side === "revert" ? "on revert" : "", where(applications)].filter(Boolean).join(", ");
  const source = [
    ...(finding.location ? [code(place(finding.location))] : []),
    `rule ${code(finding.rule)}`,
    ...(acceptors.length > 0 ? [`accepted by ${list(acceptors.map(code))}`] : []),
  ].join(", ");
  const { focus } = options;
  const isFocused = ({ application }: FindingHit): number =>
    Number(focus !== undefined && application !== undefined && matchesFocus(application, focus));
  const hits = cause.hits.toSorted((a, b) => isFocused(b) - isFocused(a));
  return {
    severity: finding.severity,
    lead: `${finding.title.replace(/\.$/, "")}${scope && ` (${scope})`}.`,
    text: `${finding.message}${alsoIn(cause, where)}`,
    blocks: [
      ...listBlock(finding.chain, true),
      ...adviceBlocks(hits, where, source, options.isWhole ? Number.POSITIVE_INFINITY : MOST_VARIANTS),
    ],
    applications,
  };
}

function place({ path, line }: NonNullable<Finding["location"]>): string {
  return line === undefined ? path : `${path}:${line}`;
}

/** A cause shows the message of its first finding. This sentence says which other resources it stands for. */
function alsoIn({ finding, findings, hits: [{ application }] }: Cause, where: Where): string {
  const names = unique(findings.flatMap(({ resource }) => (resource ? [resourceName(resource)] : [])));
  if (names.length > 1) return ` The same goes for ${list(names.slice(1))}.`;
  const differs = findings.some(({ message }) => message !== finding.message);
  return differs && application ? ` These are the details for ${where([application])}.` : "";
}

interface Variant {
  text: string;
  applications: ApplicationPlan[];
}

/** Each distinct text, with the Applications that it is right for. */
function variantsOf(hits: FindingHit[], textOf: (finding: Finding) => string | undefined): Variant[] {
  const told = hits.flatMap(({ finding, application }) => {
    const text = textOf(finding);
    return text ? [{ text, application }] : [];
  });
  return groupBy(told, ({ text }) => text).map((group) => ({
    text: group[0].text,
    applications: unique(group.flatMap(({ application }) => application ?? [])),
  }));
}

/** A fix or a command that is right for stage can do harm in prod, so each gets its own. */
function adviceBlocks(hits: FindingHit[], where: Where, source: string, most: number): Block[] {
  const everyone = unique(hits.flatMap(({ application }) => application ?? [])).length;
  const blocks = (variants: Variant[], block: (text: string, whom: string, index: number) => Block): Block[] => {
    const shown = variants.slice(0, most).map(({ text, applications }, index) => {
      const isShared = applications.length === everyone || applications.length === 0;
      return block(text, isShared ? "" : where(applications), index);
    });
    const rest = variants.length - shown.length;
    return rest > 0
      ? [...shown, { type: "text", text: `The full report has ${plural(rest, "more like it", "more like these")}.` }]
      : shown;
  };
  const codeIn =
    (language: "text" | "sh") =>
    (code: string, whom: string): Block => ({
      type: "code",
      code,
      language,
      label: whom ? `For ${whom}:` : undefined,
    });
  return [
    ...blocks(
      variantsOf(hits, ({ fix }) => (fix === NO_FIX ? undefined : fix)),
      (fix, whom, index) => ({
        type: "fix",
        text: `Fix${whom && ` for ${whom}`}: ${fix}${index === 0 ? ` (${source})` : ""}`,
      }),
    ),
    ...blocks(
      variantsOf(hits, ({ patch }) => patch),
      (patch, whom) => {
        const summary = hits.find(({ finding }) => finding.patch === patch)?.finding.editSummary ?? "";
        const text = `Planned again with this edit${whom && ` for ${whom}`}, the finding is gone. ${summary} Run \`syncplan fix\`, or \`git apply\` it.`;
        return { type: "code", code: patch, language: "patch", note: text };
      },
    ),
    ...blocks(
      variantsOf(hits, ({ snippet }) => snippet),
      codeIn("text"),
    ),
    ...blocks(
      variantsOf(hits, ({ commands }) => commands?.join("\n")),
      codeIn("sh"),
    ),
  ];
}
