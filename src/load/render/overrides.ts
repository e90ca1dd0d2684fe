import mergePatch from "json-merge-patch";
import { Refused } from "../../io/errors.ts";
import { type Source, sourceSchema } from "../../model/argocd/source.ts";
import { isObject } from "../../model/json.ts";
import { parseYaml, YamlError } from "../../model/kube/yaml.ts";
import { joinPath } from "../../util/paths.ts";
import { parseObject } from "./core/parse.ts";
import type { ManifestRequest } from "./core/source-renderer.ts";

/** Argo CD does not count these when it asks whether a block is empty. */
const UNCOUNTED = /^(force|label(Without|Include)|commonAnnotationsEnvsubst)/;

export function overrideFiles({ path, variables }: ManifestRequest): string[] {
  return [".argocd-source.yaml", `.argocd-source-${variables.ARGOCD_APP_NAME}.yaml`].map((name) =>
    joinPath(path, name),
  );
}

function isEmpty(value: unknown): boolean {
  if (!isObject(value)) return Array.isArray(value) ? !value.length : !value;
  return Object.entries(value).every(
    ([key, item]) => UNCOUNTED.test(key) || (key === "jsonnet" ? isEmpty(item) : isBlank(item)),
  );
}

function isBlank(value: unknown): boolean {
  return typeof value === "object" && value ? !Object.keys(value).length : !value;
}

/** Drops empty blocks, as the controller does, then applies the override files, as repo-server does. */
export async function withOverrides(request: ManifestRequest): Promise<ManifestRequest> {
  let source: Source = { ...request.source };
  for (const block of ["helm", "kustomize", "directory"] as const)
    if (isEmpty(source[block])) source[block] = undefined;
  const { repoURL, path, chart, targetRevision } = source;
  for (const file of overrideFiles(request).filter((file) => request.files.isFile(file))) {
    try {
      const merged = mergePatch.apply(
        JSON.parse(JSON.stringify(source)),
        parseYaml(await request.files.text(file)) ?? {},
      );
      source = {
        ...parseObject(sourceSchema, { ...(isObject(merged) ? merged : {}), repoURL }, file, { path: file }),
        path,
        chart,
        targetRevision,
      };
    } catch (error) {
      if (!(error instanceof YamlError)) throw error;
      throw new Refused(`error while parsing source parameters: ${file}: ${error.message}`, {
        path: file,
        line: error.line,
      });
    }
  }
  return { ...request, source };
}
