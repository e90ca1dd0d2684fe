import { groupKind, refKey } from "../../model/kube/ref.ts";
import type { ApplicationPlan, ResourceDiff } from "../../model/plan.ts";
import { code, list, plural } from "../../model/prose.ts";
import { type Group, groupBy, unique } from "../../util/group.ts";
import { resourceName, type Where, word } from "./names.ts";
import { type Item, merged } from "./section.ts";

const LONG_PATCH = 2500;

interface DiffHit {
  application: ApplicationPlan;
  diff: ResourceDiff;
}

/** Whether it is a CRD's diff in a chart upgrade, which the summary of the upgrade covers in one line. */
function isSummedUp({ application, diff }: DiffHit): boolean {
  return application.upgrade !== undefined && diff.kind === "CustomResourceDefinition" && diff.patch !== "";
}

/** The resources that one Application drops and another adds, line for line the same. */
function movedIn(hits: DiffHit[]): Set<ResourceDiff> {
  const whole = hits.filter(({ diff }) => diff.change !== "changed");
  const sameObject = ({ application, diff }: DiffHit): string =>
    [application.destination.cluster, refKey(diff), diff.patch.replace(/^@@.*|^[-+]/gm, "")].join("\0");
  const pairs = groupBy(whole, sameObject).filter((group) => unique(group.map(({ diff }) => diff.change)).length > 1);
  return new Set(pairs.flat().map(({ diff }) => diff));
}

/** Why a resource has no diff of its own here. */
function whyNoDiff(hit: DiffHit, moved: Set<ResourceDiff>, withAll: boolean): string | undefined {
  if (hit.diff.versionLabelsOnly) return "Only a version label changes";
  if (!hit.diff.patch) return "Only values that are new on every render change";
  if (withAll) return undefined;
  if (moved.has(hit.diff)) return "Moves to another Application, with the same manifest";
  return isSummedUp(hit) ? "Summed up with the chart upgrade, and in the full report" : undefined;
}

function undiffedItem(group: Group<DiffHit>, why: string, where: Where): Item {
  const applications = unique(group.map((hit) => hit.application));
  const names = unique(group.map(({ diff }) => resourceName(diff)));
  const resources = unique(group.map(({ application, diff }) => `${application.destination.cluster} ${refKey(diff)}`));
  const count = resources.length > 1 ? ` (${plural(resources.length, "resource")})` : "";
  return { lead: `${why}${count}:`, text: `${list(names)} (${where(applications)})`, applications };
}

function editItem(group: Group<DiffHit>, where: Where): Item {
  const [{ diff, application }] = group;
  const sharing = unique(group.map((hit) => hit.application));
  const names = unique(group.map((hit) => code(hit.diff.name)));
  const example = [names.length > 1 && names[0], sharing.length > 1 && where([application])].filter(Boolean);
  const remarks = [
    `${diff.hook ? "hook " : ""}${diff.change} (${where(sharing)})`,
    ...(example.length > 0 && group.some((hit) => hit.diff.patch !== diff.patch)
      ? [`shown for ${example.join(" in ")}`]
      : []),
  ];
  return {
    lead: `${word(diff.kind)} ${list(names)}`,
    text: remarks.join("; "),
    blocks: [{ type: "code", code: diff.patch, language: "diff" }],
    applications: sharing,
  };
}

/** The same edit is shown once, however many resources and environments get it. */
export function diffItems(applications: ApplicationPlan[], where: Where, withAll: boolean): Item[] {
  const all = applications.flatMap((application) => application.diffs.map((diff) => ({ application, diff })));
  const moved = movedIn(all);
  // Long diffs go last, so that one dashboard does not push ten small edits out of a full comment.
  const isLong = ({ diff }: DiffHit): number => Number(diff.patch.length > LONG_PATCH);
  const hits = all
    .map((hit) => ({ ...hit, why: whyNoDiff(hit, moved, withAll) }))
    .sort((a, b) => isLong(a) - isLong(b));
  const edits = groupBy(
    hits.filter(({ why }) => !why),
    ({ application, diff }) => editKey(application, diff),
  );
  const undiffed = groupBy(
    hits.filter(({ why }) => why),
    ({ why = "" }) => why,
  );
  return [
    ...undiffed.map((group) => merged(group, (some) => undiffedItem(some, some[0].why ?? "", where))),
    ...edits.map((group) => merged(group, (some) => editItem(some, where))),
  ];
}

/**
 * Context differs between environments even where the edit does not. So an edit is its changed lines, each under
 * the line that holds it: the same value given to two different variables is two edits.
 */
function editKey(application: ApplicationPlan, diff: ResourceDiff): string {
  const parts = [groupKind(diff), diff.change, String(diff.hook)];
  const anonymous = (value: string): string => (value === diff.name || value === application.name ? "" : value);
  let parents: { indent: number; text: string }[] = [];
  for (const line of diff.patch.split("\n")) {
    const text = line.slice(1);
    const indent = text.search(/\S/);
    if (line.startsWith("@@")) parents = [];
    if (line.startsWith("@@") || line === "") continue;
    parents = parents.filter((parent) => parent.indent < indent);
    const ownNamespace = diff.change !== "changed" && text === `  namespace: ${diff.namespace}`;
    if (line.startsWith(" ")) parents.push({ indent, text: text.replace(/\S+$/, anonymous) });
    else if (!ownNamespace) parts.push(parents.at(-1)?.text ?? "", line);
  }
  return parts.join("\n");
}
