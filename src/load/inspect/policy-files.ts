import { UnusableInput } from "../../io/errors.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import type { Config } from "../../model/config/config.ts";
import type { Inputs } from "../../model/inputs/inputs.ts";
import type { Problem } from "../../model/inputs/problem.ts";
import type { Document } from "../../model/kube/document.ts";
import { YamlError } from "../../model/kube/yaml.ts";
import { REGO_FILE, REGO_MODULE } from "../../model/rego.ts";
import { unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import { isWithin, joinPath } from "../../util/paths.ts";
import { CONFIG_FILES, readConfig } from "../open/config.ts";
import type { Repos } from "../open/repos.ts";
import type { LoadRequest } from "../open/request.ts";
import { documentsOfValue } from "../render/core/documents.ts";

/** Throws `UnusableInput`: a policy that silently went missing would let changes through. */
function filesUnder(files: Snapshot, path: string, pattern: RegExp, key: string): string[] {
  const found = files.files(joinPath(path)).filter((file) => pattern.test(file));
  if (!found.length) throw new UnusableInput(`${key} names "${path}", where there is no such file.`);
  return found;
}

async function documentsIn(files: Snapshot, path: string): Promise<Document[]> {
  try {
    const documents = (await files.documents(path)).flatMap((value) => documentsOfValue(value));
    return documents.map((document) => ({ ...document, origin: { path } }));
  } catch (error) {
    if (!(error instanceof YamlError)) throw error;
    throw new UnusableInput(`${path}${error.line ? `:${error.line}` : ""}: ${error.message}`);
  }
}

type PolicyFiles = Pick<Inputs, "clusterManifests" | "rego">;

async function policyFilesIn(files: Snapshot, config: Config): Promise<PolicyFiles> {
  const clusterManifests = config.clusterManifests.map(async ({ path, clusters }) => {
    const paths = filesUnder(files, path, /\.(ya?ml|json)$/, "clusterManifests");
    return { clusters, documents: (await Promise.all(paths.map((file) => documentsIn(files, file)))).flat() };
  });
  const paths = unique(config.rego.paths.flatMap((path) => filesUnder(files, path, REGO_FILE, "rego.paths")));
  if (paths.length && !paths.some((path) => REGO_MODULE.test(path)))
    throw new UnusableInput(`rego.paths names "${config.rego.paths.join('", "')}", where there is no .rego file.`);
  const regoFiles = paths.map(async (path) => {
    const root = config.rego.paths.map((named) => joinPath(named)).find((named) => isWithin(path, named));
    return {
      path,
      text: await files.text(path),
      folders: path.split("/").slice(root ? root.split("/").length : 0, -1),
    };
  });
  return {
    clusterManifests: await Promise.all(clusterManifests),
    rego: { files: await Promise.all(regoFiles), version: config.rego.version },
  };
}

const pathsIn = ({ clusterManifests, rego }: Config): string[] =>
  [...clusterManifests.map(({ path }) => path), ...rego.paths].map((path) => joinPath(path));

const orError = <T>(result: Promise<T>): Promise<T | UnusableInput> =>
  result.catch((error) => (error instanceof UnusableInput ? error : Promise.reject(error)));

/**
 * Reads `clusterManifests` and `rego` from the target branch, so that a pull request cannot change its own rules. The
 * change's versions are only validated, so that merging it breaks no later plan. Throws `UnusableInput`, unless the
 * change mends the fault.
 */
export async function readPolicyFiles(
  { subject: { trees }, config, changes }: Repos,
  request: LoadRequest,
): Promise<PolicyFiles & Pick<Inputs, "editedRego" | "problems" | "assumptions">> {
  const current = await orError(policyFilesIn(trees.base.files, config));
  const [edited] = changes.within([...CONFIG_FILES, ...pathsIn(config)]);
  const nextConfig = edited ? await orError(readConfig(trees.head.files, request)) : undefined;
  const next =
    nextConfig && !(nextConfig instanceof Error) ? await orError(policyFilesIn(trees.head.files, nextConfig)) : current;
  const path = edited ?? "";
  if (current instanceof Error) {
    if (next instanceof Error) throw current;
    return { problems: [], assumptions: [{ kind: "config-mended", path }] };
  }
  const problems: Problem[] =
    next instanceof Error ? [{ kind: "invalid-config", faults: next.message, location: { path } }] : [];
  const rego = next instanceof Error || keyOf(next.rego) === keyOf(current.rego) ? undefined : next.rego;
  return { ...current, editedRego: rego && { ...rego, path }, problems, assumptions: [] };
}
