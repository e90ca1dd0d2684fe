import type { Ledger, PathAccount, SideCoverage } from "../../model/ledger.ts";
import type { Plan } from "../../model/plan.ts";
import { code, list, plural } from "../../model/prose.ts";

function describePaths({ paths }: Ledger): string {
  const among = (test: (account: PathAccount) => boolean): string[] => paths.filter(test).map(({ path }) => path);
  const counted = (found: string[], what: string): string[] => (found.length ? [`${found.length} ${what}`] : []);
  const named = (found: string[], what: string): string[] => counted(found, `${what} (${list(found.map(code), 2)})`);
  const parts = [
    ...counted(
      among(({ status }) => status === "read" || status === "declares"),
      "in use",
    ),
    ...counted(
      among(({ status, why }) => status === "inert" && why !== "not-deployed"),
      "with no effect",
    ),
    ...named(
      among(({ why }) => why === "not-deployed"),
      "that no Application reads",
    ),
    ...named(
      among(({ status }) => status === "unknown"),
      "not accounted for",
    ),
  ];
  const [only = "", other] = parts;
  const account = other ? `: ${parts.join(", ")}` : only.replace(/^\d+/, "");
  return `${plural(paths.length, "changed file")}${account}.`;
}

function describeApplications({ applications }: Ledger): string[] {
  if (!applications.length) return [];
  const isWhole = (side: SideCoverage): boolean => side === "rendered" || side === "absent";
  const whole = applications.filter(({ base, head }) => isWhole(base) && isWhole(head));
  return [`${whole.length} of ${plural(applications.length, "Application")} rendered before and after.`];
}

function describeChecks({ checks }: Ledger): string[] {
  const { validationOff, standIns = [], unevaluated = [] } = checks ?? {};
  return [
    ...(validationOff ? ["No API server validated the manifests, as `SYNCPLAN_API_SERVER` is `off`."] : []),
    ...standIns.map(({ wanted, used }) => `The API server of Kubernetes ${used} stood in for that of ${wanted}.`),
    ...(unevaluated.length ? [`Cannot be evaluated offline: ${list(unevaluated, 5)}.`] : []),
  ];
}

/** What was seen of the change, in one line; none for a change with no files. */
export function ledgerLines({ ledger, applications }: Plan): string[] {
  const isLive = applications.length > 0 && applications.every(({ live }) => live?.checked);
  return ledger.paths.length
    ? [
        [
          describePaths(ledger),
          ...describeApplications(ledger),
          ...(isLive ? ["Compared with the cluster."] : []),
          ...describeChecks(ledger),
        ].join(" "),
      ]
    : [];
}
