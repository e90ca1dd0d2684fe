import { type JsonObject, objectAt } from "../../model/json.ts";
import { groupKind } from "../../model/kube/ref.ts";
import type { Manifest } from "../manifest.ts";
import type { Type } from "./api.ts";
import { assignOnCreate, assignOnUpdate } from "./assigned.ts";
import { CLAIM } from "./kinds.ts";
import { type ApplySide, merge } from "./merge.ts";
import { normalize } from "./normalize.ts";
import { checkImmutable, checkResize } from "./validation/immutable.ts";
import { KIND_CHECKS } from "./validation/kinds.ts";
import { checkMetadata, checkName } from "./validation/names.ts";
import { checkRequired } from "./validation/required.ts";
import { checkSchema } from "./validation/schema.ts";
import { checkWorkload } from "./validation/workload.ts";
import type { Violation } from "./violation.ts";

/** How kubectl writes: by applying, on either side, or by `create` and `replace`. */
export type Method = ApplySide | "replace";

export interface Write {
  manifest: Manifest;
  method: Method;
  type: Type | undefined;
  /** The stored object, and the manifest whose fields this apply takes over. */
  live?: { object: JsonObject; previous: JsonObject };
  canGrow?: boolean;
}

export interface Written {
  object: JsonObject;
  violations: Violation[];
}

const ANNOTATION_LIMIT = 256 * 1024;

/** Client-side apply keeps a copy of the manifest in an annotation, as Go's JSON, which escapes HTML. */
function* checkAnnotationSize(manifest: JsonObject, method: Method): Generator<Violation> {
  const annotations = Object.entries(objectAt(manifest, "metadata", "annotations"))
    .flat()
    .join("");
  const copy = method === "client" ? JSON.stringify(manifest).replace(/[<>&]/g, "\\u0000") : "";
  const size = Buffer.byteLength(annotations + copy);
  if (size > ANNOTATION_LIMIT) {
    yield {
      type: "too-large",
      path: ["metadata", "annotations"],
      detail: `would hold ${size} bytes, and may hold ${ANNOTATION_LIMIT}`,
    };
  }
}

function* checkObject({ manifest, type, live, canGrow = true }: Write, object: JsonObject): Generator<Violation> {
  const kind = groupKind(manifest.ref);
  yield* checkName(manifest.ref, objectAt(object, "metadata").name);
  yield* checkMetadata(object, ["metadata"]);
  if (type?.builtIn) {
    yield* checkRequired(object, type);
    yield* checkWorkload(object);
    yield* KIND_CHECKS.get(kind)?.(object) ?? [];
  }
  if (live && type) yield* checkImmutable(kind, live.object, object, type);
  if (live && kind === CLAIM) yield* checkResize(live.object, object, canGrow);
}

/** What the API server would store, whether or not it accepts it. */
export function resultOf({ manifest, method, type, live }: Write): JsonObject {
  const kind = groupKind(manifest.ref);
  if (!live) return assignOnCreate(kind, normalize(manifest.object, type));
  const sent =
    method === "replace" ? manifest.object : merge(live.previous, manifest.object, live.object, type, method);
  return assignOnUpdate(kind, live.object, normalize(sent, type));
}

/** One request to the API server. */
export function write(request: Write): Written {
  const { manifest, method, type } = request;
  const object = resultOf(request);
  const tolerated = ({ type }: Violation): boolean =>
    method !== "server" && (type === "unknown-field" || type === "duplicate");
  const malformed = type ? checkSchema(manifest.object, type).filter((violation) => !tolerated(violation)) : [];
  // What does not decode is never validated.
  const violations = malformed.length
    ? malformed
    : [...checkAnnotationSize(manifest.object, method), ...checkObject(request, object)];
  return { object, violations };
}
