import type { Review } from "./review.ts";

export function isSpecChanged({ input }: Pick<Review, "input">): boolean {
  return JSON.stringify(input.base?.object) !== JSON.stringify(input.head?.object);
}

/**
 * What someone must sync before this Application has its new spec: a manual parent, or else the chart that
 * generates it where nothing in Git deploys that chart.
 */
export function rootToSync(review: Review): { name: string; isApplication: boolean } | undefined {
  const { version, merge } = review;
  if (!isSpecChanged(review) || version.assumed) return undefined;
  if (merge.trace.awaitsParent) return { name: merge.trace.awaitsParent, isApplication: true };
  const chart = version.parent || version.set ? undefined : /^(.+?)\/templates\//.exec(version.origin?.path ?? "")?.[1];
  return chart ? { name: chart, isApplication: false } : undefined;
}
