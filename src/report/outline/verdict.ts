import type { Plan } from "../../model/plan.ts";
import { code, list, plural } from "../../model/prose.ts";
import { having } from "../../model/rule.ts";
import { type Cause, causes } from "./causes.ts";
import { COUNT_KINDS, COUNT_WORDS, type Counts, countsOf, hasError, isUnchanged } from "./counts.ts";
import { hasEnvironment, placesOf } from "./names.ts";
import { clip, shortCommit } from "./text.ts";

/** The verdict and its reason, in one line. */
export function headline(plan: Plan): string {
  return `${verdictInWords(plan)}${plan.ledger.checks?.validationOff ? "; nothing was validated" : ""}`;
}

function verdictInWords(plan: Plan): string {
  const found = causes(plan);
  const count = (severity: string): number => found.filter(({ finding }) => finding.severity === severity).length;
  switch (plan.verdict) {
    case "fail":
      return `${failure(plan, found[0])}${count("error") > 1 ? ` (${plural(count("error"), "error")})` : ""}`;
    case "incomplete": {
      const unchecked = plan.applications.filter(({ checked }) => checked !== "fully");
      if (unchecked.length === 0) return "part of this change was not checked";
      const partly = unchecked.some(({ checked }) => checked === "partly");
      return `${plural(unchecked.length, "Application")} not checked${partly ? " in full" : ""}`;
    }
    case "warn":
      if (found[0] && having("held-up")(found[0].finding)) return clip(found[0].finding.title.replace(/^N/, "n"), 200);
      return `${plural(count("warning"), "warning")} to review`;
    case "pass":
      if (plan.applications.length === 0) return "no Application is affected";
      if (plan.applications.every((each) => isUnchanged(each) && !each.findings.some(having("unseen"))))
        return "no changes to what is deployed";
      return plan.risk.level === "high"
        ? `nothing blocks the merge, but ${clip(list(plan.risk.reasons.slice(0, 2)), 200)}`
        : "no problems found";
  }
}

function failure(plan: Plan, worst: Cause | undefined): string {
  const broken = plan.applications.filter(hasError);
  const hanging = broken.filter(({ sync }) => sync.outcome === "hangs");
  const failing = broken.filter(({ sync }) => sync.outcome === "fails" && sync.trigger !== "none");
  const damage = broken.flatMap(({ findings }) => findings).find(having("outage"));
  const leaving = damage ? `, and then ${clip(damage.title, 120)}` : "";
  if (damage || !worst || !having("destroys-data")(worst.finding)) {
    if (hanging.length > 0) return `the sync will hang in ${placesOf(hanging)}${leaving}`;
    if (failing.length > 0) return `the sync will fail in ${placesOf(failing)}${leaving}`;
  }
  if (!worst) return "blocked";
  const title = clip(worst.finding.title.replace(/\.$/, ""), 200);
  const places = placesOf(worst.applications);
  const isLong = worst.applications.length > 3 && !worst.applications.every(hasEnvironment);
  if (isLong) return `${title}, in ${plural(worst.applications.length, "Application")}`;
  return title.includes(places) ? title : `${title}, in ${places}`;
}

export function countsLine(applications: number, counts: Counts): string {
  const parts = COUNT_KINDS.filter((kind) => counts[kind] > 0).map((kind) => `${counts[kind]} ${COUNT_WORDS[kind]}`);
  return [plural(applications, "Application"), ...parts].join(" · ");
}

/** What holds for the change as a whole, whichever Applications a reader looks at. */
export function changeLine({ silenced, risk, commits, targetBranch }: Plan): string {
  const count = silenced.reduce((sum, each) => sum + each.count, 0);
  return [
    ...(count > 0 ? [`${count} silenced`] : []),
    `${risk.level} risk`,
    `commit ${code(shortCommit(commits.head))} into ${code(targetBranch)}`,
  ].join(" · ");
}

export function totals(plan: Plan): string {
  return `${countsLine(plan.applications.length, countsOf(plan.applications))} · ${changeLine(plan)}`;
}
