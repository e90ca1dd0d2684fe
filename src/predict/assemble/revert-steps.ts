import { automationOf } from "../../model/argocd/options.ts";
import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput, ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { RevertSteps } from "../../model/revert.ts";
import { syncCommand, terminateCommand } from "../../model/revert.ts";
import { command } from "../../model/shell.ts";
import { isSpecChanged } from "../analysis/root.ts";
import type { RuleContext } from "../analysis/rule-context.ts";

/** An Application that holds another's spec, and that spec as one of its resources. */
interface SpecHolder {
  name: string;
  isManual: boolean;
  resource: string;
}

/** The Applications through which the old spec comes back, from the topmost root down. */
export function specHolders({ input, circle }: Pick<RuleContext, "input" | "circle">): SpecHolder[] {
  const holders: SpecHolder[] = [];
  let child: ApplicationInput | undefined = input;
  while (child?.base?.parent !== undefined && isSpecChanged({ input: child })) {
    const { parent: name, set, object }: ApplicationVersion = child.base;
    const parent: ApplicationInput | undefined = circle.application(applicationId({ ...input, name: name ?? "" }));
    const version = parent?.base ?? parent?.head;
    // A root may manage itself.
    if (!parent || !version || parent === child || holders.some((holder) => holder.name === name)) break;
    const resource = set ? `ApplicationSet:${set.name}` : `Application:${object.metadata.name}`;
    holders.unshift({
      name: parent.name,
      isManual: !automationOf(version.object),
      resource: `argoproj.io:${resource}`,
    });
    child = parent;
  }
  return holders;
}

/**
 * The commands that make a parent deliver the spec: a sync of that one resource, or a refresh and a wait if automated.
 */
function deliverSpec({ name, isManual, resource }: SpecHolder): string[] {
  if (isManual) return [command("argocd", "app", "sync", name, "--resource", resource)];
  return [
    `${command("argocd", "app", "get", name, "--refresh")} >/dev/null`,
    command("argocd", "app", "wait", name, "--sync"),
  ];
}

/** The file with the topmost changed spec, where no Application deploys that. */
function appliedByHand({ input, circle }: RuleContext, holders: SpecHolder[]): string | undefined {
  const top = holders[0] ? circle.application(applicationId({ ...input, name: holders[0].name })) : input;
  const { base, head } = top ?? {};
  return top && base && head && !base.parent && !base.assumed && isSpecChanged({ input: top })
    ? base.origin?.path
    : undefined;
}

/** We do not know how the team applies it, so the script waits for that. With no terminal, it stops. */
function pauseFor(path: string): string {
  return `${command("echo", `Apply the old ${path} as you applied the new one, then press Enter.`)} && read -r _`;
}

export function revertStepsOf(context: RuleContext): RevertSteps {
  const { revert, input, id } = context;
  const { name } = input;
  // `argocd app sync` ends with an error when it leaves something to prune.
  const leavesSome = revert.effects.some(({ action }) => action === "orphan");
  const sync = syncCommand(name) + (leavesSome ? " || true  # it reports what it leaves running" : "");
  const stays = !input.base && revert.after.applications.get(id)?.version;
  const after = [
    ...(revert.operation?.trigger === "manual" && input.base ? [sync] : []),
    ...(stays ? [command("argocd", "app", "delete", name)] : []),
  ];
  const holders = specHolders(context);
  const byHand = appliedByHand(context, holders);
  const needsPerson = after.length > 0 || holders.some(({ isManual }) => isManual);
  return {
    before: revert.trace.queued ? [terminateCommand(name)] : [],
    roots: needsPerson ? [...(byHand ? [pauseFor(byHand)] : []), ...holders.flatMap(deliverSpec)] : [],
    after,
  };
}
