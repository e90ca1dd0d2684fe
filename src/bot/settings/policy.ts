import { readFile } from "node:fs/promises";
import mergePatch from "json-merge-patch";
import { parse } from "yaml";
import * as z from "zod";
import { UnusableInput } from "../../io/errors.ts";
import { configSchema } from "../../model/config/config.ts";
import { isObject, type JsonObject } from "../../model/json.ts";
import { matchesRepository } from "../core/names.ts";
import { acceptSchema } from "./accept.ts";

const configKey = z.string().refine((key) => Object.hasOwn(configSchema.shape, key.split(".")[0] ?? ""), {
  error: "not a key of .syncplan.yaml",
});

// Validated as a configuration, but kept as written: filled-in defaults would hide an earlier entry's values.
const defaults = z.custom<JsonObject>(isObject).superRefine((value, context) => {
  for (const { path, message } of configSchema.safeParse(value).error?.issues ?? []) {
    context.addIssue({ code: "custom", path, message });
  }
});

const entry = z.strictObject({
  match: z.string(),
  defaults: defaults.optional(),
  overridable: z.array(configKey).optional(),
  reportOnly: z.boolean().optional(),
  accept: acceptSchema.optional(),
});

const policySchema = z.strictObject({ version: z.literal(1).default(1), repositories: z.array(entry) });

export type Policy = z.infer<typeof policySchema>;
export type RepositoryPolicy = Omit<z.infer<typeof entry>, "match">;

export async function readPolicy(file: string | undefined): Promise<Policy> {
  if (!file) return { version: 1, repositories: [] };
  try {
    return policySchema.parse(parse(await readFile(file, "utf8")));
  } catch (error) {
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : String(error);
    throw new UnusableInput(`SYNCPLAN_POLICY (${file}): ${problem}`);
  }
}

/** Every entry that matches applies, a later one over an earlier one. */
export function policyFor(policy: Policy, repository: string): RepositoryPolicy {
  return policy.repositories
    .filter(({ match }) => matchesRepository(repository, match))
    .reduce<RepositoryPolicy>((merged, { match, ...each }) => mergePatch.apply(merged, structuredClone(each)), {});
}

/**
 * The operator's defaults, overridden by the keys that the repository may set. `ignored` lists the keys that it may
 * not.
 */
export function applyPolicy(policy: RepositoryPolicy, own: JsonObject): { config: JsonObject; ignored: string[] } {
  const { defaults = {}, overridable } = policy;
  const ignored: string[] = [];
  const permitted = (object: JsonObject, prefix: string): JsonObject =>
    Object.fromEntries(
      Object.entries(object).flatMap(([key, value]) => {
        const path = prefix + key;
        if (!overridable || overridable.includes(path)) return [[key, value]];
        if (isObject(value) && overridable.some((each) => each.startsWith(`${path}.`))) {
          return [[key, permitted(value, `${path}.`)]];
        }
        ignored.push(path);
        return [];
      }),
    );
  return { config: mergePatch.apply(structuredClone(defaults), permitted(own, "")), ignored };
}
