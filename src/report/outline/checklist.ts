import type { ChecklistItem } from "../../model/checklist.ts";
import { inChecklistOrder, momentOf, syncItem } from "../../model/checklist.ts";
import type { Ref } from "../../model/kube/ref.ts";
import type { ApplicationPlan, Plan } from "../../model/plan.ts";
import { code } from "../../model/prose.ts";
import { groupBy, unique, uniqueBy } from "../../util/group.ts";
import type { Item } from "./section.ts";
import { listBlock } from "./section.ts";
export function isDeclaration({ group, kind }: Ref): boolean {
  return group === "argoproj.io" && (kind === "Application" || kind === "ApplicationSet");
}

/** What a person must do for one Application. `isOptional`: only if an error is let through. */
export function checklistOf(application: ApplicationPlan): { item: ChecklistItem; isOptional: boolean }[] {
  const { name, findings, sync, policy, promotion, diffs } = application;
  const isManual = sync.trigger === "manual" && !policy.assumed && !promotion && !policy.automated;
  const entries = [
    ...(isManual
      ? [{ item: syncItem(name, diffs.some(isDeclaration) ? "sync-root" : "sync"), isOptional: false }]
      : []),
    ...findings.flatMap(({ checklist = [], severity }) =>
      checklist.map((item) => ({ item, isOptional: severity === "error" })),
    ),
  ];
  return inChecklistOrder(uniqueBy(entries, ({ item }) => item.command ?? item.text));
}

export function describeItem(item: ChecklistItem, isOptional = false): string {
  const run = item.command ? ` ${code(item.command.replace(/ +#.*/, ""))}` : "";
  return `${momentOf(item)}${isOptional ? ", if you go ahead" : ""}: ${item.text}${run}`;
}

/** One ordered list for the whole change. */
export function checklistItems({ applications }: Plan): Item[] {
  const entries = applications.flatMap((application) =>
    checklistOf(application).map((entry) => ({ ...entry, application })),
  );
  const told = groupBy(inChecklistOrder(entries), ({ item }) => item.command ?? item.text);
  const tell = (some: typeof told): Item => ({
    text: "In this order:",
    blocks: listBlock(
      some.map(([{ item, isOptional }]) => describeItem(item, isOptional)),
      true,
    ),
    applications: unique(some.flat().map(({ application }) => application)),
  });
  return told.length ? [tell(told)] : [];
}

/** One line on what people must do, for the top of a comment. */
export function checklistSummary({ applications }: Plan): string | undefined {
  const entries = applications.flatMap(checklistOf).filter(({ isOptional }) => !isOptional);
  const texts = unique(inChecklistOrder(entries).map(({ item }) => item.text));
  return texts.length
    ? [...texts.slice(0, 3), ...(texts.length > 3 ? [`And ${texts.length - 3} more.`] : [])].join(" ")
    : undefined;
}
