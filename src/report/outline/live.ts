import type { ApplicationPlan, Drift, LiveReport, Plan } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import { resourceName, type Where } from "./names.ts";
import { shared } from "./order.ts";
import { type Block, commandBlock, type Item, listBlock } from "./section.ts";

const fates = {
  overwritten: "This sync overwrites it.",
  "self-healed": "Self-heal reverts it anyway.",
  kept: "It is kept.",
};

function driftLine({ resource, field, declared, live, manager, fate }: Drift): string {
  const value = (text: string | undefined): string => (text === undefined ? "not set" : code(text || '""'));
  const values =
    declared === undefined && live === undefined
      ? "differs from Git"
      : `is ${value(live)} in the cluster and ${value(declared)} in Git`;
  return `${resourceName(resource)}: ${code(field)} ${values}${manager ? `, set by ${code(manager)}` : ""}. ${fates[fate]}`;
}

function liveBlocks({ drift, ridesAlong, conditions }: LiveReport): Block[] {
  const riders = ridesAlong.map((ref) => `${ref.action} ${resourceName(ref)}`);
  return [
    ...listBlock([
      ...drift.map(driftLine),
      ...(riders.length > 0 ? [`Rides along from earlier merges: ${list(riders, 20)}.`] : []),
      ...conditions.map(
        ({ category, resource, message }) => `(${category}) ${resource ? `${resourceName(resource)}: ` : ""}${message}`,
      ),
    ]),
    ...commandBlock(conditions.flatMap(({ command }) => command ?? [])),
  ];
}

export function liveItems(applications: ApplicationPlan[], where: Where): Item[] {
  return shared(applications, where, ({ live }) => {
    if (!live) return undefined;
    const blocks = liveBlocks(live);
    if (!live.checked) return { text: `live state not checked. ${live.reason ?? ""}`, blocks };
    return blocks.length > 0 ? { text: "", blocks } : undefined;
  });
}

export function anywayItems({ anyway = [] }: Plan): Item[] {
  const text = list(anyway.map(({ name, what }) => `${code(name)} ${what}`));
  return text ? [{ text, applications: [] }] : [];
}
