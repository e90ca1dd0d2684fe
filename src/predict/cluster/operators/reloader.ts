import { at, objectAt } from "../../../model/json.ts";
import type { Manifest } from "../api/manifest.ts";
import type { Operator } from "./operator.ts";

function reloads(workload: Manifest, { ref, object }: Manifest): boolean {
  const annotations = {
    ...objectAt(workload.object, "spec", "template", "metadata", "annotations"),
    ...objectAt(workload.object, "metadata", "annotations"),
  };
  const isOn = (name: string): boolean => annotations[name] === "true";
  const prefix = `${ref.kind.toLowerCase()}.reloader.stakater.com`;
  const listed = String(annotations[`${prefix}/reload`] ?? "")
    .split(",")
    .map((name) => name.trim());
  const isMatched =
    isOn("reloader.stakater.com/search") &&
    at(object, "metadata", "annotations", "reloader.stakater.com/match") === "true";
  return isOn("reloader.stakater.com/auto") || isOn(`${prefix}/auto`) || listed.includes(ref.name) || isMatched;
}

export const reloader: Operator = { name: "Reloader", kinds: [], reloads };
