import { automationOf } from "../../model/argocd/options.ts";
import type { ApplicationPlan } from "../../model/plan.ts";
import { code, list } from "../../model/prose.ts";
import type { RevertConsequence } from "../../model/revert.ts";
import { REVERT_CONSEQUENCES, revertCommands } from "../../model/revert.ts";
import { dataLostIn, hookJobsIn, migrationsIn } from "../analysis/losses.ts";
import { whyRevertStops } from "../analysis/revert-obstacle.ts";
import { isSpecChanged } from "../analysis/root.ts";
import { isWhollyRendered, type RuleContext } from "../analysis/rule-context.ts";
import { ownPartsIn } from "../analysis/self-managed.ts";
import { allNamed, command } from "../analysis/words.ts";
import { revertStepsOf, specHolders } from "./revert-steps.ts";

/** A sentence for the reader. Without a type, the revert is still clean. */
interface Consequence {
  type?: RevertConsequence;
  text: string;
}

function* selfManaged(context: RuleContext): Generator<Consequence> {
  const { restarted, others } = ownPartsIn(context);
  const undo = restarted.map(({ ref }) =>
    code(command("kubectl", "-n", ref.namespace, "rollout", "undo", `${ref.kind.toLowerCase()}/${ref.name}`)),
  );
  const render = command("syncplan", "render", "--ref", context.circle.commits.base, "--app", context.input.name);
  const steps = [
    others.length > 0 && `Apply the old ${allNamed(others)} with kubectl, from what ${code(render)} prints.`,
    undo.length > 0 && `Run ${list(undo)}.`,
    restarted.some(({ ref }) => ref.kind === "StatefulSet") &&
      "Then delete the StatefulSet's broken pod, which is not replaced by itself.",
  ].filter(Boolean);
  if (!steps.length) return;
  yield {
    type: "self-managed",
    text: `Argo CD deploys itself here, so if this change breaks it, nothing applies the revert. In that case merge the revert, and go on by hand. ${steps.join(" ")}`,
  };
}

function* consequences(context: RuleContext): Generator<Consequence> {
  const { merge, revert, input } = context;
  if (revert.trace.queued)
    yield {
      type: "blocked-by-operation",
      text: "The stuck sync blocks every later one, the revert too, until someone terminates it.",
    };
  const stays = !input.base && revert.after.applications.get(context.id)?.version;
  if (stays)
    yield {
      type: "application-stays",
      text: "Nothing in Git deploys this Application, so a revert does not delete it.",
    };
  const why = stays ? undefined : whyRevertStops(context);
  if (why)
    yield {
      type: revert.operation?.outcome === "hangs" ? "hangs" : "fails",
      text: `The revert does not get through: ${why}.`,
    };

  if (merge.operation) yield* selfManaged(context);

  const lost = dataLostIn({ ...merge, effects: merge.done }).map(({ manifest }) => manifest);
  if (lost.length) yield { type: "data-not-restored", text: `The data in ${allNamed(lost)} does not come back.` };
  const destroyed = dataLostIn(revert);
  const toDelete = destroyed.map(({ manifest }) => manifest);
  const what = destroyed.some(({ sheds }) => sheds) ? "data of " : "";
  if (toDelete.length)
    yield {
      type: "deletes-data",
      text: `The revert deletes ${what}${allNamed(toDelete)}, with all that was written there since.`,
    };
  // A migration that this change does not touch has nothing new to do.
  const migrations = migrationsIn(merge).filter(({ key }) =>
    context.changes.some(({ manifest }) => manifest.key === key),
  );
  if (migrations.length)
    yield {
      type: "migration-stays",
      text: `What ${allNamed(migrations)} did stays done, so the old code must work with it.`,
    };

  const others = (action: string): Consequence["text"] =>
    allNamed(
      revert.effects
        .filter((effect) => effect.listed && effect.action === action && !toDelete.includes(effect.manifest))
        .map(({ manifest }) => manifest),
    );
  if (others("delete")) yield { text: `It deletes ${others("delete")}.` };
  if (others("orphan")) yield { text: `It leaves ${others("orphan")} running.` };
  const hooks = hookJobsIn(revert);
  if (hooks.length) yield { text: `A \`git revert\` runs ${allNamed(hooks)} again, with the old image.` };
}

/** How the old version gets back to the cluster, where that takes more than the revert's merge. */
function* hints(context: RuleContext): Generator<string> {
  const { merge, input, application, version } = context;
  const roots = specHolders(context).map(({ name }) => code(name));
  if (roots.length > 0) yield `Its old spec comes back through the root ${roots.join(", then ")}, which syncs first.`;
  const isApplied = input.base && !version.assumed && !version.parent && !version.set && isSpecChanged(context);
  if (isApplied && version.origin) {
    yield `No Application deploys ${code(version.origin.path)}, so apply its old version the way that you applied this one.`;
  }
  const canRollBack = !automationOf(application) && !version.assumed && input.base && input.head;
  if (canRollBack && merge.isUnobstructed && merge.operation) {
    const rollback = code(command("argocd", "app", "rollback", input.name));
    yield `Once this change is synced, ${rollback} goes back at once, without hooks. Revert in Git too, or the next sync deploys this change again.`;
  }
}

export function goingBackOf(context: RuleContext): ApplicationPlan["goingBack"] {
  const { merge, revert } = context;
  if (merge.trigger === "unknown" || revert.trigger === "unknown")
    return { summary: "not checked", consequences: [], effects: [], commands: [] };
  const all = [...consequences(context)];
  if (!all.length && !merge.operation && merge.isUnobstructed && !revert.operation)
    return {
      summary: isWhollyRendered(context) ? "nothing to undo" : "not checked",
      consequences: [],
      effects: [],
      commands: [],
    };
  const { repository, commits } = context.circle;
  const steps = revertStepsOf(context);
  const types = all.flatMap(({ type }) => type ?? []);
  return {
    summary: types[0] ? REVERT_CONSEQUENCES[types[0]] : "clean",
    consequences: types,
    effects: [...all.map(({ text }) => text), ...hints(context)],
    commands: revertCommands({ targetBranch: repository.targetBranch, commits }, [steps]),
    steps,
  };
}
