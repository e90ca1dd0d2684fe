import type { RuleContext } from "./rule-context.ts";

export function isSpecChanged({ input }: Pick<RuleContext, "input">): boolean {
  return JSON.stringify(input.base?.object) !== JSON.stringify(input.head?.object);
}

/**
 * What someone must sync before this Application has its new spec: a manual parent, or else the chart that
 * generates it where nothing in Git deploys that chart.
 */
export function rootToSync(context: RuleContext): { name: string; isApplication: boolean } | undefined {
  const { version, merge } = context;
  if (!isSpecChanged(context) || version.assumed) return undefined;
  if (merge.trace.awaitsParent) return { name: merge.trace.awaitsParent, isApplication: true };
  const chart = version.parent || version.set ? undefined : /^(.+?)\/templates\//.exec(version.origin?.path ?? "")?.[1];
  return chart ? { name: chart, isApplication: false } : undefined;
}
