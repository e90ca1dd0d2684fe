import { gist } from "../model/argocd/messages.ts";
import { unique } from "../util/group.ts";
import { keyOf } from "../util/hash.ts";
import type { Expectation } from "./forecast.ts";
import type { SyncProgress } from "./progress.ts";
/** Takes the Secret values of these Applications, at these revisions too, out of the texts. Undefined if it cannot. */
export type SecretHider = (names: string[], revisions: string[], texts: string[]) => Promise<string[] | undefined>;

interface Told {
  expected: Pick<Expectation, "name">;
  progress: SyncProgress;
}

/** A pod's state, or Argo CD's name for a resource's, holds no value. */
const PLAIN = /^(Init:)?[A-Za-z]+$|^A pod has restarted \d+ times?$/;

/** Takes Secret values out of Argo CD's messages. Where the state is as in `earlier`, its cleaned message is reused. */
export async function withSafeMessages<T extends Told>(all: T[], earlier: Told[], hide: SecretHider): Promise<T[]> {
  const isArgos = ({ progress: { state, message = "" } }: Told): boolean =>
    state !== "unknown" && message !== "" && !PLAIN.test(message);
  const known = all.map(({ progress: { state, resource, synced } }, index) => {
    const before = earlier[index]?.progress;
    return before && keyOf(state, resource, synced) === keyOf(before.state, before.resource, before.synced)
      ? before
      : undefined;
  });
  const fresh = all.filter((each, index) => isArgos(each) && !known[index]);
  const revisions = unique(fresh.flatMap(({ progress }) => progress.synced?.match(/\b[0-9a-f]{40,64}\b/g) ?? []));
  const texts = fresh.map(({ progress }) => progress.message ?? "");
  const hidden = fresh.length
    ? await hide(
        fresh.map(({ expected }) => expected.name),
        revisions,
        texts,
      )
    : [];
  return all.map((each, index) => {
    if (!isArgos(each)) return each;
    const position = fresh.indexOf(each);
    const safe = hidden?.[position] ?? /^[A-Za-z]+(?=: )/.exec(texts[position] ?? "")?.[0];
    return {
      ...each,
      progress: { ...each.progress, message: position < 0 ? known[index]?.message : safe && gist(safe) },
    };
  });
}
