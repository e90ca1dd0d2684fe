import type { Ref } from "../kube/ref.ts";
import type { Location } from "../location.ts";

/** An image that a change brings into an Application. */
export interface BroughtImage {
  image: string;
  /** The image that its container had. */
  replaces?: string;
  resource: Ref;
  location?: Location;
  isHook: boolean;
}

/** What a registry says of an image. */
export type ImageAnswer =
  | { status: "found"; lostPlatforms?: string[] }
  | { status: "absent"; nearestTags: string[] }
  | { status: "not-verified"; reason: string };

/** A registry's answer is for an image together with the one that it replaces. */
export function questionKey({ image, replaces }: Pick<BroughtImage, "image" | "replaces">): string {
  return `${image} ${replaces ?? ""}`;
}
