import { readFile } from "node:fs/promises";
import * as z from "zod";
import { UnusableInput } from "../../io/errors.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import { type Config, configSchema } from "../../model/config/config.ts";
import { at, isObject, type Json, type JsonObject, objectAt, type Path } from "../../model/json.ts";
import { decodeText } from "../../model/kube/yaml.ts";
import { nearest } from "../../util/nearest.ts";
import type { LoadRequest } from "./request.ts";
import { locateKey } from "./yaml-source.ts";

export const CONFIG_FILES = [".syncplan.yaml", ".syncplan.yml"];

/** Its message has a `FILE:LINE: message` for each fault. */
export class InvalidConfig extends UnusableInput {
  /** That of the first fault. */
  readonly line: number | undefined;

  constructor(file: string, faults: { line?: number; message: string }[]) {
    super(faults.map(({ line, message }) => `${file}${line ? `:${line}` : ""}: ${message}`).join("\n"));
    this.line = faults[0]?.line;
  }
}

export function configPathIn(files: Snapshot): string | undefined {
  return CONFIG_FILES.find((name) => files.isFile(name));
}

export function configJsonSchema(): JsonObject {
  return JSON.parse(
    JSON.stringify({ title: "syncplan configuration", ...z.toJSONSchema(configSchema, { io: "input" }) }),
  );
}

function keysAt(schemas: (Json | undefined)[], path: Path): string[] {
  const options = schemas.flatMap((schema) => [at(schema, "anyOf") ?? schema].flat());
  const [step, ...rest] = path;
  if (step === undefined) return options.flatMap((option) => Object.keys(objectAt(option, "properties")));
  const inner = options.flatMap(
    (option) => at(option, "properties", step) ?? at(option, "items") ?? at(option, "additionalProperties") ?? [],
  );
  return keysAt(inner, rest);
}

function complaints(issue: z.core.$ZodIssue, within: Path = []): { path: Path; message: string }[] {
  const path = [...within, ...(issue.path as Path)];
  // For a union, report the branch that failed on a key: that is the one that the author meant.
  const meant = issue.code === "invalid_union" && issue.errors.find((branch) => branch.some(isAboutAKey));
  if (meant) return meant.flatMap((inner) => complaints(inner, path));
  if (issue.code !== "unrecognized_keys")
    return [{ path, message: `${path.join(".") || "the file"}: ${issue.message}` }];
  const known = keysAt([configJsonSchema()], path);
  return issue.keys.map((key) => {
    const guess = nearest(key, known, Number.POSITIVE_INFINITY);
    return { path: [...path, key], message: `unknown key "${key}".${guess ? ` Did you mean "${guess}"?` : ""}` };
  });
}

function isAboutAKey(issue: z.core.$ZodIssue): boolean {
  return issue.code === "unrecognized_keys" || issue.path.length > 0;
}

/** Finds what pasting from a web page or a chat brings along. The parser's own message would point somewhere else. */
function pastingSlips(text: string): { line: number; message: string }[] {
  return text.split("\n").flatMap((content, index) => {
    const line = index + 1;
    if (/^(```|~~~)/.test(content)) return [{ line, message: "this is a Markdown fence. Remove the line" }];
    // In the indentation, or straight after a dash or a key.
    const hasOddSpace = /^ *(- *)*([\w.-]+:)?[^\S \t\uFEFF]/.test(content);
    return hasOddSpace
      ? [{ line, message: "a no-break space stands where YAML needs a plain one. Type it again" }]
      : [];
  });
}

async function readObject(text: string, name: string): Promise<JsonObject> {
  if (!text) return {};
  const slips = pastingSlips(text);
  if (slips.length > 0) throw new InvalidConfig(name, slips);
  const { isScalar, parseAllDocuments } = await import("yaml");
  const [document, second] = parseAllDocuments(text, { merge: true }).filter(
    ({ contents, errors }) => errors.length || !isScalar(contents) || contents.value !== null,
  );
  if (!document) return {};
  if (second)
    throw new InvalidConfig(name, [
      { line: text.slice(0, second.range[0]).split("\n").length, message: "expected one YAML document" },
    ]);
  const [error] = document.errors;
  if (error)
    throw new InvalidConfig(name, [
      { line: error.linePos?.[0].line ?? 1, message: error.message.replace(/ at line.*/s, "") },
    ]);
  let value: unknown;
  try {
    value = document.toJS() ?? {};
  } catch (cause) {
    throw new InvalidConfig(name, [{ message: cause instanceof Error ? cause.message : String(cause) }]);
  }
  if (!isObject(value)) throw new InvalidConfig(name, [{ line: 1, message: "expected a map of keys" }]);
  // A key with nothing after it is one whose entries have all been commented out.
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null));
}

/** Throws `InvalidConfig`. */
export async function parseConfig(text: string, name: string, policy?: LoadRequest["policy"]): Promise<Config> {
  const written = await readObject(text.replace(/\r\n?/g, "\n"), name);
  const parsed = configSchema.safeParse(policy ? policy(written) : written);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .flatMap((issue) => complaints(issue))
    .map(async ({ path, message }) => ({ line: (await locateKey(text, path)) ?? 1, message }));
  throw new InvalidConfig(name, await Promise.all(faults));
}

export async function readConfig(
  files: Snapshot,
  { configFile, policy }: Pick<LoadRequest, "configFile" | "policy">,
): Promise<Config> {
  if (configFile) {
    const content = await readFile(configFile).catch((error) => {
      throw new UnusableInput(`${configFile} cannot be read (${error.code})`);
    });
    return parseConfig(decodeText(content), configFile, policy);
  }
  const path = configPathIn(files);
  return parseConfig(path ? await files.text(path) : "", path ?? "the central policy", policy);
}
