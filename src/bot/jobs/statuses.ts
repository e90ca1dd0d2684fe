import { groupBy } from "../../util/group.ts";
import type { Place } from "../events.ts";
import type { Status } from "../forge.ts";
import { unlessRefused } from "../http.ts";
import type { Session } from "./context.ts";
import { digestOf } from "./state.ts";

const placeKey = ({ sha, pipeline }: Place): string => `${sha}/${pipeline?.id ?? ""}`;

/** Puts the status wherever the forge now looks for it and wherever we left one pending, unless it is there already. */
export async function showStatus(session: Session, status: Status): Promise<void> {
  const { client, state, pull } = session;
  const own = state.statuses.filter(({ head }) => head === pull.head);
  const current = [...(pull.place ? [pull.place] : []), ...session.announced];
  // GitLab may be slow to call the newest pipeline its head pipeline.
  const earlier = own.filter((entry) => entry.open || entry === own.at(-1)).map(({ place }) => place);
  const known = [...earlier, ...current];
  const digest = digestOf(JSON.stringify(status), state);

  for (const [place] of groupBy(known.length > 0 ? known : [{ sha: pull.head }], placeKey)) {
    let entry = own.find((each) => placeKey(each.place) === placeKey(place));
    if (entry?.digest === digest) continue;
    const open = entry?.open ? { id: entry.id } : undefined;
    if (!entry) {
      entry = { head: pull.head, place, open: true };
      state.statuses.push(entry);
    }
    // Noted first: a request that seems to fail may still have changed the status.
    Object.assign(entry, { open: true, id: open?.id, digest: undefined });
    await session.save();
    const posted = await client.setStatus(pull, place, status, open);
    Object.assign(entry, posted, { digest, open: status.state === "pending" });
    await session.save();
  }
}

/** Ends the pending statuses of commits that will get no review. */
export async function cancelStale(session: Session): Promise<void> {
  const { client, state, pull } = session;
  const title = pull.open ? "Superseded by a newer commit" : "Closed before the plan was ready";
  for (const entry of state.statuses.filter(({ head }) => !pull.open || head !== pull.head)) {
    if (entry.open) await unlessRefused(client.setStatus(pull, entry.place, { state: "cancelled", title }, entry));
    state.statuses = state.statuses.filter((other) => other !== entry);
    await session.save();
  }
}
