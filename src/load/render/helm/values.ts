import { Refused } from "../../../io/errors.ts";
import type { Snapshot } from "../../../io/git/snapshot.ts";
import { escapes, isGlob, joinPath } from "../../../util/paths.ts";
import type { Session } from "../../session.ts";
import { expand, type Job } from "../job.ts";
import { isEncrypted, withPlaceholders, yamlOf } from "../sops.ts";

/** A file that `source.helm` names: a path in a snapshot, or a URL. */
export interface Named {
  files?: Snapshot;
  path: string;
}

export interface Loaded extends Named {
  /** Undefined when it is missing. */
  content: Buffer | undefined;
  encrypted: boolean;
}

type Context = Pick<Job, "source" | "files" | "path" | "variables" | "refs">;

/** helm-secrets wraps a path in a scheme, after the key's path if it has one. */
const HELM_SECRETS = /^(secrets|sops)(\+[\w-]+)?:\/\/([^?]+\?(?=.))?\??/;

function locate(written: string, job: Context): Named {
  const name = written.replace(HELM_SECRETS, "");
  const [first = "", ...rest] = name.split("/");
  const ref = job.refs.get(first);
  if (!ref && /^\$[\w-]+$/.test(first) && !(first.slice(1) in job.variables) && job.refs.size) {
    throw new Refused(
      `source referenced "${first}", which is not one of the available sources (${[...job.refs.keys()].join(", ")})`,
    );
  }
  const text = expand(ref ? `/${rest.join("/")}` : name, job.variables);
  const scheme = /^([a-z][\w+.-]*):\/\//i.exec(text)?.[1];
  if (scheme === "http" || scheme === "https") return { path: text };
  if (scheme) throw new Refused(`error resolving value file path: the URL scheme '${scheme}' is not allowed`);
  const files = ref ?? job.files;
  const path = text.startsWith("/") ? joinPath(text) : joinPath(job.path, text);
  if (escapes(path) || !files.resolve(path)) {
    throw new Refused(`error resolving value file path: file '${written}' resolved to outside repository root`);
  }
  return { files, path };
}

/** In Helm's order: globs are expanded without the files that are named outright, and a repeat keeps its first place. */
export function valueFilesOf(job: Context): Named[] {
  const named = (job.source.helm?.valueFiles ?? []).map((written) => locate(written, job));
  const same = (a: Named, b: Named): boolean => a.files === b.files && a.path === b.path;
  const expanded = named.flatMap(({ files, path }) => {
    const matches = files && isGlob(path) ? files.glob(path).map((match) => ({ files, path: match })) : [];
    return matches.length ? matches.filter((match) => !named.some((other) => same(match, other))) : { files, path };
  });
  return expanded.filter((file, index) => expanded.findIndex((other) => same(file, other)) === index);
}

export function fileParametersOf(job: Context): (Named & { name: string })[] {
  return (job.source.helm?.fileParameters ?? []).map(({ name, path }) => ({ name, ...locate(path, job) }));
}

/** The paths in `files` that `source.helm` names. One bad name does not hide the others. */
export function namedPaths(job: Context, files: Snapshot): string[] {
  const { valueFiles = [], fileParameters = [] } = job.source.helm ?? {};
  return [...valueFiles, ...fileParameters.map(({ path }) => path)].flatMap((written) => {
    try {
      const named = locate(written, job);
      if (named.files !== files) return [];
      return isGlob(named.path) ? files.glob(named.path) : named.path;
    } catch (error) {
      if (error instanceof Refused) return [];
      throw error;
    }
  });
}

export async function loadFile(named: Named, session: Session): Promise<Loaded> {
  const content = named.files ? await named.files.read(named.path) : await session.downloads.file(named.path);
  const encrypted = content !== undefined && isEncrypted(content);
  return {
    ...named,
    encrypted,
    content: content && encrypted ? Buffer.from(yamlOf(withPlaceholders(content))) : content,
  };
}

/** `valuesObject` replaces `values`. */
export function inlineValues({ source: { helm } }: Pick<Job, "source">): string {
  return helm?.valuesObject ? JSON.stringify(helm.valuesObject) : (helm?.values ?? "");
}
