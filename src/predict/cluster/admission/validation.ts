import type { JsonObject } from "../../../model/json.ts";
import { at, objectAt } from "../../../model/json.ts";
import type { Method } from "../api/merge.ts";
import { checkImmutable, checkTransitions } from "../validation/immutable.ts";
import { checkFormat, checkMetadata, defaultNameFormat } from "../validation/names.ts";
import { checkRequired } from "../validation/required.ts";
import { checkSchema } from "../validation/schema.ts";
import type { Violation } from "../validation/violation.ts";
import type { AdmissionRequest } from "./step.ts";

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

function* checkObject({ manifest, kind, type, live, result: { object } }: AdmissionRequest): Generator<Violation> {
  yield* checkFormat(at(object, "metadata", "name"), kind.nameFormat ?? defaultNameFormat(manifest.ref), [
    "metadata",
    "name",
  ]);
  yield* checkMetadata(object, ["metadata"]);
  if (!type) return;
  if (type.builtIn) yield* [...checkRequired(object, type), ...(kind.validate?.(object) ?? [])];
  if (!live) return;
  const old = live.stored.object;
  if (!type.builtIn) yield* checkTransitions(old, object, type.root, []);
  for (const field of kind.immutable?.(old, object) ?? []) yield* checkImmutable(field, old, object);
  yield* kind.validateUpdate?.(old, object) ?? [];
}

/** What our own tables say the API server refuses. */
export function modelViolations(request: AdmissionRequest): Violation[] {
  const { manifest, method, type } = request;
  const isTolerated = ({ type }: Violation): boolean =>
    method !== "server" && ["unknown-field", "duplicate", "list-key"].includes(type);
  const malformed = type ? checkSchema(manifest.typedObject, type).filter((violation) => !isTolerated(violation)) : [];
  // What does not decode is never validated.
  return malformed.length ? malformed : [...checkAnnotationSize(manifest.object, method), ...checkObject(request)];
}
