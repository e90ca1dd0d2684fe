import { NotChecked, Refused } from "../../../io/errors.ts";
import type { Snapshot } from "../../../io/git/snapshot.ts";
import { escapes, isGlob, joinPath } from "../../../util/paths.ts";
import type { RenderContext } from "../core/context.ts";
import { isEncrypted, withPlaceholders, yamlOf } from "../core/sops.ts";
import { expand, type ManifestRequest } from "../core/source-renderer.ts";
import type { RepoServer } from "../core/target.ts";
import { isOlderThan } from "../core/target.ts";

/** A file that `source.helm` names: a path in a snapshot, or a URL. */
export interface ValuesFile {
  files?: Snapshot;
  path: string;
}

export interface LoadedValuesFile extends ValuesFile {
  /** Undefined when it is missing. */
  content: Buffer | undefined;
  encrypted: boolean;
}

type Context = Pick<ManifestRequest, "source" | "files" | "path" | "variables" | "refs">;

/** helm-secrets wraps a path in a scheme, after the key's path if it has one. */
const HELM_SECRETS = /^(secrets|sops)(\+[\w-]+)?:\/\/([^?]+\?(?=.))?\??/;

function locate(written: string, request: Context, allowedSchemes?: readonly string[]): ValuesFile {
  const name = written.replace(HELM_SECRETS, "");
  const [first = "", ...rest] = name.split("/");
  const ref = request.refs.get(first);
  if (!ref && /^\$[\w-]+$/.test(first) && !(first.slice(1) in request.variables) && request.refs.size) {
    throw new Refused(
      `source referenced "${first}", which is not one of the available sources (${[...request.refs.keys()].join(", ")})`,
    );
  }
  const text = expand(ref ? `/${rest.join("/")}` : name, request.variables);
  const scheme = /^([a-z][\w+.-]*):\/\//i.exec(text)?.[1];
  if (scheme === "http" || scheme === "https") return { path: text };
  // A Helm plugin in repo-server reads other schemes, where `argocd-cm` lists them.
  if (scheme && (allowedSchemes?.includes(scheme) ?? scheme !== "file"))
    throw new NotChecked({ kind: "values-scheme", scheme });
  if (scheme) throw new Refused(`error resolving value file path: the URL scheme '${scheme}' is not allowed`);
  const files = ref ?? request.files;
  const path = text.startsWith("/") ? joinPath(text) : joinPath(request.path, text);
  if (escapes(path) || !files.resolve(path)) {
    throw new Refused(`error resolving value file path: file '${written}' resolved to outside repository root`);
  }
  return { files, path };
}

/** In Helm's order: globs are expanded without the files that are named outright, and a repeat keeps its first place. */
export function valueFilesOf(request: Context, argocd?: RepoServer): ValuesFile[] {
  const named = (request.source.helm?.valueFiles ?? []).map((written) =>
    locate(written, request, argocd?.valuesFileSchemes),
  );
  const expandsGlobs = !argocd || !isOlderThan("3.4", argocd);
  const same = (a: ValuesFile, b: ValuesFile): boolean => a.files === b.files && a.path === b.path;
  const expanded = named.flatMap(({ files, path }) => {
    const matches =
      files && expandsGlobs && isGlob(path) ? files.glob(path).map((match) => ({ files, path: match })) : [];
    return matches.length ? matches.filter((match) => !named.some((other) => same(match, other))) : { files, path };
  });
  return expanded.filter((file, index) => expanded.findIndex((other) => same(file, other)) === index);
}

export function fileParametersOf(request: Context): (ValuesFile & { name: string })[] {
  return (request.source.helm?.fileParameters ?? []).map(({ name, path }) => ({ name, ...locate(path, request) }));
}

/** The paths in `files` that `source.helm` names. One bad name does not hide the others. */
export function namedPaths(request: Context, files: Snapshot): string[] {
  const { valueFiles = [], fileParameters = [] } = request.source.helm ?? {};
  return [...valueFiles, ...fileParameters.map(({ path }) => path)].flatMap((written) => {
    try {
      const named = locate(written, request);
      if (named.files !== files) return [];
      return isGlob(named.path) ? files.glob(named.path) : named.path;
    } catch (error) {
      if (error instanceof Refused || error instanceof NotChecked) return [];
      throw error;
    }
  });
}

export async function loadFile(named: ValuesFile, context: RenderContext): Promise<LoadedValuesFile> {
  const content = named.files ? await named.files.read(named.path) : await context.repos.downloads.file(named.path);
  const encrypted = content !== undefined && isEncrypted(content);
  return {
    ...named,
    encrypted,
    content: content && encrypted ? Buffer.from(yamlOf(withPlaceholders(content))) : content,
  };
}

/** `valuesObject` replaces `values`. */
export function inlineValues({ source: { helm } }: Pick<ManifestRequest, "source">): string {
  return helm?.valuesObject ? JSON.stringify(helm.valuesObject) : (helm?.values ?? "");
}
