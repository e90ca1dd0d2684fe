import type { Json, JsonObject } from "../json.ts";
import { listAt, stringAt } from "../json.ts";
import { embeddedPodParts, podSpecOf } from "./pods.ts";
/** `version` is the tag, the digest, or both. */
export function splitImage(image: string): { repository: string; version: string } {
  const [, repository = image, version] = /^((?:[^/@]*\/)*[^:@/]*)[:@]?(.*)$/.exec(image) ?? [];
  return { repository, version: version || "latest" };
}

export function imageOf(container: Json | undefined): ReturnType<typeof splitImage> {
  return splitImage(stringAt(container, "image") ?? "");
}

export const DOCKER_HUB_ALIAS = /^(index|registry-1)\.docker\.io(?=\/|$)/;
const NAME = /^[a-zA-Z0-9][a-zA-Z0-9.-]*(:\d+)?(\/[a-z0-9][a-z0-9._-]*)+$/;
const VERSION = /^(?:(\w[\w.-]{0,127})(?:@|$))?(sha\d+:[0-9a-f]{32,})?$/;

export interface ImageAddress {
  /** `host/path`, as a container runtime completes it. */
  name: string;
  tag?: string;
  digest?: string;
}

/** Undefined for what is no address of an image, such as a placeholder. */
export function addressOfImage(image: string): ImageAddress | undefined {
  const { repository, version } = splitImage(image);
  const hasHost = /^([^/]*[.:][^/]*|localhost)\//.test(repository);
  const full = hasHost ? repository.replace(DOCKER_HUB_ALIAS, "docker.io") : `docker.io/${repository}`;
  const name = full.replace(/^docker\.io\/([^/]*)$/, "docker.io/library/$1");
  const [, tag, digest] = VERSION.exec(version) ?? [];
  // Istio's webhook replaces the image `auto`.
  return NAME.test(name) && (tag || digest) && image !== "auto" ? { name, tag, digest } : undefined;
}

/** By container. An operator's resource, such as a Prometheus or a database, names the image of its pods in its spec. */
export function imagesIn(object: JsonObject | undefined): Map<string, string> {
  const operated = stringAt(object, "spec", "image") ?? stringAt(object, "spec", "imageName");
  const spec = object && podSpecOf(object);
  const containers = (spec ? [spec] : embeddedPodParts(object ?? {})).flatMap((part) => [
    ...listAt(part, "initContainers"),
    ...listAt(part, "containers"),
  ]);
  const all: [string, string][] = [
    [stringAt(object, "kind") ?? "", operated ?? ""],
    ...containers.map((one): [string, string] => [stringAt(one, "name") ?? "", stringAt(one, "image") ?? ""]),
  ];
  return new Map(all.filter(([, image]) => image));
}
