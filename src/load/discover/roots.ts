import { type Application, applicationSchema } from "../../model/argocd/application.ts";
import { normalize } from "../../model/argocd/parameters.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Basis } from "../../model/basis.ts";
import type { Config } from "../../model/config/config.ts";
import type { JsonObject } from "../../model/json.ts";
import { globBase, isWithin, joinPath, lineageOf, nameOf, parentOf, relativeTo } from "../../util/paths.ts";
import { kustomizationIn } from "../render/kustomize/references.ts";
import type { Buildables } from "./scan/buildables.ts";
import { variantsOf } from "./scan/buildables.ts";
import { IN_CLUSTER } from "./scan/clusters.ts";
import type { Scan } from "./scan/scan.ts";

/** A source of Applications that someone applies by hand, unless an Application turns out to deploy it. */
export interface Root {
  /** The same on both sides. */
  id: string;
  /** The plain file, the `Chart.yaml` or the kustomization. */
  file: string;
  instance?: string;
  content:
    | { type: "file"; scan: Scan }
    | { type: "build"; application: Application }
    | { type: "objects"; objects: JsonObject[] };
  basis: Exclude<Basis, "deployed">;
  /** `roots` names it, so it is one even if an Application deploys it. */
  isListed?: boolean;
  /** Set when it lives outside the tree under review. */
  external?: RootRevision | "live";
}

export interface RootRevision {
  repoURL: string;
  targetRevision: string;
}

/** An Application that nothing declares, to render a source with. */
export function applicationFor(name: string, namespace: string, source: Source): Application {
  return applicationSchema.parse({
    metadata: { name },
    spec: { source, destination: { server: IN_CLUSTER.server, namespace } },
  });
}

function buildRoot(file: string, source: Source, instance?: string): Root {
  const application = applicationFor(normalize(nameOf(source.path ?? "")) || "root", "argocd", source);
  return {
    id: [source.repoURL, source.targetRevision, file, instance].join(" "),
    file,
    instance,
    basis: "found",
    content: { type: "build", application },
  };
}

/** The name that a glob's wildcards matched. */
function matchedName(pattern: string, path: string): string {
  const before = pattern.search(/[*?[{]/);
  const after = pattern.length - pattern.search(/[^*?\]}]*$/);
  return before < 0 ? nameOf(path).replace(/\.\w+$/, "") : path.slice(before, path.length - after);
}

function configuredRoots({ files }: Scan, origin: RootRevision, config: Config): Root[] {
  return config.roots.flatMap(({ path: written, valueFiles, values, instance }): Root[] => {
    const path = joinPath(written);
    if (files.isFile(path))
      return [buildRoot(path, { ...origin, path: parentOf(path), directory: { include: nameOf(path) } }, instance)];
    const chart = joinPath(path, "Chart.yaml");
    const file = kustomizationIn(files, path) ?? (files.isFile(chart) ? chart : path);
    if (file !== chart)
      return [buildRoot(file, { ...origin, path, ...(file === path && { directory: { recurse: true } }) }, instance)];
    const helm = { valuesObject: values };
    if (!valueFiles) return [buildRoot(file, { ...origin, path, helm }, instance)];
    const pattern = valueFiles.startsWith("/") ? joinPath(valueFiles) : joinPath(path, valueFiles);
    const matches = globBase(pattern) === parentOf(pattern) && files.isFile(pattern) ? [pattern] : files.glob(pattern);
    return (matches.length ? matches : [pattern]).map((match) =>
      buildRoot(
        file,
        { ...origin, path, helm: { ...helm, valueFiles: [relativeTo(path, match)] } },
        (matches.length < 2 && instance) || matchedName(pattern, match),
      ),
    );
  });
}

/** The roots that `config` names, then each plain file, chart and kustomization that may declare Applications. */
export async function candidateRoots(
  scan: Scan,
  origin: RootRevision,
  findBuildables: () => Promise<Buildables>,
  config?: Config,
): Promise<Root[]> {
  const configured = config
    ? configuredRoots(scan, origin, config).map((root): Root => ({ ...root, basis: "configured", isListed: true }))
    : [];
  const taken = new Set(configured.map(({ file }) => file));
  const isFree = (file: string): boolean => !lineageOf(file).some((path) => taken.has(path));
  if (!scan.declaring.size) return configured;
  const { buildables, isPart } = await findBuildables();
  const inChart = (folder: string): string[] =>
    ["Chart.yaml", "templates", "charts"].map((name) => joinPath(folder, name));
  const declaring = buildables.filter(({ reads, type, folder }) => {
    // A manifest that merely lies in a chart's folder is no part of the chart.
    const rendered = type === "helm" ? [...inChart(folder), ...reads.filter((path) => !isWithin(path, folder))] : reads;
    return rendered.some((path) => scan.declaring.has(path));
  });
  const builds = declaring.flatMap(({ type, folder: path, file }) => {
    const variants = type === "helm" ? variantsOf(scan, path) : [];
    if (!variants.length) return buildRoot(file, { ...origin, path });
    return variants.map(({ name, valueFile }) =>
      buildRoot(file, { ...origin, path, helm: { valueFiles: [valueFile] } }, name),
    );
  });
  const plain = scan.manifests
    .filter((file) => !isPart(file))
    .map(
      (file): Root => ({
        id: [origin.repoURL, origin.targetRevision, file].join(" "),
        file,
        basis: "found",
        content: { type: "file", scan },
      }),
    );
  return [...configured, ...[...plain, ...builds].filter(({ file }) => isFree(file))];
}

export function isUnder(root: Root, folders: readonly string[]): boolean {
  return folders.some((folder) => isWithin(root.file, folder));
}
