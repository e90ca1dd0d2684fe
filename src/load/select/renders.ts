import pLimit from "p-limit";
import { type ApplicationInput, SIDES, type Side } from "../../model/inputs.ts";
import { manifestOf } from "../../model/kube/document.ts";
import { refKey } from "../../model/kube/ref.ts";
import { code } from "../../model/prose.ts";
import type { Render } from "../../model/render.ts";
import { sameApplication } from "../discover/instances.ts";
import { differences } from "../render/unstable.ts";
import type { LoadRequest } from "../request.ts";
import type { Session } from "../session.ts";
import { type Candidate, renderCandidate } from "./versions.ts";

/** Enough to keep the renderers busy while others wait for a download. */
const AT_ONCE = 16;

export async function forEach<T>(
  items: T[],
  message: string,
  onProgress: LoadRequest["onProgress"],
  work: (item: T) => Promise<void>,
): Promise<void> {
  const limit = pLimit({ concurrency: AT_ONCE, rejectOnClear: true });
  let done = 0;
  const results = await Promise.allSettled(
    items.map((item) =>
      limit(async () => {
        await work(item).catch((error) => {
          limit.clearQueue();
          throw error;
        });
        onProgress?.({ message, done: ++done, total: items.length });
      }),
    ),
  );
  const failure = results.find((result) => result.status === "rejected");
  if (failure) throw failure.reason;
}

/** What only one side could fetch would look added or removed. */
function evenOut({ base, head }: ApplicationInput): void {
  const pair = { base: base?.renders.base, head: head?.renders.head };
  for (const [side, version, other] of [
    ["base", base, pair.head],
    ["head", head, pair.base],
  ] as const) {
    const own = pair[side];
    if (
      !version ||
      own?.status !== "rendered" ||
      other?.status !== "rendered" ||
      !other.partial ||
      own.partial === other.partial
    )
      continue;
    const present = new Set(other.documents.map(({ ref }) => refKey(ref)));
    const isFetched = (path = ""): boolean => !path || /kustomization(\.ya?ml)?$/i.test(path);
    const documents = own.documents.filter(({ ref, origin }) => present.has(refKey(ref)) || !isFetched(origin?.path));
    version.renders[side] = { ...own, documents, partial: own.partial ?? other.partial };
  }
}

/** A guessed Application that never rendered may only lack the values that its real one gives. */
function excuseGuess({ base, head }: ApplicationInput): void {
  const render = head?.renders.head;
  if (!head?.assumed || render?.status !== "failed" || base?.renders.base?.status === "rendered") return;
  const remedy = `Name the repository that holds its Application under ${code("repositories")}, or add it to ${code("ignore")}.`;
  head.renders.head = {
    status: "unchecked",
    reason: `No known Application reads it, and it does not render by itself. ${remedy} ${render.message}`,
  };
}

/** Deletion hooks are rendered, and a confirmation is awaited, with the files as they are at that moment. */
function mayStallDeletion(render: Render | undefined): boolean {
  return (
    render?.status === "rendered" &&
    render.documents.some(({ text }) => /P(re|ost)Delete|p(re|ost)-delete|=confirm/.test(text))
  );
}

/** Renders each side's spec from its own files, and from the other side's where Argo CD will meet that pair. */
export async function renderSides(candidate: Candidate, session: Session): Promise<void> {
  const { entry, input } = candidate;
  const specChanges = !entry.base || !entry.head || !sameApplication(entry.base, entry.head);
  const store = async (spec: Side, files: Side): Promise<Render | undefined> => {
    const render = await renderCandidate(candidate, spec, files, session);
    const version = input[spec];
    if (version) version.renders[files] = render;
    return render;
  };
  const [before, after] = await Promise.all(SIDES.map((side) => store(side, side)));
  // A child's spec arrives only when its parent syncs.
  const isDelivered = Boolean(input.base?.parent ?? input.head?.parent);
  if (specChanges && isDelivered && input.changedPaths.length)
    await Promise.all([store("base", "head"), store("head", "base")]);
  else if (!entry.head && mayStallDeletion(before)) await store("base", "head");
  // A revert takes a new Application's files away. It takes the Application too only if something deploys that.
  else if (!entry.base && (mayStallDeletion(after) || !(isDelivered || input.head?.set || input.head?.assumed)))
    await store("head", "base");
  evenOut(input);
  excuseGuess(input);
}

/** The same objects, byte for byte, apart from those that change on every render. */
export function sameOutput(a: Render | undefined, b: Render | undefined): boolean {
  if (a?.status !== "rendered" || b?.status !== "rendered") return a?.status === b?.status;
  const varying = new Set(a.unstable.map(({ ref }) => refKey(ref)));
  const isSame = (document: (typeof a.documents)[number], index: number): boolean => {
    const other = b.documents[index];
    if (!other || document.hash === other.hash) return other !== undefined;
    if (!varying.has(refKey(document.ref))) return false;
    const moving = new Set(
      a.unstable.flatMap(({ ref, paths }) => (refKey(ref) === refKey(document.ref) ? paths.map(String) : [])),
    );
    return differences(manifestOf(document), manifestOf(other)).every((path) => moving.has(String(path)));
  };
  return a.documents.length === b.documents.length && a.documents.every(isSame);
}
