import type { Rendered } from "../../../model/inputs/render.ts";
import { equal, isObject, type Json, objectAt, type Path } from "../../../model/json.ts";
import { type Document, manifestOf } from "../../../model/kube/document.ts";
import { documentsOfValue } from "./documents.ts";

/** A string may hold `}}`, as a dashboard between backticks does. */
const ACTION = /\{\{(?!-? ?\/\*)(?:"(?:[^"\\]|\\.)*"|`[^`]*`|[^"`])*?\}\}/gs;
const VARYING =
  /(?<![\w.$"])(rand(Alpha|AlphaNum|Ascii|Numeric|Bytes|Int)|gen(CA|PrivateKey|SelfSignedCert|SignedCert)(WithKey)?|uuidv4|now|ago|htpasswd|bcrypt|encryptAES|shuffle)(?![\w"])/;

/** Whether a template calls a function whose result changes from render to render. */
export function mayVary(template: string): boolean {
  return VARYING.test(template) && (template.match(ACTION) ?? []).some((action) => VARYING.test(action));
}

/** Two renders can fall in one second, so the second one runs with every field of the date moved on. */
export function shiftClock(path: string, content: Buffer): Buffer {
  if (!/(^|\/)templates\/|\.gotmpl$/.test(path) || !content.includes("now")) return content;
  const shift = (action: string): string =>
    action.replace(/"(?:[^"\\]|\\.)*"|`[^`]*`|(?<![\w.$])now\b/g, (word) =>
      word === "now" ? '(dateModify "9625h7m11s" now)' : word,
    );
  return Buffer.from(content.toString().replace(ACTION, shift));
}

export function differences(a: Json | undefined, b: Json | undefined, path: Path = []): Path[] {
  if (isObject(a) && isObject(b)) {
    return [...new Set([...Object.keys(a), ...Object.keys(b)])].flatMap((key) =>
      differences(a[key], b[key], [...path, key]),
    );
  }
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.flatMap((item, index) => differences(item, b[index], [...path, index]));
  }
  return equal(a, b) ? [] : [path];
}

/** A random name would make every plan different, so its random words become x's. */
function withSteadyName(document: Document, otherName: string): Document {
  if (document.ref.name === otherName) return document;
  const others = otherName.split("-");
  const words = document.ref.name
    .split("-")
    .map((word, index) => (word === others[index] ? word : "x".repeat(word.length)));
  const manifest = manifestOf(document);
  const [renamed] = documentsOfValue({
    ...manifest,
    metadata: { ...objectAt(manifest, "metadata"), name: words.join("-") },
  });
  return { ...document, ...renamed };
}

/** Two renders of the same input → the first, and the fields in which they differ. */
export function compareRenders(first: Document[], second: Document[]): Pick<Rendered, "documents" | "unstable"> {
  const unstable: Rendered["unstable"] = [];
  const documents = first.map((document, index) => {
    const other = second[index];
    if (!other || other.hash === document.hash || other.ref.kind !== document.ref.kind) return document;
    const paths = differences(manifestOf(document), manifestOf(other));
    const steady = withSteadyName(document, other.ref.name);
    if (paths.length) unstable.push({ ref: steady.ref, paths });
    return steady;
  });
  return { documents, unstable };
}
