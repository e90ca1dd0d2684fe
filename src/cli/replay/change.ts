import { UnusableInput } from "../../io/errors.ts";
import type { LoadRequest } from "../../load/open/request.ts";
import type { Config } from "../../model/config/config.ts";
import { plan } from "../../plan/index.ts";
import type { PastChange } from "./history.ts";
import type { ReplayedChange } from "./summary.ts";
import { summarizeFailure, summarizePlan } from "./summary.ts";
/** Plans a past change against the commit before it. One that cannot be planned gets the verdict `none`. */
export async function replayChange(change: PastChange, request: LoadRequest): Promise<ReplayedChange> {
  let blockIncomplete: boolean | undefined;
  // The first configuration is the one that governs. A plan may go on to load earlier commits.
  const onConfig = ({ gate }: Config): void => {
    blockIncomplete ??= gate.blockIncomplete;
  };
  try {
    const planned = await plan({ ...request, base: change.parent, head: change.commit, onConfig });
    return summarizePlan(change, planned, blockIncomplete ?? true);
  } catch (error) {
    if (request.signal?.aborted) throw error;
    return summarizeFailure(change, error instanceof UnusableInput ? error.message : `syncplan failed (${error}).`);
  }
}
