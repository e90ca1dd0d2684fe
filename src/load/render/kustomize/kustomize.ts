import { Refused } from "../../../io/errors.ts";
import type { Snapshot } from "../../../io/git/snapshot.ts";
import { ONE_THREAD } from "../../../io/process/sandbox.ts";
import { isObject, type Json, listAt } from "../../../model/json.ts";
import { parseYamlDocuments, tryParseYamlDocuments, YamlError } from "../../../model/kube/yaml.ts";
import type { Location } from "../../../model/location.ts";
import { joinPath, nameOf } from "../../../util/paths.ts";
import { mergeClusterChecks } from "../core/cluster-checks.ts";
import type { RenderContext } from "../core/context.ts";
import { PLACEHOLDER } from "../core/sops.ts";
import type { ManifestRequest, Recipe, SourceRenderer } from "../core/source-renderer.ts";
import type { RenderTarget, RepoServer } from "../core/target.ts";
import { REPO, Workspace } from "../core/workspace.ts";
import { componentsOf, editsOf } from "./edits.ts";
import { Assembly } from "./fetch.ts";
import { withOrigins } from "./origins.ts";
import { kustomizationIn, parseRemoteBase } from "./references.ts";
import { type KustomizeTree, walkKustomization } from "./tree.ts";

const HARMLESS = /^--(enable-helm|reorder|enable-managedby-label|load[-_]restrictor=LoadRestrictionsRootOnly)(=|$)/;
const NEEDS_A_FLAG = /security; file|plugins? (are )?disabled|enable-(exec|alpha-plugins)|unable to find plugin root/;

/** The request with the Application's patches and components appended to its kustomization. */
async function withAdditions(request: ManifestRequest): Promise<ManifestRequest> {
  const added = { patches: request.source.kustomize?.patches ?? [], components: componentsOf(request) };
  const file = kustomizationIn(request.files, request.path);
  if (!file || !(added.patches.length || added.components.length)) return request;
  const [own] = tryParseYamlDocuments(await request.files.text(file));
  if (!isObject(own)) return request;
  const patches = [...listAt(own, "patches"), ...added.patches];
  const components = [...new Set([...listAt(own, "components"), ...added.components])];
  return {
    ...request,
    files: request.files.with([[file, Buffer.from(JSON.stringify({ ...own, patches, components }))]]),
  };
}

/** Its own repository's files, also where it names them by URL. */
export async function kustomizeReads(request: ManifestRequest, context: RenderContext): Promise<string[]> {
  const { patches = [] } = request.source.kustomize ?? {};
  const trees = [
    await walkKustomization(request.files, request.path, "read", {
      patches: patches as Json[],
      components: componentsOf(request),
    }),
  ];
  const seen = new Set<string>();
  for (const { units } of trees) {
    for (const { text } of units.flatMap(({ remote }) => remote)) {
      const { url, revision, path } = parseRemoteBase(text);
      if (seen.has(path) || !context.repos.repositories.moves(url, revision)) continue;
      seen.add(path);
      trees.push(await walkKustomization(request.files, path, "read"));
    }
  }
  return trees.flatMap(({ reads }) => [...reads]);
}

/** `argocd-cm` may come from the pull request, so a flag that widens what Kustomize can do needs the operator's consent. */
function buildFlags(
  { buildOptions = "--enable-helm" }: RepoServer,
  consent: readonly string[],
): { allowed: string[]; withheld: string[] } {
  const flags = buildOptions
    .trim()
    .replace(/(--[\w-]+)\s+(?!-)/g, "$1=")
    .split(/\s+/)
    .filter(Boolean);
  const isAllowed = (flag: string): boolean =>
    HARMLESS.test(flag) || [flag, flag.replace(/=.*/, "")].some((form) => consent.includes(form));
  return { allowed: flags.filter(isAllowed), withheld: flags.filter((flag) => !isAllowed(flag)) };
}

