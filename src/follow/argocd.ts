import pLimit from "p-limit";
import * as z from "zod";
import { ArgoClient } from "../io/argocd-api/client.ts";
import { applicationPath, listOf, liveNodes, treeReply } from "../io/argocd-api/replies.ts";
import { attempt } from "../io/errors.ts";
import type { RuntimeSettings } from "../io/settings/settings.ts";
import type { LiveNode } from "../model/argocd/live.ts";
import { unique, uniqueBy } from "../util/group.ts";
import type { Expectation } from "./forecast.ts";
import type { ApplicationStatus } from "./status.ts";
import { applicationStatusSchema } from "./status.ts";

const AT_ONCE = 8;

const listReply = z.object({ items: listOf(z.unknown()) });

type Named = Pick<Expectation, "name" | "instance">;

/** An Application with the Argo CD that holds it. */
export interface HeldApplication {
  client: ArgoClient;
  application: ApplicationStatus;
}

/** What the Argo CDs show in one round of requests. */
export interface ArgoSnapshot {
  /** The live Applications of that name. Throws `NotChecked` if none is found and a server could not be asked. */
  candidates(expected: Named): HeldApplication[];
  nodes(held: HeldApplication): Promise<LiveNode[]>;
}

/** A plan calls an Application `NAMESPACE/NAME` where its name alone would not tell. */
function splitName({ name }: Named): { name: string; namespace?: string } {
  const [last = "", namespace] = name.split("/").reverse();
  return { name: last, namespace };
}

/** Asks for each name by itself. Listing all Applications with their status takes too long on a large instance. */
async function listApplications(client: ArgoClient, names: string[]): Promise<ApplicationStatus[]> {
  const limit = pLimit(AT_ONCE);
  const replies = await limit
    .map(names, (name) =>
      client.get(`applications?${new URLSearchParams({ name })}`, listReply, client.deadline(undefined)),
    )
    .finally(() => limit.clearQueue());
  const found = replies.flatMap(({ items }) =>
    items.flatMap((item) => applicationStatusSchema.safeParse(item).data ?? []),
  );
  return uniqueBy(found, ({ metadata }) => `${metadata.namespace}/${metadata.name}`);
}

/** Asks each Argo CD for these Applications, and lends the answers to `work`. It only reads. */
export async function withSnapshot<T>(
  runtime: RuntimeSettings,
  wanted: Named[],
  work: (snapshot: ArgoSnapshot) => Promise<T>,
): Promise<T> {
  const clients = await Promise.all(runtime.live.servers.map((server) => ArgoClient.open(server, runtime)));
  const names = unique(wanted.map((each) => splitName(each).name));
  try {
    const answers = await Promise.all(
      clients.map(async (client) => ({
        client,
        found: await attempt(listApplications(client, names)),
      })),
    );
    return await work({
      candidates(expected) {
        const { name, namespace } = splitName(expected);
        // The operator may call the instance by another name than Git does. If no server has this name, all are
        // searched.
        const named = answers.filter(({ client }) => client.server.instance === expected.instance);
        const asked = named.length > 0 ? named : answers;
        const held = asked.flatMap(({ client, found }) =>
          (found instanceof Error ? [] : found)
            .filter(
              ({ metadata }) => metadata.name === name && metadata.namespace === (namespace ?? metadata.namespace),
            )
            .map((application) => ({ client, application })),
        );
        const failure = asked.find(({ found }) => found instanceof Error)?.found;
        if (held.length === 0 && failure) throw failure;
        return held;
      },
      async nodes({ client, application: { metadata } }) {
        const path = applicationPath(metadata, "resource-tree");
        return liveNodes(await client.get(path, treeReply, client.deadline(undefined)));
      },
    });
  } finally {
    await Promise.all(clients.map((client) => client.close()));
  }
}
