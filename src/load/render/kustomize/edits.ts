import { joinPath } from "../../../util/paths.ts";
import { expand, type ManifestRequest } from "../core/source-renderer.ts";

export function componentsOf({ source: { kustomize }, files, path }: ManifestRequest): string[] {
  const components = kustomize?.components ?? [];
  return kustomize?.ignoreMissingComponents
    ? components.filter((component) => files.stat(joinPath(path, component)))
    : components;
}

/** The `kustomize edit` commands that Argo CD runs for `source.kustomize`. Patches and components are written in. */
export function editsOf({ source: { kustomize: options = {} }, variables }: ManifestRequest): string[][] {
  const pairs = (map: Record<string, string> = {}, expands = true): string[] =>
    Object.entries(map).map(([name, value]) => `${name}:${expands ? expand(value, variables) : value}`);
  const flags = (all: Record<string, boolean | undefined>): string[] => Object.keys(all).filter((flag) => all[flag]);
  const labelFlags = flags({
    "--force": options.forceCommonLabels,
    "--without-selector": options.labelWithoutSelector,
    "--include-templates": options.labelIncludeTemplates,
  });
  const edits: [string[], (string | undefined)[] | undefined][] = [
    [["set", "nameprefix"], [options.namePrefix]],
    [["set", "namesuffix"], [options.nameSuffix]],
    [["set", "image"], options.images?.map((image) => expand(image, variables))],
    [["set", "replicas"], options.replicas?.map(({ name, count }) => `${name}=${count}`)],
    [["add", "label", ...labelFlags], pairs(options.commonLabels)],
    [
      ["add", "annotation", ...flags({ "--force": options.forceCommonAnnotations })],
      pairs(options.commonAnnotations, options.commonAnnotationsEnvsubst ?? false),
    ],
    [["set", "namespace"], [options.namespace]],
  ];
  return edits.flatMap(([command, given = []]) => {
    const values = given.flatMap((value) => value || []);
    return values.length ? [["edit", ...command, "--", ...values]] : [];
  });
}
