import type { Live } from "../../model/argocd/live.ts";
import type { Promoted } from "../../model/evidence.ts";
import { hoursBetween } from "../../model/evidence.ts";
import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput, Inputs } from "../../model/inputs/inputs.ts";
import { runsIn } from "../inspect/promotion/versions.ts";
/** Adds to each version that an earlier environment has in Git whether it runs there, and how well. */
export async function withLiveStages(
  { promoted = new Map(), applications, now }: Inputs,
  liveOf: (input: ApplicationInput) => Promise<Live>,
): Promise<Inputs["promoted"]> {
  const byId = new Map(applications.map((input) => [applicationId(input), input]));
  const observed = async (one: Promoted): Promise<Promoted> => {
    const input = one.state === "has" ? byId.get(one.application) : undefined;
    const live = input && (await liveOf(input));
    if (!live?.checked) return one;
    // Take the later time, since it may have been healthy before it got this version.
    const starts = [live.healthSince ?? live.operation?.startedAt, one.since].flatMap((time) => time || []);
    const hours = starts.length ? Math.min(...starts.map((time) => hoursBetween(time, now))) : undefined;
    return { ...one, live: { runs: runsIn(live, one), health: live.health, hours } };
  };
  const entries = [...promoted].map(async ([id, all]) => [id, await Promise.all(all.map(observed))] as const);
  return new Map(await Promise.all(entries));
}
