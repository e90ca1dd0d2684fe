import type { JsonObject } from "../../../model/json.ts";
import { objectAt } from "../../../model/json.ts";
import type { Method } from "../api/merge.ts";
import { checkImmutable, checkTransitions } from "../validation/immutable.ts";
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

function* checkUpdate({ kind, type, live, result }: AdmissionRequest): Generator<Violation> {
  if (!type || !live) return;
  const { object } = result;
  const old = live.stored.object;
  if (!type.builtIn) yield* checkTransitions(old, object, type.root, []);
  for (const field of kind.immutable?.(old, object) ?? []) yield* checkImmutable(field, old, object);
  yield* kind.validateUpdate?.(old, object) ?? [];
}

/** What does not decode, does not fit, or changes an immutable field. Whether a value is valid, only the API server says. */
export function modelViolations(request: AdmissionRequest): Violation[] {
  const { manifest, method, type } = request;
  const isTolerated = ({ type }: Violation): boolean =>
    method !== "server" && ["unknown-field", "duplicate", "list-key"].includes(type);
  const malformed = type ? checkSchema(manifest.typedObject, type).filter((violation) => !isTolerated(violation)) : [];
  // What does not decode is never validated.
  return malformed.length ? malformed : [...checkAnnotationSize(manifest.object, method), ...checkUpdate(request)];
}
