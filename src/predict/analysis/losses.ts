import { podSpecOf } from "../../model/kube/pods.ts";
import { JOB, NAMESPACE } from "../cluster/api/kind-names.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { Effect } from "./effects.ts";
import type { SyncResult } from "./sync-result.ts";

export function isDestructive({ action }: Effect): boolean {
  return action === "delete" || action === "recreate";
}

export function losesData(effect: Effect, { lossOf }: Pick<SyncResult, "lossOf">): boolean {
  return Boolean(isDestructive(effect) ? lossOf(effect.manifest) : effect.sheds);
}

/** The data that a sync destroys, without the claims that go with a Namespace. */
export function dataLostIn({ effects, lossOf }: SyncResult): Effect[] {
  const lost = effects.filter((effect) => losesData(effect, { lossOf }));
  const namespaces = lost.filter(({ manifest }) => manifest.is(NAMESPACE)).map(({ manifest }) => manifest.ref.name);
  return lost.filter(({ manifest }) => !namespaces.includes(manifest.ref.namespace));
}

/** The hooks with pods that a sync starts. */
export function hookJobsIn({ operation }: SyncResult): Manifest[] {
  const tasks = operation?.steps.flatMap((step) => (step.reached ? step.tasks : [])) ?? [];
  return [...new Set(tasks.filter(({ hook, prune }) => hook && !prune).map(({ manifest }) => manifest))].filter(
    ({ object }) => podSpecOf(object),
  );
}

const MIGRATION = /migrat|schema|alembic|flyway|liquibase|db-?(upgrade|update|init)/i;

/** Only its name, image and command tell that a Job changes a database. */
export function isMigration(manifest: Manifest): boolean {
  return (
    manifest.is(JOB) && MIGRATION.test(`${manifest.ref.name} ${JSON.stringify(podSpecOf(manifest.object)?.containers)}`)
  );
}

/** The migrations that a sync runs to their end: hooks, and ordinary Jobs that it creates. */
export function migrationsIn(result: SyncResult): Manifest[] {
  const created = result.done
    .filter(({ action, listed }) => listed && (action === "create" || action === "recreate"))
    .map(({ manifest }) => manifest);
  const blocked = new Set(
    result.obstacles.filter(({ certainty }) => certainty === "certain").map(({ resource }) => resource?.key),
  );
  return [...hookJobsIn(result), ...created].filter((manifest) => isMigration(manifest) && !blocked.has(manifest.key));
}
