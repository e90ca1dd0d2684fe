import type { JsonObject } from "../../../model/json.ts";
import { objectAt } from "../../../model/json.ts";
import { checkFormat, DATA_KEY } from "./names.ts";
import type { Violation } from "./violation.ts";
import { invalid } from "./violation.ts";

const MEBIBYTE = 1024 * 1024;

/** The keys and the size of a ConfigMap or a Secret. */
export function* checkData(object: JsonObject): Generator<Violation> {
  let size = 0;
  for (const field of ["data", "binaryData"]) {
    for (const [key, value] of Object.entries(objectAt(object, field))) {
      yield* checkFormat(key, DATA_KEY, [field, key]);
      size += Buffer.byteLength(String(value), object.kind === "Secret" || field === "binaryData" ? "base64" : "utf8");
    }
  }
  if (size > MEBIBYTE) yield invalid(["data"], `holds ${size} bytes, and may hold ${MEBIBYTE}`);
}