/** A file of its own that does not parse, else the one that the message names. */
async function locateFailure(message: string, files: Snapshot, tree: KustomizeTree): Promise<Location | undefined> {
  const named = [...tree.reads].filter((path) => files.isFile(path) && message.includes(nameOf(path)));
  for (const path of named.filter((file) => /\.ya?ml$/.test(file))) {
    try {
      parseYamlDocuments(await files.text(path));
    } catch (error) {
      if (error instanceof YamlError) return { path, line: error.line };
    }
  }
  const unit = tree.units.findLast(({ folder }) => message.includes(`/${folder}'`)) ?? tree.units[0];
  return unit && { path: unit.file };
}

async function prepare(given: ManifestRequest, target: RenderTarget, context: RenderContext): Promise<Recipe> {
  const request = await withAdditions(given);
  const tree = await walkKustomization(request.files, request.path);
  const workspace = new Workspace();
  const assembly = new Assembly(workspace, request.side, context);
  await assembly.add(REPO, request.files, tree);

  const { allowed, withheld } = buildFlags(target.argocd, context.runtime.kustomizeFlags);
  const tool = await context.tools.bundledWith(target.argocd.version, "kustomize");
  const helm =
    assembly.inflatesCharts && allowed.includes("--enable-helm")
      ? await context.tools.bundledWith(target.argocd.version, "helm")
      : undefined;
  const capabilities = helm && (await context.capabilities.of(target, request.source.kustomize));
  const flags = allowed.filter((flag) => helm || flag !== "--enable-helm");
  if (capabilities) {
    flags.push("--helm-kube-version", capabilities.kubeVersion);
    flags.push(...capabilities.apiVersions.split(",").flatMap((version) => ["--helm-api-versions", version]));
  }
  const edits = editsOf(request);
  const { version } = request.source.kustomize ?? {};
  if (version && !/^v?5\b/.test(version)) assembly.missing.push({ kind: "kustomize-version", version });
  const runsPrograms = allowed.some((flag) => /exec|plugins/.test(flag));
  return {
    key: ["kustomize", tool.version, helm?.version, request.path, edits, flags, runsPrograms && request.variables],
    workspace,
    tools: [tool, ...(helm ? [helm] : [])],
    missing: assembly.missing,
    charts: assembly.charts,
    placeholders: assembly.placeholders,
    // Kustomize looks at no value, so only a failure that names a placeholder can be due to one.
    needsPlainValues: (message) => assembly.hidesNames || PLACEHOLDER.test(message),
    mayVary: assembly.mayVary,
    clusterChecks: mergeClusterChecks(assembly.clusterChecks),
    ourFault(message) {
      if (!NEEDS_A_FLAG.test(message) || !(withheld.length || runsPrograms)) return undefined;
      return withheld.length ? { kind: "kustomize-flags", flags: withheld } : { kind: "kustomize-plugin" };
    },
    async run(root) {
      const command = {
        program: tool.program,
        root,
        cwd: `${root}/${joinPath(REPO, request.path)}`,
        env: { ...ONE_THREAD, ...request.variables },
      };
      const mounts = [tool.mount, ...(helm ? [helm.mount] : [])];
      let stdout: Buffer = Buffer.alloc(0);
      for (const args of [...edits, ["build", ".", ...flags, ...(helm ? ["--helm-command", helm.program] : [])]]) {
        const result = await context.sandbox.run({ ...command, args, mounts });
        const message = result.stderr.replace(/^# Warning.*\n|--api-versions \S+ /gm, "").trim();
        if (result.code !== 0) throw new Refused(message, await locateFailure(message, request.files, tree));
        stdout = result.stdout;
      }
      return withOrigins(
        context.documents.readAll(stdout),
        request.files,
        tree.resources,
        kustomizationIn(request.files, request.path),
      );
    },
  };
}

export const kustomize: SourceRenderer = { reads: kustomizeReads, prepare };
