import type { ApplicationPlan } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import type { ChartUpgrade, CrdUpgrade, RoleRights, Upgrade } from "../../model/upgrade.ts";
import { groupBy } from "../../util/group.ts";
import { chartVersions } from "./changes.ts";
import { type Where, word } from "./names.ts";
import { type Block, type Item, listBlock, merged } from "./section.ts";

const MOST_NAMES = 5;

function names(items: string[]): string {
  return list(items.map(code), MOST_NAMES);
}

function chartText({ name, version, appVersion }: ChartUpgrade): string {
  return `${code(name)} ${chartVersions(version, appVersion)}`;
}

export function noteLine({ file, title, text }: ChartUpgrade["notes"][number]): string {
  return title ? `${code(file)}, ${[title, text].filter(Boolean).join(": ")}` : text;
}

export function defaultLine({ key, from, to }: ChartUpgrade["defaults"][number]): string {
  return from && to ? `${code(key)}: ${code(from)} → ${code(to)}` : `${code(key)} changes`;
}

function crdLine(crd: CrdUpgrade): string {
  if (crd.change !== "changed") return `${code(crd.name)} ${crd.change === "added" ? "is new" : "leaves the chart"}`;
  const parts: [string, string[]][] = [
    ["no longer serves", crd.versionsRemoved],
    ["serves", crd.versionsAdded],
    ["stores as", crd.storageVersion ? [crd.storageVersion] : []],
    ["drops", crd.fieldsRemoved],
    ["is stricter about", crd.fieldsRestricted],
    ["adds", crd.fieldsAdded],
  ];
  const said = parts.flatMap(([verb, items]) => (items.length ? `${verb} ${names(items)}` : []));
  return `${code(crd.name)} ${said.join("; ")}`;
}

export function rightsLines(rights: RoleRights[]): string[] {
  return groupBy(rights, ({ role, verbs }) => [role, ...verbs].join(" ")).map((group) => {
    const [{ role, verbs }] = group;
    return `${code(role)}: ${list(verbs.map(word), 8)} on ${names(group.map(({ resource }) => resource))}`;
  });
}

function blocksOf({ charts, crds, rightsGained, rightsLost, restarts }: Upgrade): Block[] {
  const parts: [string, string[]][] = [
    ["The chart's own notes:", charts.flatMap(({ notes }) => notes.map(noteLine))],
    [
      "Defaults that change, and that your values do not override:",
      charts.flatMap(({ defaults }) => defaults.map(defaultLine)),
    ],
    ["CRDs:", crds.map(crdLine)],
    ["Rights gained:", rightsLines(rightsGained)],
    ["Rights lost:", rightsLines(rightsLost)],
  ];
  return [
    ...parts.flatMap(([text, lines]): Block[] => (lines.length ? [{ type: "text", text }, ...listBlock(lines)] : [])),
    { type: "text", text: `Restarts, apart from pods that an operator runs: ${names(restarts) || "none"}.` },
  ];
}

/** Applications for which an upgrade means the same share one entry. */
export function upgradeItems(applications: ApplicationPlan[], where: Where): Item[] {
  const hits = applications.flatMap((application) => {
    const { upgrade } = application;
    return upgrade ? { application, upgrade } : [];
  });
  return groupBy(hits, ({ upgrade }) => JSON.stringify(upgrade)).map((group) =>
    merged(group, (some) => {
      const [{ upgrade }] = some;
      const sharing = some.map(({ application }) => application);
      const text = `${upgrade.charts.map(chartText).join(". ")}.`;
      return { lead: `${where(sharing)}:`, text, blocks: blocksOf(upgrade), applications: sharing };
    }),
  );
}
