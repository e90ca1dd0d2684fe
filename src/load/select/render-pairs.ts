import type { Side } from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import { bothSides, otherSide } from "../../model/inputs/sides.ts";
import { refKey } from "../../model/kube/ref.ts";
import { keyOf } from "../../util/hash.ts";
import { sameApplication } from "../discover/instances.ts";
import { forStandIn } from "../discover/stand-ins.ts";
import type { Renderer } from "../render/renderer.ts";
import type { Candidate } from "./candidate.ts";
import { withInput } from "./candidate.ts";
import { newOutOfBoundsLink } from "./out-of-bounds.ts";

/** One side's spec, rendered from one side's files. */
export async function renderPair(
  candidate: Candidate,
  spec: Side,
  files: Side,
  renderer: Renderer,
): Promise<Render | undefined> {
  const declared = candidate.found[spec];
  const destination = candidate.destinations[spec];
  if (!declared || !destination) return undefined;
  const link = files === "head" ? newOutOfBoundsLink(candidate, renderer.context.repos) : undefined;
  if (link)
    return {
      status: "failed",
      cause: "tool",
      message: `repository contains out-of-bounds symlinks. file: ${link}`,
      location: { path: link },
    };
  return forStandIn(declared, await renderer.render(declared.object, files, destination.target));
}

/** Leaves out what the other side could not fetch, since that would look added or removed. */
function dropOneSidedDocuments(own: Render | undefined, other: Render | undefined): Render | undefined {
  if (own?.status !== "rendered" || other?.status !== "rendered") return own;
  if (!other.partial || keyOf(own.partial) === keyOf(other.partial)) return own;
  const present = new Set(other.documents.map(({ ref }) => refKey(ref)));
  const isFetched = (path = ""): boolean => !path || /kustomization(\.ya?ml)?$/i.test(path);
  const documents = own.documents.filter(({ ref, origin }) => present.has(refKey(ref)) || !isFetched(origin?.path));
  return { ...own, documents, partial: own.partial ?? other.partial };
}

/** Turns an assumed Application's failure into "not checked" if it never rendered: it may only lack the real values. */
function doubtAssumedFailure(before: Render | undefined, after: Render | undefined): Render | undefined {
  if (after?.status !== "failed" || before?.status === "rendered") return after;
  return {
    status: "unchecked",
    cause: { kind: "no-known-application", output: after.message },
  };
}

/**
 * Whether it has deletion hooks or awaits a confirmation. Argo CD renders those from the files at the time of deletion.
 */
function mayStallDeletion(render: Render | undefined): boolean {
  return (
    render?.status === "rendered" &&
    render.documents.some(({ text }) => /P(re|ost)Delete|p(re|ost)-delete|=confirm/.test(text))
  );
}

/** Whether Argo CD may render this side's spec with the other side's files. `own` is the render with its own side's. */
function meetsOtherFiles({ found, input }: Candidate, spec: Side, own: Render | undefined): boolean {
  const { base, head } = found;
  // A child's spec arrives only when its parent syncs, which can be before or after its own files.
  const hasParent = Boolean(input.base?.parent ?? input.head?.parent);
  if (hasParent && input.changedPaths.length && !(base && head && sameApplication(base, head))) return true;
  if (base && head) return false;
  // A revert removes a new Application's files. The Application itself stays, unless a parent or a set deploys it.
  const outlivesRevert = spec === "head" && !(hasParent || input.head?.set || input.head?.assumed);
  return outlivesRevert || mayStallDeletion(own);
}

/** Renders each side's spec from its own files, and from the other side's where Argo CD will meet that pair. */
export async function renderSides(candidate: Candidate, renderer: Renderer): Promise<Candidate> {
  const { base, head } = candidate.input;
  const own = await bothSides((side) => renderPair(candidate, side, side, renderer));
  const crossed = await bothSides(async (spec) =>
    meetsOtherFiles(candidate, spec, own[spec]) ? renderPair(candidate, spec, otherSide(spec), renderer) : undefined,
  );
  const before = dropOneSidedDocuments(own.base, own.head);
  const evened = dropOneSidedDocuments(own.head, own.base);
  const after = head?.assumed ? doubtAssumedFailure(before, evened) : evened;
  return withInput(candidate, {
    base: base && { ...base, renders: { base: before, head: crossed.base } },
    head: head && { ...head, renders: { base: crossed.head, head: after } },
  });
}

export function withHeadRender(candidate: Candidate, render: Render | undefined): Candidate {
  const { head } = candidate.input;
  return withInput(candidate, { head: head && { ...head, renders: { ...head.renders, head: render } } });
}
