import { at } from "../../../model/json.ts";
import { code } from "../../../model/prose.ts";
import { nearest } from "../../../util/nearest.ts";
import type { Cure } from "../../analysis/cure.ts";
import { targetOf } from "../../analysis/cure.ts";
import { field } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import type { Violation } from "../../cluster/validation/violation.ts";
/** The edits that mend a misspelt field, a misspelt choice, or a value of the wrong type. */
export function slipsOf(resource: Manifest, { type, path, suggestion, objection }: Violation): Cure[] {
  const target = targetOf(resource);
  if (type === "unknown-field") {
    const summary = `Write ${code(suggestion ?? "")} for ${code(path.at(-1) ?? "")}.`;
    return suggestion ? [{ summary, steps: [{ type: "rename", target, path, to: suggestion }] }] : [];
  }
  const value = at(resource.object, ...path);
  // An edit shows its line, and a Secret's value must never be shown.
  if (resource.is("/Secret") || typeof value === "object" || value === undefined) return [];
  const from = String(value);
  const replacing = (summary: string, to: string | number): Cure[] => [
    { summary, steps: [{ type: "replace", target, path, from, to }] },
  ];
  if (type === "wrong-type") {
    if (typeof value !== "string") return replacing(`Put ${field(resource, path)} in quotes.`, from);
    return /^-?\d+$/.test(value) ? replacing(`Take the quotes off ${field(resource, path)}.`, Number(value)) : [];
  }
  const choices = /supported values: (.*)/.exec(objection?.message ?? "")?.[1]?.match(/(?<=")[^", ]+(?=")/g) ?? [];
  const meant = nearest(from, choices);
  return meant ? replacing(`Write ${code(meant)} for ${code(from)}.`, meant) : [];
}
