import type { Json } from "../../../model/json.ts";
import { at, isObject, listAt, stringAt } from "../../../model/json.ts";
import { podSpecOf } from "../../../model/kube/pods.ts";
import { tryParseYamlDocuments } from "../../../model/kube/yaml.ts";

/** What a file says of the Argo CD that it installs: its version, or the argo-cd chart that has one. */
export type VersionHint = { version: string } | { chart: string; repository: string };

const VERSION = /^v?(\d+\.\d+(?:\.\d+)?)/;
const IMAGE = /(?:^|\/)argocd(?::(.*))?$/;
const COMPONENT = /argocd.*(server|application-controller)$/;
const INSTALL_URL = /argoproj\/argo-cd\b.*?[/=](v\d+\.\d+\.\d+)/;
const CHART = "argo-cd";

export const MAY_HINT_AT_VERSION = /argo-cd\b|\/argocd\b|kind: ArgoCD/;

function versionHint(text: Json | undefined): VersionHint[] {
  const version = typeof text === "string" ? VERSION.exec(text)?.[1] : undefined;
  return version ? [{ version }] : [];
}

function chartHint(entry: Json | undefined, name: string, version: string, repository: string): VersionHint[] {
  const chart = stringAt(entry, version);
  if (stringAt(entry, name) !== CHART || !chart) return [];
  return [{ chart, repository: stringAt(entry, repository) ?? "" }];
}

/** Other workloads use the image for its command line, so only Argo CD's own components count. */
function inWorkload(document: Json): VersionHint[] {
  if (!isObject(document) || !COMPONENT.test(stringAt(document, "metadata", "name") ?? "")) return [];
  const containers = listAt(podSpecOf(document), "containers").slice(0, 1);
  return containers.flatMap((container) => versionHint(IMAGE.exec(stringAt(container, "image") ?? "")?.[1]));
}

function inKustomization(document: Json): VersionHint[] {
  const images = listAt(document, "images").filter((image) => IMAGE.test(stringAt(image, "name") ?? ""));
  const remote = [...listAt(document, "resources"), ...listAt(document, "bases")];
  const charts = listAt(document, "helmCharts").flatMap((chart) => chartHint(chart, "name", "version", "repo"));
  const tags = images.flatMap((image) => versionHint(at(image, "newTag")));
  const installed = [...remote.flatMap((url) => versionHint(INSTALL_URL.exec(String(url))?.[1])), ...charts];
  return tags.length ? tags : installed;
}

function inApplication(document: Json): VersionHint[] {
  const spec = at(document, "spec", "template", "spec") ?? at(document, "spec");
  return [at(spec, "source"), ...listAt(spec, "sources")].flatMap((source) => {
    const chart = chartHint(source, "chart", "targetRevision", "repoURL");
    const values =
      at(source, "helm", "valuesObject") ?? tryParseYamlDocuments(stringAt(source, "helm", "values") ?? "")[0];
    const tag = chart.length ? versionHint(at(values, "global", "image", "tag")) : [];
    const inGit = /argoproj\/argo-cd(\.git)?$/.test(stringAt(source, "repoURL") ?? "")
      ? versionHint(at(source, "targetRevision"))
      : [];
    return tag.length ? tag : [...chart, ...inGit];
  });
}

export function versionHintsIn(document: Json): VersionHint[] {
  return [
    ...inWorkload(document),
    ...inKustomization(document),
    ...inApplication(document),
    // A wrapper chart, its values, the chart itself, and the resource of Argo CD's operator.
    ...listAt(document, "dependencies").flatMap((dependency) => chartHint(dependency, "name", "version", "repository")),
    ...versionHint(at(document, CHART, "global", "image", "tag")),
    ...(stringAt(document, "name") === CHART ? versionHint(at(document, "appVersion")) : []),
    ...(stringAt(document, "kind") === "ArgoCD" ? versionHint(at(document, "spec", "version")) : []),
  ];
}
