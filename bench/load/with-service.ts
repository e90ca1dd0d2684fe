import { setTimeout as sleep } from "node:timers/promises";
import type { ForgeDouble, Webhook } from "../../test/bot/support/double.ts";
import { Service } from "../../test/bot/support/processes.ts";

type Deliver = (webhook: Webhook) => Promise<void>;

/** Lends a running service, and a way to deliver a webhook and wait for all that follows from it. */
export async function withService<T>(
  forge: ForgeDouble,
  variables: Record<string, string>,
  work: (deliver: Deliver, service: Service) => Promise<T>,
): Promise<T> {
  const quiet = { SYNCPLAN_DEBOUNCE_SECONDS: "1", SYNCPLAN_SWEEP_SECONDS: "3600" };
  const service = await new Service({ ...forge.env(), ...quiet, ...variables }).start();
  async function deliver(webhook: Webhook): Promise<void> {
    await service.deliver(webhook);
    // The queues are counted one after another, so a job that hands on to another can be missed once.
    for (let empty = 0; empty < 2; await sleep(50))
      empty = (await service.metric("syncplan_queue_jobs")) ? 0 : empty + 1;
  }
  try {
    // The sweep after the start would count as work.
    while (!(await service.metric('syncplan_jobs_total{queue="sweeps"'))) await sleep(200);
    return await work(deliver, service);
  } finally {
    await service.dispose();
    await forge.stop();
  }
}
