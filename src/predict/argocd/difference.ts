import { usesServerSideDiff } from "../../model/argocd/options.ts";
import type { JsonObject } from "../../model/json.ts";
import { changedPaths } from "../../model/path.ts";
import { violationsIn } from "../cluster/admission/step.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import { merge } from "../cluster/api/merge.ts";
import { normalize } from "../cluster/api/normalize.ts";
import type { Type } from "../cluster/api/type.ts";
import type { LiveObject } from "../cluster/state/cluster.ts";
import { checkSchema } from "../cluster/validation/schema.ts";
import { admit } from "../cluster/write.ts";
import { fieldsNewerThanArgoCd } from "./bundled-schema.ts";
import type { SyncContext } from "./context.ts";
import { ignoredPaths, without } from "./ignore.ts";
import { mergeKeyErrors } from "./merge-keys.ts";
import { asksForServerSide } from "./method.ts";
import { violationObstacles } from "./obstacles.ts";
import type { Difference, Obstacle } from "./trace.ts";

/** Argo CD passes a manifest through the kind's Go type first, and knows nothing of what the cluster assigns. */
function remarshal(object: JsonObject, type: Type | undefined): JsonObject {
  return normalize(object, type, { keepUnknown: true, withoutDefaults: true });
}

/**
 * The fields, in the manifest or the live object, that Argo CD's typed diff refuses for a wrong type or a missing key.
 */
function typeErrors(context: SyncContext, target: Manifest, live: LiveObject, isServerSide: boolean): Obstacle[] {
  const type = context.cluster.typeOf(target);
  if (!type) return [];
  const update = { live, previous: live.serverApplied?.object ?? {} };
  const violations = isServerSide
    ? violationsIn(admit(context.cluster, { manifest: target, method: "server", update }).refusals)
    : checkSchema(target.typedObject, type).filter((violation) => violation.type !== "invalid");
  const others =
    isServerSide || violations.length
      ? []
      : [
          ...checkSchema(live.stored.object, type).filter(({ type }) => type === "duplicate"),
          // Go drops a key that is empty.
          ...checkSchema(remarshal(target.object, type), type).filter(({ type }) => type === "list-key"),
          ...fieldsNewerThanArgoCd(context, target, type),
        ];
  return violationObstacles(context, target, [...violations, ...others], "server", "compare");
}

/** Whether Argo CD shows a live object as out of sync with its target. */
export function differenceOf(context: SyncContext, target: Manifest, live: LiveObject): Difference {
  const isServerSide = usesServerSideDiff(context.application, context.settings.serverSideDiff);
  const isTyped = isServerSide || asksForServerSide(context.application, target);
  const isAdopted = target.tracking !== undefined && target.tracking.mark !== live.stored.tracking?.mark;
  const isAsWritten = target.isSameTextAs(live.written?.manifest);
  if (isAsWritten && (!isTyped || live.written?.method === "server"))
    return { modified: isAdopted, paths: [], ignored: [], errors: [] };

  const type = context.cluster.typeOf(target);
  const current: JsonObject = { ...live.stored.object, apiVersion: target.apiVersion };
  const previous = remarshal((isTyped ? live.serverApplied : live.lastApplied)?.object ?? {}, type);
  const merged = merge(previous, remarshal(target.object, type), current, type, isTyped ? "server" : "client");
  const predicted = normalize(merged, type, { keepUnknown: true });
  const all = changedPaths(current, predicted);
  const hide = (object: JsonObject, other: JsonObject): JsonObject =>
    without(object, ignoredPaths(context, object, live, other));
  const paths = all.length ? changedPaths(hide(current, predicted), hide(predicted, current)) : [];
  const shown = new Set(paths.map((path) => JSON.stringify(path)));
  return {
    modified: isAdopted || paths.length > 0,
    paths,
    ignored: all.filter((path) => !shown.has(JSON.stringify(path))),
    errors: isTyped ? typeErrors(context, target, live, isServerSide) : mergeKeyErrors(context, target),
  };
}
