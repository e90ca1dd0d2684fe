import { applicationId } from "../../model/ids.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import { eachSide } from "../../model/inputs/sides.ts";
import type { JsonObject } from "../../model/json.ts";
import { at } from "../../model/json.ts";
import { formatPath } from "../../model/path.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { newViolations } from "../cluster/validation/catalogued.ts";
import type { Prediction } from "./prediction.ts";
/** Checks the custom resources whose CRD is not in Git against the schemas of a catalogue, which are by `group/version/Kind`. */
export function catalogueProblems(
  { outcomes, catalog }: Prediction,
  schemas: ReadonlyMap<string, JsonObject>,
): Problem[] {
  return outcomes.flatMap(({ plan: { name, instance }, unvalidated }) => {
    const input = unvalidated.length ? catalog.application(applicationId({ name, instance })) : undefined;
    if (!input) return [];
    const sides = eachSide(
      (side) => new Map(catalog.targetsOf(input, input[side], side).targets.map((one) => [one.key, one])),
    );
    const render = input.head && catalog.renderOf(input, input.head, "head");
    const hasPlaceholders = render?.status === "rendered" && render.placeholders;
    return unvalidated.flatMap(({ key, type }) => {
      const [now, schema] = [sides.head.get(key), schemas.get(type)];
      if (!now || !schema) return [];
      // A renamed or moved resource is compared with its old self, which the cluster has accepted.
      const isTwin = (one: Manifest): boolean => one.is(now.groupKind) && !sides.head.has(one.key);
      const old = sides.base.get(key) ?? [...sides.base.values()].find(isTwin);
      const violations = newViolations(
        now.typedObject,
        old?.apiVersion === now.apiVersion ? old.typedObject : undefined,
        schema,
      );
      return violations
        .filter(({ path }) => !(hasPlaceholders && typeof at(now.object, ...path) === "string"))
        .map(
          ({ path, detail, suggestion }): Problem => ({
            kind: "schema-mismatch",
            application: { name, instance },
            resource: now.ref,
            location: now.origin,
            field: formatPath(path, now.object),
            detail,
            suggestion,
          }),
        );
    });
  });
}
