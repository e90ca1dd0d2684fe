import { attempt } from "../../../io/errors.ts";
import { stringAt } from "../../../model/json.ts";
import type { ContentMemo } from "../../../util/content-memo.ts";
import { joinPath, lineageOf, nameOf, parentOf, relativeTo } from "../../../util/paths.ts";
import type { ChartReader } from "../../render/core/chart.ts";
import { outlineOf } from "../../render/kustomize/outline.ts";
import { kustomizationIn } from "../../render/kustomize/references.ts";
import type { Scan } from "./scan.ts";

export const VALUES_FILE = /(^|[-._/])values([-._/].*)?\.ya?ml$/;

/** A chart or a kustomization that could be deployed by itself. */
export interface Buildable {
  type: "helm" | "kustomize";
  folder: string;
  /** Its `Chart.yaml` or its kustomization. */
  file: string;
  reads: string[];
}

export interface Buildables {
  /** Those that no other builds on. */
  buildables: Buildable[];
  all: Buildable[];
  /** Whether a file belongs to one of them. */
  isPart(path: string): boolean;
}

export async function buildablesIn(
  { files, charts, kustomizations }: Scan,
  chartReader: ChartReader,
  memo: ContentMemo,
): Promise<Buildables> {
  const [parts, used] = [new Set<string>(), new Set<string>()];
  const inCharts = new Set(
    charts.flatMap((folder) => ["templates", "charts", "crds"].map((name) => joinPath(folder, name))),
  );
  const fromCharts = charts.map(async (folder): Promise<Buildable[]> => {
    const file = joinPath(folder, "Chart.yaml");
    const chart = await attempt(chartReader.read(files, folder));
    if (chart instanceof Error) return [{ type: "helm", folder, file, reads: [folder] }];
    for (const { path } of chart.local) parts.add(joinPath(path, "Chart.yaml"));
    const isLibrary = stringAt(await files.object(file), "type") === "library";
    return isLibrary || kustomizationIn(files, folder) ? [] : [{ type: "helm", folder, file, reads: chart.reads }];
  });
  const fromKustomizations = [...new Set(kustomizations)].map(async (folder): Promise<Buildable[]> => {
    const file = kustomizationIn(files, folder) ?? folder;
    const outline = await attempt(outlineOf(files, folder, memo));
    const { reads, isComponent } = outline instanceof Error ? { reads: [folder], isComponent: false } : outline;
    for (const path of reads) if (path !== file) used.add(path);
    return isComponent ? [] : [{ type: "kustomize", folder, file, reads }];
  });
  const all = (await Promise.all([...fromCharts, ...fromKustomizations])).flat();
  for (const path of used) parts.add(files.isFolder(path) ? joinPath(path, "Chart.yaml") : path);
  const isPart = (path: string): boolean =>
    parts.has(path) || lineageOf(parentOf(path)).some((folder) => inCharts.has(folder));
  return { buildables: all.filter(({ file }) => !isPart(file)), all, isPart };
}

/** A chart's values files by the name in them: `values-prod.yaml`, `prod-values.yaml` or `values/prod.yaml`. */
export function variantsOf({ files }: Scan, folder: string): { name: string; valueFile: string }[] {
  const nested = ["values", "env", "envs", "environments"].flatMap((name) => files.files(joinPath(folder, name)));
  // The chart may have a folder of its own, beside its values.
  const beside =
    folder &&
    files.children(parentOf(folder)).filter((path) => files.isFile(joinPath(path, "Chart.yaml"))).length === 1;
  const outer =
    beside && !files.isFile(joinPath(parentOf(folder), "Chart.yaml")) ? files.children(parentOf(folder)) : [];
  return [...files.children(folder), ...nested, ...outer].flatMap((path) => {
    const named = /^(?:values[-._](.+)|(.+)[-._]values)\.ya?ml$/.exec(nameOf(path));
    const stem = nested.includes(path) ? /([^/]+?)(\/values)?\.ya?ml$/.exec(path)?.[1] : undefined;
    const name = named?.[1] ?? named?.[2] ?? stem;
    return name && name !== "schema" ? { name, valueFile: relativeTo(folder, path) } : [];
  });
}
