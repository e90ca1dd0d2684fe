import { attempt, NotChecked, Refused, type Setback } from "../../io/errors.ts";
import type { Snapshot } from "../../io/git/snapshot.ts";
import { repositoryId, withoutPassword } from "../../io/git/url.ts";
import type { Tree } from "../../io/remote/repositories.ts";
import { type Application, sourcesOf } from "../../model/argocd/application.ts";
import type { Source } from "../../model/argocd/source.ts";
import type { Side } from "../../model/inputs.ts";
import type { Render, Rendered, ResolvedSource } from "../../model/render.ts";
import type { Session } from "../session.ts";
import type { Job, Target } from "./job.ts";
import { outcomeOf } from "./outcome.ts";
import { sourceTypeOf } from "./source-type.ts";
import { isGitSource, jobOf, openSource, refSources, renders } from "./sources.ts";

type Part = Pick<Rendered, "documents" | "unstable" | "placeholders"> &
  Pick<ResolvedSource, "charts"> & { missing: string[] };

/** Each source with its files, and a job for it if it renders. `files` stands in for the side's own snapshot. */
export async function jobsOf(
  application: Application,
  side: Side,
  session: Session,
  files?: Snapshot,
): Promise<{ source: Source; tree: Tree; job?: Job }[]> {
  const sources = sourcesOf(application);
  if (!sources.length)
    throw new Refused("spec.source.repoURL and either spec.source.path or spec.source.chart are required");
  const trees = new Map<Source, Tree>();
  for (const source of sources) {
    const tree = await openSource(source, side, session);
    trees.set(source, files && tree.follows === "merge" ? { ...tree, files } : tree);
  }
  const lenders = refSources(application);
  const refs = new Map(
    lenders.flatMap(([name, source]) =>
      [...trees].filter(([other]) => other === source).map(([, tree]) => [name, tree.files] as const),
    ),
  );
  const result = [];
  for (const [source, tree] of trees) {
    for (const [name, lender] of lenders) checkRef(name, lender, source, trees);
    result.push({
      source,
      tree,
      job: renders(source, application) ? await jobOf(application, source, tree, refs, side) : undefined,
    });
  }
  return result;
}

function checkRef(name: string, lender: Source, borrower: Source, trees: Map<Source, Tree>): void {
  const { valueFiles = [], fileParameters = [] } = borrower.helm ?? {};
  if (![...valueFiles, ...fileParameters.map(({ path }) => path)].some((path) => path.startsWith(`${name}/`))) return;
  if (lender.chart)
    throw new Refused(
      "source has a 'chart' field defined, but Helm charts are not yet not supported for 'ref' sources",
    );
  const isSameRepository = isGitSource(borrower) && repositoryId(lender.repoURL) === repositoryId(borrower.repoURL);
  if (isSameRepository && trees.get(lender)?.revision !== trees.get(borrower)?.revision) {
    throw new Refused(
      `cannot reference a different revision of the same repository (${name} references "${lender.targetRevision}")`,
    );
  }
}

async function renderJob(job: Job, target: Target, session: Session): Promise<Part> {
  const recipe = await (await sourceTypeOf(job, session)).renderer.prepare(job, target, session);
  const { missing = [], placeholders = false, charts = [] } = recipe;
  const outcome = await outcomeOf(recipe, session);
  if (!("status" in outcome)) return { ...outcome, missing, placeholders, charts };
  if (missing[0]) throw new NotChecked(`${missing[0]} It does not render without it.`);
  const excuse = recipe.excuse?.(outcome.message);
  if (excuse) throw new NotChecked(excuse);
  if (placeholders && !/parse error|Failed to unmarshal/.test(outcome.message)) {
    throw new NotChecked(
      `It does not render with placeholders for its secret values. Render it where they can be read. ${outcome.message}`,
    );
  }
  throw new Refused(outcome.message, outcome.location, outcome.cause);
}

export function renderOfSetback(setback: Setback): Render {
  if (setback instanceof NotChecked) return { status: "unchecked", reason: setback.message };
  return {
    status: "failed",
    cause: setback.cause,
    message: withoutPassword(setback.message),
    location: setback.location,
  };
}

async function renderSources(
  application: Application,
  side: Side,
  target: Target,
  session: Session,
  files?: Snapshot,
): Promise<Rendered> {
  const rendered: Rendered = { status: "rendered", documents: [], sources: [], unstable: [], placeholders: false };
  const missing: string[] = [];
  for (const { source, tree, job } of await jobsOf(application, side, session, files)) {
    const part = job && (await attempt(renderJob(job, target, session)));
    // A place in another repository or revision cannot be annotated.
    const isHere = tree.follows === "merge";
    if (part instanceof Refused && !isHere) throw new Refused(part.message, undefined, part.cause);
    if (part instanceof Error) throw part;
    const charts = source.chart ? [{ name: source.chart, version: tree.revision }] : (part?.charts ?? []);
    const { repoURL, targetRevision = "" } = source;
    rendered.sources.push({
      repoURL: withoutPassword(repoURL),
      targetRevision,
      revision: tree.revision,
      follows: tree.follows,
      charts,
    });
    if (!part) continue;
    rendered.documents = rendered.documents.concat(
      isHere ? part.documents : part.documents.map(({ origin: _, ...document }) => document),
    );
    rendered.unstable.push(...part.unstable);
    rendered.placeholders ||= part.placeholders;
    missing.push(...part.missing);
  }
  return missing.length ? { ...rendered, partial: [...new Set(missing)].slice(0, 3).join(" ") } : rendered;
}

/** What repo-server gives for this spec from one side's files. Never throws for a fault of the Application's. */
export async function renderApplication(
  application: Application,
  side: Side,
  target: Target,
  session: Session,
  files?: Snapshot,
): Promise<Render> {
  const result = await attempt(renderSources(application, side, target, session, files));
  return result instanceof Error ? renderOfSetback(result) : result;
}
