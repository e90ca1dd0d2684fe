import { syncPhases } from "../../../model/argocd/hooks.ts";
import { at } from "../../../model/json.ts";
import { formatPath } from "../../../model/path.ts";
import { code } from "../../../model/prose.ts";
import { obstacles, type Rule } from "../../analysis/rule.ts";
import { field, named } from "../../analysis/words.ts";
import type { Manifest } from "../../cluster/api/manifest.ts";
import { checkSchema } from "../../cluster/validation/schema.ts";
import type { Violation } from "../../cluster/validation/violation.ts";
import { slipsOf } from "../refusals/slips.ts";

export const unknownField: Rule = {
  id: "unknown-field",
  severity: "warning",
  summary: "A manifest gains a field that its kind does not have",
  reason: "Under client-side apply the API server drops it, so it does nothing, and the Application stays out of sync.",
  fix: "Correct the field's spelling or its indentation. `kubectl explain` lists the fields that the kind has.",
  *check(context) {
    const unknownIn = (manifest: Manifest | undefined): Violation[] => {
      const type = manifest && context.after.typeOf(manifest);
      return type
        ? checkSchema(manifest.object, type).filter(
            (violation) => violation.type === "unknown-field" && at(manifest.object, ...violation.path) !== null,
          )
        : [];
    };
    const refused = obstacles(context, "violation").filter(({ violation }) => violation.type === "unknown-field");
    for (const { before, after: resource } of context.changes) {
      if (
        !resource ||
        !syncPhases(resource.annotations).length ||
        refused.some((obstacle) => obstacle.resource.key === resource.key)
      )
        continue;
      const found = unknownIn(resource).filter(
        ({ path }) =>
          !(context.renders.head?.status === "rendered" && context.renders.head.placeholders && path[0] === "sops"),
      );
      const old = found.length && before ? unknownIn(before).map(({ path }) => field(before, path)) : [];
      for (const violation of found.filter(({ path }) => !old.includes(field(resource, path)))) {
        const { path, suggestion } = violation;
        yield {
          resource,
          field: formatPath(path, resource.object),
          title: `${code(String(path.at(-1)))} is not a field`,
          message: `The API server drops ${field(resource, path)} from ${named(resource)}, so it does nothing, and the Application stays out of sync.`,
          fix: suggestion && `Did you mean ${code(suggestion)}?`,
          cures: slipsOf(resource, violation),
        };
      }
    }
  },
};
