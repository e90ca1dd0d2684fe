import * as z from "zod";
import { Refused } from "../../../../io/errors.ts";
import type { Snapshot } from "../../../../io/git/snapshot.ts";
import { flatten, normalize } from "../../../../model/argocd/parameters.ts";
import { isObject, type JsonObject } from "../../../../model/json.ts";
import { parseYaml, YamlError } from "../../../../model/kube/yaml.ts";
import { globMatcher, isGlob, joinPath, nameOf, parentOf } from "../../../../util/paths.ts";
import { parseObject } from "../../../render/core/parse.ts";
import type { GeneratorContext, ParamsGenerator } from "./generator.ts";
import { withValues } from "./values.ts";

const items = z.array(z.object({ path: z.string(), exclude: z.boolean().default(false) })).default([]);
const gitSchema = z.object({
  repoURL: z.string(),
  revision: z.string().default(""),
  pathParamPrefix: z.string().default(""),
  directories: items,
  files: items,
});

type Items = z.infer<typeof items>;

function pathParams(folder: string, file: string | undefined, prefix: string, goTemplate: boolean): JsonObject {
  const [path, basename] = [folder || ".", nameOf(folder) || "."];
  const names = {
    basename,
    basenameNormalized: normalize(basename),
    ...(file && { filename: file, filenameNormalized: normalize(file) }),
  };
  const segments = path.split("/");
  if (goTemplate)
    return prefix ? { [prefix]: { path: { path, ...names, segments } } } : { path: { path, ...names, segments } };
  const key = prefix ? `${prefix}.path` : "path";
  return {
    [key]: path,
    ...flatten({ [key]: names }),
    ...Object.fromEntries(segments.map((segment, index) => [`${key}[${index}]`, segment])),
  };
}

function chosen(wanted: Items, find: (pattern: string) => readonly string[]): string[] {
  const matching = (exclude: boolean): Set<string> =>
    new Set(wanted.filter((item) => item.exclude === exclude).flatMap(({ path }) => find(path)));
  const excluded = matching(true);
  return [...matching(false)].filter((path) => !excluded.has(path)).sort();
}

async function objectsIn(files: Snapshot, path: string, isHere: boolean): Promise<JsonObject[]> {
  try {
    const objects = [parseYaml(await files.text(path)) ?? {}].flat();
    if (objects.every(isObject)) return objects;
    throw new YamlError("it is neither a map nor a list of maps");
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new Refused(
      `unable to process file '${path}': ${error.message}`,
      isHere ? { path, line: error.line } : undefined,
    );
  }
}

async function generate(
  written: JsonObject,
  { set, side, repos, newGlobbing }: GeneratorContext,
): Promise<JsonObject[]> {
  const spec = parseObject(gitSchema, written, "the git generator");
  const { goTemplate } = set.spec;
  const { files, follows } = await repos.repositories.open(spec.repoURL, spec.revision, side);
  if (spec.directories.length) {
    const visible = files.folders().filter((folder) => !/(^|\/)\./.test(folder));
    // `path.Match` takes "./a" literally, so it matches nothing.
    const find = (pattern: string): string[] =>
      /^\.?\/|\/$/.test(pattern) ? [] : visible.filter(globMatcher(pattern, "path"));
    return chosen(spec.directories, find).map((folder) =>
      pathParams(folder, undefined, spec.pathParamPrefix, goTemplate),
    );
  }
  if (!spec.files.length) throw new Refused("the git generator has neither directories nor files");
  // By default the pattern goes to `git ls-files`, where * crosses folders.
  const find = (pattern: string): readonly string[] =>
    isGlob(pattern) || newGlobbing
      ? files.glob(joinPath(pattern), newGlobbing ? "doublestar" : "pathspec")
      : files.files(joinPath(pattern));
  const perFile = chosen(spec.files, find).map(async (path) => {
    const where = pathParams(parentOf(path), nameOf(path), spec.pathParamPrefix, goTemplate);
    return (await objectsIn(files, path, follows === "merge")).map((object) => ({
      ...(goTemplate ? object : flatten(object)),
      ...where,
    }));
  });
  return (await Promise.all(perFile)).flat();
}

export const git: ParamsGenerator = async (specs, context) =>
  withValues(specs, await Promise.all(specs.map((spec) => generate(spec, context))), context);
