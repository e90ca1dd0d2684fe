import type { ApiServerSupply } from "../../io/api-server/supply.ts";
import { newServers, withKeptServers } from "../../io/api-server/supply.ts";
import type { Finding } from "../../model/plan.ts";
import { ContentMemo } from "../../util/content-memo.ts";
import type { Planned } from "../index.ts";
import { planWithCures } from "../index.ts";
import type { PlanningRequest } from "../prediction-store.ts";
export function mayBeFixed({ plan, cures }: Planned, { runtime }: PlanningRequest): boolean {
  const isCurable = ({ id, severity }: Finding): boolean => severity !== "note" && cures.has(id);
  return runtime.limits.fixSeconds > 0 && [plan, ...plan.applications].some(({ findings }) => findings.some(isCurable));
}

/** As `planWithCures`, and with edits on the findings for which some could be proved. */
export function planWithFixes(
  given: PlanningRequest,
  supply: ApiServerSupply = newServers(given.runtime),
): Promise<Planned> {
  const request = { memo: new ContentMemo(), ...given };
  return withKeptServers(supply, async (servers) => {
    const planned = await planWithCures(request, servers);
    if (!mayBeFixed(planned, request)) return planned;
    // The library that finds positions in YAML takes a while to load, and most plans need no fix.
    return { ...planned, plan: await (await import("./index.ts")).withFixes(request, planned, servers) };
  });
}
