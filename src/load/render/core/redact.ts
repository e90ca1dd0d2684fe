import { basename } from "node:path";
import { decodeText } from "../../../model/kube/yaml.ts";
import { HIDDEN, hiderOf } from "../../../model/secrets/hide.ts";
import { isValueOfSecret, roleOf } from "../../../model/secrets/keys.ts";
import type { Scalar } from "../../../model/secrets/scalars.ts";
import { scalarsIn } from "../../../model/secrets/scalars.ts";
import { unique } from "../../../util/group.ts";

interface ScannedFile {
  path: string;
  /** One list for each YAML document. */
  documents: Scalar[][];
}

/** A span in which a tool quotes its input, whole or cut short. */
const QUOTATION = /(['"`])([^'"`\n]{4,}?)(?:\.\.\.)?\1/g;
/** A Secret's values as Go prints a map, or as JSON. */
const PRINTED_DATA = /(\b(?:data|stringData)\\?"?: ?)(?:map\[string\]interface \{\})?(\{[^}]*\}|map\[[^\]]*\])/g;

function isTemplateText({ value }: Scalar): boolean {
  return value.includes("{{");
}

/** The values of a document that is a Secret, or of the Secrets that it embeds or generates. */
function valuesOfSecrets(scalars: Scalar[]): Scalar[] {
  const kinds = scalars.filter(({ keys, value }) => keys.at(-1) === "kind" && /^secret$/i.test(value));
  if (kinds.some(({ keys }) => keys.length === 1)) return scalars.filter(({ keys }) => isValueOfSecret(keys));
  const holders = kinds.length > 0 ? ["data", "stringData"] : [];
  return scalars.filter(
    ({ keys }) => keys.some((key) => holders.includes(key)) || (keys[0] === "secretGenerator" && keys[1] !== "name"),
  );
}

/** The paths of the Helm values that a Secret's template reads, such as `db.dsn`. */
function pathsReadBySecrets({ documents }: ScannedFile): string[] {
  return documents
    .flatMap(valuesOfSecrets)
    .flatMap(({ value }) => [...value.matchAll(/\.Values((?:\.\w+)+)/g)].map(([, path = ""]) => `${path}.`));
}

function secretsIn(files: ScannedFile[]): string[] {
  const inSecrets = files.flatMap(({ documents }) => documents.flatMap(valuesOfSecrets));
  const paths = unique(files.flatMap(pathsReadBySecrets));
  // A subchart's values stand under its name, so a path may start anywhere.
  const flowsIntoSecret = ({ keys }: Scalar): boolean => paths.some((path) => `.${keys.join(".")}.`.includes(path));
  const isSecret = (scalar: Scalar): boolean => {
    const role = roleOf(scalar.keys);
    return role === "secret" || (role !== "name" && flowsIntoSecret(scalar));
  };
  // A secretGenerator names the files whose content it takes.
  const named = new Set(inSecrets.map(({ value }) => basename(value)));
  const wholeFiles = files.filter(
    ({ path }) => named.has(basename(path)) || /\.env$|secret[^/.]*(\.txt)?$/i.test(path),
  );
  return [
    ...inSecrets,
    ...files.flatMap(({ documents }) => documents.flat().filter(isSecret)),
    ...wholeFiles.flatMap(({ documents }) => documents.flat()),
  ].flatMap((scalar) => (isTemplateText(scalar) ? [] : scalar.value));
}

/** The words that are never hidden: keys, names and file names. They say where an error is, and are no secret. */
function namesIn(files: ScannedFile[]): Set<string> {
  const scalars = files.flatMap(({ documents }) => documents.flat());
  return new Set([
    ...["true", "false", "null"],
    ...files.flatMap(({ path }) => path.split("/")),
    ...scalars.flatMap(({ keys }) => keys),
    ...scalars.filter(({ keys }) => keys.at(-1) === "name").map(({ value }) => value),
  ]);
}

/** Tools quote their input when they fail. Takes out of a message whatever is a secret in these files. */
export function redact(message: string, files: readonly { path: string; content: Buffer }[]): string {
  const scanned = files.map(({ path, content }): ScannedFile => {
    return {
      path,
      documents: decodeText(content)
        .split(/^---.*$/m)
        .map(scalarsIn),
    };
  });
  const names = namesIn(scanned);
  const secrets = unique(secretsIn(scanned)).filter((value) => !names.has(basename(value)));
  // A parser that stumbles on a value quotes a piece of it, such as what follows a leading `*`.
  const hidePiece = (quotation: string, quote: string, piece: string): string =>
    !names.has(piece) && secrets.some((value) => value.includes(piece)) ? quote + HIDDEN + quote : quotation;
  return hiderOf(secrets)(message).replace(QUOTATION, hidePiece).replace(PRINTED_DATA, `$1${HIDDEN}`);
}
