import { lastChange } from "../../io/git/git.ts";
import { applicationId } from "../../model/ids.ts";
import type { ApplicationInput, ApplicationVersion } from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import { unique } from "../../util/group.ts";
import { Memo } from "../../util/memo.ts";
import type { FoundApplication } from "../discover/found.ts";
import type { Repos } from "../open/repos.ts";
import type { Candidate } from "./candidate.ts";
import { withInput } from "./candidate.ts";

/** How many commits back we look for one that renders. */
const MOST_STEPS = 5;

/** Finds the Applications of an earlier commit, and renders those with these ids. Undefined if it cannot be read whole. */
export type RenderAt = (commit: string, ids: ReadonlySet<string>) => Promise<ApplicationInput[] | undefined>;

/** The files whose edit can have broken it: those that it reads, and those that declare it. */
function pathsOf(found: FoundApplication): string[] {
  const own = [...found.reads.paths, ...found.reads.folders, found.origin?.path ?? found.root.file];
  // A plain manifest in a directory source declares it fully, so its parent's other files cannot have broken it.
  const makers = found.parent?.reads.types.some(({ type }) => type !== "directory") ? found.parent.reads.paths : [];
  const isPlain = !found.set && /\.(ya?ml|json)$/.test(found.origin?.path ?? "");
  return [...own, ...(isPlain ? makers : (found.parent?.reads.paths ?? []))].map((path) => path || ".");
}

/** Argo CD cannot have rendered it either, whatever values or plugins it has. */
function lacksFolder(render: Render | undefined): boolean {
  return render?.status === "failed" && render.cause === "path";
}

async function findLastRendered(
  candidate: Candidate,
  { subject }: Repos,
  applicationsAt: (commit: string) => ReturnType<RenderAt>,
): Promise<ApplicationVersion["lastRendered"]> {
  const id = applicationId(candidate.input);
  const paths = candidate.found.base ? unique(pathsOf(candidate.found.base)) : [];
  let commit = subject.trees.base.revision;
  let neverHadFolder = lacksFolder(candidate.input.base?.renders.base);
  for (let step = 0; step < MOST_STEPS; step++) {
    const change = await lastChange(subject.checkout.path, commit, paths);
    if (!change) return neverHadFolder && !subject.checkout.shallow ? { commit, documents: [] } : undefined;
    commit = change.parent;
    const applications = await applicationsAt(commit);
    if (!applications) return undefined;
    const earlier = applications.find((input) => applicationId(input) === id)?.head?.renders.head;
    // It did not exist before it broke. If it has not been edited since, or never had its folder, nothing is deployed.
    if (!earlier) return step === 0 || neverHadFolder ? { commit, documents: [] } : undefined;
    if (earlier.status === "rendered" && !earlier.partial) return { commit, documents: earlier.documents };
    if (earlier.status !== "failed") return undefined;
    neverHadFolder &&= lacksFolder(earlier);
  }
  return undefined;
}

function isMended({ input: { selection, base, head } }: Candidate): boolean {
  return selection === "affected" && base?.renders.base?.status === "failed" && head?.renders.head?.status !== "failed";
}

/** Finds what is deployed of each Application that the change mends: Argo CD keeps the last version that rendered. */
export async function withLastRendered(
  candidates: Candidate[],
  repos: Repos,
  renderAt: RenderAt,
): Promise<Candidate[]> {
  const ids = new Set(candidates.filter(isMended).map(({ input }) => applicationId(input)));
  // Several Applications often share the commit that broke them.
  const commits = new Memo<ReturnType<RenderAt>>();
  const applicationsAt = (commit: string): ReturnType<RenderAt> => commits.get(commit, () => renderAt(commit, ids));
  const result: Candidate[] = [];
  for (const candidate of candidates) {
    const { base } = candidate.input;
    const lastRendered = isMended(candidate) ? await findLastRendered(candidate, repos, applicationsAt) : undefined;
    result.push(base && lastRendered ? withInput(candidate, { base: { ...base, lastRendered } }) : candidate);
  }
  return result;
}
