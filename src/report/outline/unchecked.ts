import type { ApplicationPlan, Plan } from "../../model/plan.ts";
import { plural } from "../../model/prose.ts";
import { type Group, groupBy, unique } from "../../util/group.ts";
import type { Where } from "./names.ts";
import { type Item, listBlock, merged } from "./section.ts";

interface UncheckedApplication {
  application: ApplicationPlan;
  why: string;
  remedy: string;
}

/** Splits an Application's `reason` into the reason itself and its remedies, which the ledger lists. */
function split(application: ApplicationPlan, remedies: string[]): UncheckedApplication {
  const { reason = "No reason was recorded." } = application;
  const own = remedies.filter((remedy) => reason.includes(remedy));
  const why = own.reduce((rest, remedy) => rest.replace(remedy, ""), reason);
  return { application, why: why.trim(), remedy: own.join(" ") };
}

function uncheckedItem(group: Group<UncheckedApplication>, where: Where): Item {
  const applications = group.map(({ application }) => application);
  const [{ why, remedy }] = group;
  const [, ...others] = groupBy(group, (each) => each.why);
  const isPartial = applications.some(({ checked }) => checked === "partly");
  const lines = others.map((alike) => `${where(alike.map(({ application }) => application))}: ${alike[0].why}`);
  return {
    lead: `Not checked${isPartial ? " in full" : ""} (${where(applications)}).`,
    text:
      others.length > 0
        ? `${why} There ${others.length > 1 ? "are" : "is"} ${plural(others.length, "more reason")}.`
        : why,
    blocks: [...listBlock(lines), ...(remedy ? [{ type: "fix" as const, text: `Fix: ${remedy}` }] : [])],
    applications,
  };
}

/** One entry for each remedy, however many Applications need it. */
export function uncheckedItems(plan: Plan, where: Where): Item[] {
  const remedies = unique(plan.ledger.gaps.map(({ remedy }) => remedy));
  const unchecked = plan.applications.filter(({ checked }) => checked !== "fully").map((each) => split(each, remedies));
  return groupBy(unchecked, ({ remedy, why }) => remedy || why).map((group) =>
    merged(group, (some) => uncheckedItem(some, where)),
  );
}
