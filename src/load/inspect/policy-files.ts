import { UnusableInput } from "../../io/errors.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import type { Inputs } from "../../model/inputs/inputs.ts";
import type { Document } from "../../model/kube/document.ts";
import { YamlError } from "../../model/kube/yaml.ts";
import { joinPath } from "../../util/paths.ts";
import type { Repos } from "../open/repos.ts";
import { documentsOfValue } from "../render/core/documents.ts";

/** Throws `UnusableInput`: a policy that silently went missing would let changes through. */
function filesUnder(files: Snapshot, path: string, pattern: RegExp, key: string): string[] {
  const found = files.files(joinPath(path)).filter((file) => pattern.test(file));
  if (!found.length) throw new UnusableInput(`${key} names "${path}", where the target branch has no such file.`);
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

/** They come from the target branch, so that a pull request cannot change what judges it. Throws `UnusableInput`. */
export async function readPolicyFiles({
  subject,
  config,
}: Repos): Promise<Pick<Inputs, "clusterManifests" | "regoModules">> {
  const { files } = subject.trees.base;
  const clusterManifests = config.clusterManifests.map(async ({ path, clusters }) => {
    const paths = filesUnder(files, path, /\.(ya?ml|json)$/, "clusterManifests");
    return { clusters, documents: (await Promise.all(paths.map((file) => documentsIn(files, file)))).flat() };
  });
  const modules = config.rego.paths.flatMap((path) => filesUnder(files, path, /(?<!_test)\.rego$/, "rego.paths"));
  return {
    clusterManifests: await Promise.all(clusterManifests),
    regoModules: await Promise.all(modules.map((path) => files.text(path))),
  };
}
