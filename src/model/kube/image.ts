import type { Json } from "../json.ts";
import { stringAt } from "../json.ts";
/** `version` is the tag, the digest, or both. */
export function splitImage(image: string): { repository: string; version: string } {
  const [, repository = image, version] = /^((?:[^/@]*\/)*[^:@/]*)[:@]?(.*)$/.exec(image) ?? [];
  return { repository, version: version || "latest" };
}

export function imageOf(container: Json | undefined): ReturnType<typeof splitImage> {
  return splitImage(stringAt(container, "image") ?? "");
}
