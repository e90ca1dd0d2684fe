import { sourcesOf } from "../../../model/argocd/application.ts";
import { HELM_HOOK } from "../../../model/argocd/hooks.ts";
import { type LiveApplication, objectOfLive } from "../../../model/argocd/live.ts";
import type { Render } from "../../../model/inputs/render.ts";
import type { JsonObject } from "../../../model/json.ts";
import { stringAt } from "../../../model/json.ts";
import { manifestOf } from "../../../model/kube/document.ts";
import { imagesIn, splitImage } from "../../../model/kube/image.ts";
import { labelsOf } from "../../../model/kube/labels.ts";
import { unique } from "../../../util/group.ts";
import { nameOf } from "../../../util/paths.ts";
/** An image or a remote chart, in one version. */
export interface Versioned {
  name: string;
  version: string;
}

function versionsOfImages(objects: JsonObject[]): Versioned[] {
  const images = unique(objects.flatMap((object) => [...imagesIn(object).values()])).map(splitImage);
  return images.map(({ repository, version }) => ({ name: repository, version }));
}

export function versionsIn(render: Render | undefined): Versioned[] {
  if (render?.status !== "rendered") return [];
  const objects = render.documents
    .filter(({ ref, text }) => ref.kind !== "CustomResourceDefinition" && text.includes("image"))
    .map(manifestOf)
    .filter((object) => !/^test/.test(stringAt(object, "metadata", "annotations", HELM_HOOK) ?? ""));
  return [...render.sources.flatMap(({ charts }) => charts), ...versionsOfImages(objects)];
}

/** Environments often have registries of their own, so only the last part of a name counts. */
export function isSameProgram(a: Versioned, b: Versioned): boolean {
  return nameOf(a.name) === nameOf(b.name);
}

/** Where both have a digest, that decides. */
export function isSameVersion(a: Versioned, b: Versioned): boolean {
  const [ours, theirs] = [a, b].map(({ version }) => /^(.*?)@?(sha\d+:.*)?$/.exec(version));
  const part = ours?.[2] && theirs?.[2] ? 2 : 1;
  return isSameProgram(a, b) && Boolean(ours?.[part]) && ours?.[part] === theirs?.[part];
}

/** Whether Argo CD has applied this version. A chart's shows in its source, or in the label that Helm's convention sets. */
export function runsIn({ object, resources }: LiveApplication, wanted: Versioned): boolean {
  const objects = resources.map(objectOfLive).filter((one) => one !== undefined);
  const label = `${wanted.name}-${wanted.version.replaceAll("+", "_")}`;
  return (
    versionsOfImages(objects).some((one) => isSameVersion(one, wanted)) ||
    objects.some((one) => labelsOf(one)["helm.sh/chart"] === label) ||
    sourcesOf(object).some(({ chart, targetRevision }) => chart === wanted.name && targetRevision === wanted.version)
  );
}
