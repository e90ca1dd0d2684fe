import { describeTrouble } from "../../follow/words.ts";
import { DEFAULT_INSTANCE } from "../../model/config/defaults.ts";
import { plural } from "../../model/prose.ts";
import { command } from "../../model/shell.ts";
import { plain } from "../../report/outline/text.ts";
import { printable } from "../shared/progress.ts";
import type { Troubled } from "./conditions.ts";
import type { Origin } from "./origins.ts";
export type Reported = Troubled & { origin?: Origin };

const LEADS: Readonly<Record<Troubled["condition"], string>> = {
  stuck: "Its sync is stuck, and no later one starts until it ends",
  failed: "Its sync fails",
  unhealthy: "It is synced, but not healthy",
  drifted: "It differs from the commit that it last synced",
  manual: "A merged change waits for a manual sync",
  syncing: "It is being synced",
  unknown: "Argo CD cannot compare it with Git",
};

function causeOf({ condition, progress }: Reported): string {
  const trouble = condition === "manual" || condition === "syncing" ? "" : describeTrouble(progress);
  return plain(`${LEADS[condition]}.${trouble && ` ${trouble}`}`);
}

function nextCommand({ condition, expected: { name }, progress: { resource } }: Reported): string {
  const argocd = (verb: string, ...flags: string[]): string => command("argocd", "app", verb, name, ...flags);
  switch (condition) {
    case "stuck":
      return argocd("terminate-op");
    case "failed":
      return argocd("get", "--show-operation");
    case "unhealthy":
      return resource ? argocd("get", "--output", "tree=detailed") : argocd("get");
    case "drifted":
      return argocd("diff");
    case "manual":
      return argocd("sync");
    case "syncing":
      return argocd("wait");
    case "unknown":
      return argocd("get", "--refresh");
  }
}

function describePlan({ plan }: Origin): string {
  if (!plan) return "not planned";
  const [first] = plan.findings;
  if (first) return plain(`${first.severity} ${first.rule}: ${first.title}. ${first.fix}`);
  return plan.verdict === "incomplete" ? "not checked in full" : "no problem that Git shows";
}

export function statusAsText(reported: Reported[], seen: number): string {
  const entries = reported.map((each) => {
    const { expected, condition, origin } = each;
    const pull = origin?.pullRequest ? `, pull request ${origin.pullRequest}` : "";
    return [
      `${condition.toUpperCase()}  ${expected.name}${expected.environment === DEFAULT_INSTANCE ? "" : ` (${expected.environment})`}`,
      `  ${causeOf(each)}`,
      ...(origin
        ? [
            `  Since: ${origin.commit.slice(0, 7)}${pull}: ${origin.subject}`,
            `  Our plan of it: ${describePlan(origin)}`,
          ]
        : []),
      `  Next: ${nextCommand(each)}`,
    ].join("\n");
  });
  const total = `${seen - reported.length} of ${plural(seen, "Application")} synced and healthy.`;
  return printable(`${[...entries, total].join("\n\n")}\n`);
}

export function statusAsJson(reported: Reported[], seen: number): string {
  const applications = reported.map((each) => {
    const { expected, condition, progress, origin } = each;
    const { name, instance, environment } = expected;
    return {
      name,
      instance,
      environment,
      condition,
      cause: causeOf(each),
      resource: progress.resource,
      ...origin,
      command: nextCommand(each),
    };
  });
  return `${JSON.stringify({ schemaVersion: 1, total: seen, applications }, null, 2)}\n`;
}
