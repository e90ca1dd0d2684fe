import { NotChecked, Refused } from "../../../io/errors.ts";
import type { Json } from "../../../model/json.ts";
import { stringAt } from "../../../model/json.ts";
import type { Document } from "../../../model/kube/document.ts";
import { decodeText, YamlError } from "../../../model/kube/yaml.ts";
import { globMatcher, nameOf, relativeTo } from "../../../util/paths.ts";
import { type DocumentPool, lineAt, ManifestError } from "../core/documents.ts";
import type { ManifestRequest, SourceRenderer } from "../core/source-renderer.ts";
import { isOlderThan } from "../core/target.ts";
import { REPO, Workspace } from "../core/workspace.ts";
import { evaluateJsonnet, jsonnetImports, jsonnetKey } from "./jsonnet.ts";

const SKIP_MARKER = "+argocd:skip-file-rendering";
export const NEEDS_PLUGIN = /^helm(file|wave)\.ya?ml(\.(gotmpl|tpl))?$/;

/** The files that `recurse`, `include` and `exclude` select, in the order of Go's `filepath.Walk`. */
function manifestFiles(
  { files, path, source: { directory = {} } }: ManifestRequest,
  knowsAnyExtension = true,
): string[] {
  const takesAll = knowsAnyExtension && directory.disableExtensionFilter;
  const included = directory.include ? globMatcher(directory.include, "crossing") : () => true;
  const excluded = globMatcher(directory.exclude ?? "", "crossing");
  const order = (file: string): string => file.replaceAll("/", "\0");
  return (directory.recurse ? files.files(path) : files.children(path))
    .filter(
      (file) =>
        takesAll ||
        /\.(ya?ml|json|jsonnet)$/.test(file) ||
        (directory.recurse && files.entry(file)?.type === "submodule"),
    )
    .filter((file) => !files.isFolder(file) && included(relativeTo(path, file)) && !excluded(relativeTo(path, file)))
    .sort((a, b) => (order(a) < order(b) ? -1 : 1));
}

/** One YAML or JSON file, as repo-server reads it. Throws `Refused`. */
export function documentsOfFile(path: string, content: Buffer, pool: DocumentPool, skips = true): Document[] {
  const text = decodeText(content);
  if (skips && text.includes(SKIP_MARKER)) return [];
  const stream = Buffer.from(text);
  const documents: Document[] = [];
  const isJson = path.endsWith(".json");
  let line = 1;
  let counted = 0;
  try {
    if (isJson) checkJson(text);
    for (const { bytes, offset } of pool.split(stream)) {
      line += lineAt(stream.subarray(counted), offset - counted) - 1;
      counted = offset;
      const first = line + lineAt(bytes, bytes.toString("latin1", 0, 8192).search(/^[^#\s]/m)) - 1;
      const found = withinChunk(line, () => pool.read(bytes));
      for (const document of found) documents.push({ ...document, origin: { path, line: first } });
    }
    return documents;
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const looksLikeManifest = ["apiVersion:", "kind:", "metadata:"].every((word) => text.includes(word));
    // Argo CD passes over a YAML file that is no manifest at all, but never over a JSON file.
    const isPassedOver = !isJson && !(error instanceof ManifestError) && !documents.length && !looksLikeManifest;
    if (isPassedOver && !/excessive aliasing|maxDepth|maxAliases/.test(error.message)) return [];
    throw new Refused(`Failed to unmarshal "${nameOf(path)}": ${error.message}`, { path, line: error.line });
  }
}

function withinChunk<T>(start: number, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    const line = start + (error.line ?? 1) - 1;
    throw error instanceof ManifestError ? new ManifestError(error.message, line) : new YamlError(error.message, line);
  }
}

function checkJson(text: string): void {
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's own message quotes the text.
    throw new YamlError("it is not one valid JSON object");
  }
  if (!stringAt(value, "kind"))
    throw new YamlError(
      "Object 'Kind' is missing. Argo CD takes every JSON file for a manifest: move it, or add it to directory.exclude",
    );
}

async function reads(request: ManifestRequest): Promise<string[]> {
  const manifests = manifestFiles(request);
  const programs = manifests.filter((file) => file.endsWith(".jsonnet"));
  const byPlugin = request.files.children(request.path).some((file) => NEEDS_PLUGIN.test(nameOf(file)));
  return [
    ...manifests,
    ...(byPlugin ? [request.path] : []),
    ...(programs.length ? (await jsonnetImports(request, programs)).paths : []),
  ];
}

export const directory: SourceRenderer = {
  reads,
  async prepare(request, target, context) {
    const manifests = manifestFiles(request, !isOlderThan("3.6", target.argocd));
    const stray =
      manifests.find((file) => NEEDS_PLUGIN.test(nameOf(file))) ??
      request.files.children(request.path).find((file) => NEEDS_PLUGIN.test(nameOf(file)));
    if (stray && !request.source.directory) {
      throw new NotChecked({ kind: "plugin-missing", file: stray });
    }
    const programs = manifests.filter((file) => file.endsWith(".jsonnet"));
    const refusal = programs.length ? (await jsonnetImports(request, programs)).refusal : undefined;
    if (refusal) throw refusal;
    const tool = programs.length ? await context.tools.bundledWith(target.argocd.version, "jsonnet") : undefined;
    const skips = !isOlderThan("3.1", target.argocd);
    return {
      key: ["directory", manifests, skips, tool && [tool.version, jsonnetKey(request)]],
      workspace: new Workspace().mount(REPO, request.files, await reads(request)),
      writesNothing: true,
      async run(root) {
        const contents = await Promise.all(manifests.map((file) => request.files.read(file)));
        const documents: Document[][] = [];
        for (const [index, file] of manifests.entries()) {
          const content = contents[index];
          if (!content) continue;
          if (!tool || !file.endsWith(".jsonnet"))
            documents.push(documentsOfFile(file, content, context.documents, skips));
          else if (!skips || !content.includes(SKIP_MARKER))
            documents.push(await evaluateJsonnet(request, file, tool, root, context));
        }
        return documents.flat();
      },
    };
  },
};
