import * as z from "zod";
import { code } from "./prose.ts";
import { syncCommand, terminateCommand } from "./revert.ts";
import { command } from "./shell.ts";

/** In the order in which they must be done. */
export const CHECKLIST_ACTIONS = [
  "prepare",
  "sync-root",
  "terminate",
  "resize",
  "delete",
  "sync",
  "restart",
  "tidy",
] as const;

export const checklistItemSchema = z.object({
  action: z.enum(CHECKLIST_ACTIONS).describe("prepare comes before the merge. restart and tidy come after the sync."),
  text: z.string(),
  command: z.string().optional(),
  resource: z.object({ kind: z.string(), name: z.string() }).optional(),
});

/** Something that a person must do around the merge. */
export type ChecklistItem = z.infer<typeof checklistItemSchema>;

export function momentOf({ action }: ChecklistItem): "Before the merge" | "After the merge" | "After the sync" {
  if (action === "prepare") return "Before the merge";
  return action === "restart" || action === "tidy" ? "After the sync" : "After the merge";
}

export function inChecklistOrder<T extends { item: ChecklistItem }>(entries: readonly T[]): T[] {
  const rank = ({ item }: T): number => CHECKLIST_ACTIONS.indexOf(item.action);
  return entries.toSorted((a, b) => rank(a) - rank(b));
}

export function syncItem(application: string, action: "sync" | "sync-root" = "sync"): ChecklistItem {
  return { action, text: `Sync ${code(application)}.`, command: syncCommand(application) };
}

export function terminateItem(application: string): ChecklistItem {
  return {
    action: "terminate",
    text: `Terminate the running sync of ${code(application)}.`,
    command: terminateCommand(application),
  };
}

export function restartItem({
  kind,
  namespace,
  name,
}: Record<"kind" | "namespace" | "name", string>): ChecklistItem & { command: string } {
  return {
    action: "restart",
    text: `Restart ${kind} ${code(name)}.`,
    command: command("kubectl", "-n", namespace, "rollout", "restart", `${kind.toLowerCase()}/${name}`),
    resource: { kind, name },
  };
}
