import type { Side, Sides } from "../../model/inputs/inputs.ts";
import { SIDES } from "../../model/inputs/inputs.ts";
import type { OtherWay, Problem } from "../../model/inputs/problem.ts";
import type { Render } from "../../model/inputs/render.ts";
import { bothSides, eachSide } from "../../model/inputs/sides.ts";
import { manifestOf } from "../../model/kube/document.ts";
import type { Ref } from "../../model/kube/ref.ts";
import { refKey } from "../../model/kube/ref.ts";
import { changedPaths } from "../../model/path.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";
import { mayHoldData } from "../../predict/index.ts";
import { unique } from "../../util/group.ts";
import { keyOf } from "../../util/hash.ts";
import type { Renderer } from "../render/renderer.ts";
import type { Candidate } from "./candidate.ts";
import { groupOf, InstalledApis } from "./installed-apis.ts";
import { withHeadRender } from "./render-pairs.ts";
import { sameOutput } from "./same-output.ts";

// A chart may render an object only where the cluster serves some API. Argo CD tells it all that the cluster serves.

type Apis = Partial<Sides<string[]>>;

type Edit = OtherWay["edits"][number];

const ownRender = ({ input }: Candidate, side: Side): Render | undefined => input[side]?.renders[side];

function openApisOf(candidate: Candidate): Sides<string[]> {
  return eachSide((side) => {
    const render = ownRender(candidate, side);
    return (render?.status === "rendered" && render.openApis) || [];
  });
}

function told(candidate: Candidate, apis: Apis): Candidate {
  const destinations = eachSide((side) => {
    const destination = candidate.destinations[side];
    const apiVersions = [...(destination?.target.apiVersions ?? []), ...(apis[side] ?? [])];
    return destination && { ...destination, target: { ...destination.target, apiVersions } };
  });
  return { ...candidate, destinations };
}

/** Undefined if a side does not render. */
function editsOf(candidate: Candidate): Edit[] | undefined {
  const renders = eachSide((side) => ownRender(candidate, side));
  if (SIDES.some((side) => renders[side] && renders[side].status !== "rendered")) return undefined;
  const { base, head } = eachSide((side) => {
    const documents = renders[side]?.status === "rendered" ? renders[side].documents : [];
    return new Map(documents.map((document) => [refKey(document.ref), document]));
  });
  const unstable = renders.head?.status === "rendered" ? renders.head.unstable : [];
  return [...new Map([...base, ...head])].flatMap(([key, { ref }]): Edit[] => {
    const [old, now] = [base.get(key), head.get(key)];
    if (!old || !now) return [{ ref, change: now ? "added" : "removed", fields: [] }];
    if (old.hash === now.hash) return [];
    const moving = unstable.flatMap((each) => (refKey(each.ref) === key ? each.paths.map(String) : []));
    const paths = changedPaths(manifestOf(old), manifestOf(now)).filter((path) => !moving.includes(String(path)));
    return paths.length ? [{ ref, change: "changed", fields: paths.map((path) => path.join(".")) }] : [];
  });
}

function onlyIn(edits: Edit[], others: Edit[]): Edit[] {
  const known = new Set(others.map((edit) => keyOf(edit)));
  return edits.filter((edit) => !known.has(keyOf(edit)));
}

/**
 * Renders Applications with the APIs that their cluster serves. Where that is unknown, it renders both ways and
 * compares.
 */
export class CapabilityRenderer {
  readonly #installed: InstalledApis;
  readonly #renderer: Renderer;

  constructor(candidates: Candidate[], renderer: Renderer) {
    this.#installed = new InstalledApis(candidates, renderer);
    this.#renderer = renderer;
  }

  /** `render` gives a candidate its renders, for the APIs in its destinations. */
  async render(unrendered: Candidate, render: (candidate: Candidate) => Promise<Candidate>): Promise<Candidate> {
    const candidate = await render(unrendered);
    const asked = openApisOf(candidate);
    if (!asked.base.length && !asked.head.length) return candidate;
    const withAll = await render(told(candidate, asked));
    if (SIDES.every((side) => sameOutput(ownRender(candidate, side), ownRender(withAll, side)))) return candidate;

    const sorted = await bothSides((side) => this.#installed.sort(candidate, side, asked[side]));
    const withServed = await render(
      told(
        candidate,
        eachSide((side) => sorted[side].served),
      ),
    );
    const open = unique(SIDES.flatMap((side) => sorted[side].open));
    if (!open.length || candidate.input.selection !== "affected") return withServed;
    return this.#compare(
      withServed,
      await render(
        told(
          withServed,
          eachSide((side) => sorted[side].open),
        ),
      ),
      open,
    );
  }

  /** Where the two ways differ, shows the one that deletes no data. A deletion that rests on a guess becomes a gap. */
  #compare(without: Candidate, withOpen: Candidate, open: string[]): Candidate {
    const [plain, gated] = [editsOf(without), editsOf(withOpen)];
    if (!plain || !gated) return without;
    const { config } = this.#renderer.context.repos;
    const lostIn = (edits: Edit[]): Ref[] =>
      edits.filter(({ ref, change }) => change === "removed" && mayHoldData(ref, config)).map(({ ref }) => ref);
    const showsServed = lostIn(onlyIn(plain, gated)).length > 0 && !lostIn(onlyIn(gated, plain)).length;
    const [shown, edits] = showsServed ? [withOpen, onlyIn(plain, gated)] : [without, onlyIn(gated, plain)];
    const differing = [...onlyIn(plain, gated), ...onlyIn(gated, plain)];
    if (!differing.length) return without;
    const named = open.filter((api) => differing.some(({ ref }) => ref.group === groupOf(api)));
    const apis = named.length ? named : open;
    const lost = lostIn(edits);
    const marked = lost.length ? withGap(shown, { kind: "data-behind-api", apis, resources: lost }) : shown;
    const dropped = (showsServed ? onlyIn(gated, plain) : onlyIn(plain, gated))
      .map(({ ref }) => ref)
      .filter((ref) => !edits.some((edit) => refKey(edit.ref) === refKey(ref)));
    return { ...marked, otherWay: { apis, isServed: !showsServed, edits, dropped } };
  }
}

function withGap(candidate: Candidate, cause: UncheckedCause): Candidate {
  const render = ownRender(candidate, "head");
  if (render?.status !== "rendered") return candidate;
  return withHeadRender(candidate, { ...render, partial: [...(render.partial ?? []), cause] });
}

export function apiProblems(candidates: Candidate[]): Problem[] {
  return candidates.flatMap(({ input: { name, instance, head, base }, otherWay }): Problem[] =>
    otherWay
      ? [{ kind: "depends-on-api", application: { name, instance }, location: (head ?? base)?.origin, ...otherWay }]
      : [],
  );
}
