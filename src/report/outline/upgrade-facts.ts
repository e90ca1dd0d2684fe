import type { ApplicationPlan } from "../../model/plan.ts";
import { code, list, plural } from "../../model/prose.ts";
import type { CrdUpgrade, Upgrade } from "../../model/upgrade.ts";
import { unique, uniqueBy } from "../../util/group.ts";
import { clipProse, inOneLine } from "./text.ts";
import { defaultLine, noteLine, rightsLines } from "./upgrades.ts";

/** One line of a summary. */
export interface Fact {
  label: string;
  text: string;
}

/** The images have a line of their own. */
const IMAGE_VERSION = /image\.(tag|digest\w*|sha)$/i;

function defaultsText(upgrades: Upgrade[]): string {
  const defaults = upgrades.flatMap(({ charts }) => charts.flatMap((chart) => chart.defaults));
  const others = unique(defaults.filter(({ key }) => !IMAGE_VERSION.test(key)).map(defaultLine));
  const tags = unique(defaults.filter(({ key }) => IMAGE_VERSION.test(key)).map(({ key }) => key));
  const alsoTags = others.length > 0 && tags.length > 0 ? `; also ${plural(tags.length, "image tag")}` : "";
  return inOneLine(others, 160) + alsoTags;
}

function crdsText(crds: CrdUpgrade[]): string {
  const changed = crds.filter(({ change }) => change === "changed");
  const having = (pick: (crd: CrdUpgrade) => string[], named: boolean): [number, string] => {
    const found = changed.filter((crd) => pick(crd).length > 0);
    return [found.length, named ? ` ${list(unique(found.flatMap(pick)).map(code), 2)}` : ""];
  };
  const parts: [[number, string], string, string][] = [
    [[crds.filter(({ change }) => change === "removed").length, ""], "leaves the chart", "leave the chart"],
    [having((crd) => crd.versionsRemoved, true), "stops serving", "stop serving"],
    [having((crd) => crd.fieldsRemoved, true), "drops", "drop"],
    [having((crd) => (crd.storageVersion ? [crd.storageVersion] : []), true), "now stores as", "now store as"],
    [having((crd) => crd.fieldsRestricted, false), "validates more strictly", "validate more strictly"],
    [having((crd) => crd.versionsAdded, true), "starts serving", "start serving"],
    [having((crd) => crd.fieldsAdded, false), "gains fields", "gain fields"],
    [[crds.filter(({ change }) => change === "added").length, ""], "is new", "are new"],
  ];
  return parts
    .flatMap(([[count, what], one, many]) => (count > 0 ? `${plural(count, one, many)}${what}` : []))
    .join("; ");
}

/** What the chart upgrades of a change mean, all together, the weightiest first. */
export function upgradeFacts(applications: readonly ApplicationPlan[]): Fact[] {
  const upgrades = applications.flatMap(({ upgrade }) => upgrade ?? []);
  const all = <T>(pick: (upgrade: Upgrade) => T[]): T[] =>
    uniqueBy(upgrades.flatMap(pick), (each) => JSON.stringify(each));
  const notes = all(({ charts }) => charts.flatMap((chart) => chart.notes)).map(noteLine);
  const restarts = all((upgrade) => upgrade.restarts).map(code);
  const facts: Fact[] = [
    { label: "The chart's notes", text: inOneLine(notes, 200) },
    { label: "CRDs", text: crdsText(all((upgrade) => upgrade.crds)) },
    { label: "Rights gained", text: inOneLine(rightsLines(all((upgrade) => upgrade.rightsGained)), 160) },
    { label: "New defaults that you do not override", text: defaultsText(upgrades) },
    { label: "Restarts", text: clipProse(list(restarts, 2), 400) },
    { label: "Rights lost", text: inOneLine(rightsLines(all((upgrade) => upgrade.rightsLost)), 160) },
  ];
  return facts.filter(({ text }) => text !== "");
}
