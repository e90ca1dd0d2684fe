import type { ApiServerSupply } from "../../io/api-server/supply.ts";
import { UnusableInput } from "../../io/errors.ts";
import { KUSTOMIZATION_FILES } from "../../load/render/kustomize/references.ts";
import { sourcesOf } from "../../model/argocd/application.ts";
import { applicationId } from "../../model/ids.ts";
import type { Finding, Plan } from "../../model/plan.ts";
import type { Cure } from "../../predict/index.ts";
import { joinPath } from "../../util/paths.ts";
import { type ChangeFiles, changedFilesOf } from "../change-files.ts";
import type { Planned } from "../index.ts";
import { planWithCures } from "../index.ts";
import type { PlanningRequest } from "../prediction-store.ts";
import { describeEdits, showsSecret } from "./edits.ts";
import type { Raised } from "./proof.ts";
import { bystandersOf, isHarmless, newIn, raisedIn } from "./proof.ts";
import type { Texts, Workbench } from "./steps.ts";
import { waysToMake } from "./steps.ts";
/** A fix that was planned. */
export interface ProvedFix {
  summary: string;
  texts: Texts;
  /** The ids of the findings that it cures. */
  cures: string[];
  /** The plan with it. */
  planned: Planned;
}

/** An error often hides the next, which then shows only once the first is cured. */
const MOST_DEPTH = 3;
const MOST_TRIALS = 24;

const mendsSlip = ({ steps }: Cure): boolean =>
  steps.every(({ type }) => type === "rename" || type === "replace" || type === "list");

/** Turns the cures of findings into edits, and keeps those that a new plan proves. It stops when its time is up. */
class Prover {
  readonly #request: PlanningRequest;
  readonly #servers: ApiServerSupply;
  readonly #files: ChangeFiles;
  readonly #deadline: number;
  #trials = 0;

  constructor(request: PlanningRequest, servers: ApiServerSupply, { files, failedCommits }: Planned) {
    const { onConfig: _config, onReads: _reads, onLiveFacts: _facts, ...rest } = request;
    this.#request = { ...rest, failedCommits };
    this.#servers = servers;
    this.#files = files;
    this.#deadline = Date.now() + request.runtime.limits.fixSeconds * 1000;
  }

  /** A fix for one finding of `from`, which is the plan with the edits `start`. */
  async prove(raised: Raised, from: Planned, start: Texts = new Map()): Promise<ProvedFix | undefined> {
    const chain = async (
      target: Raised,
      current: Planned,
      texts: Texts,
      made: Cure[],
    ): Promise<ProvedFix | undefined> => {
      // An edit that reaches other Applications too is offered only if there is no narrower one.
      let wider: ProvedFix | undefined;
      for (const cure of current.cures.get(target.finding.id) ?? []) {
        for (const way of await waysToMake(cure, texts, await this.#benchFor(target, current))) {
          const planned = await this.#plan(way);
          if (!planned || raisedIn(planned.plan).some(({ finding }) => finding.id === target.finding.id)) continue;
          const all = [...made, cure];
          const left = new Set(raisedIn(planned.plan).map(({ finding }) => finding.id));
          const cured = raisedIn(from.plan).filter(({ finding }) => !left.has(finding.id));
          const areSlips = all.every(mendsSlip);
          // A typo is wrong for every Application that reads its line.
          const bystanders = areSlips ? "none" : bystandersOf(from.plan, planned.plan, cured);
          if (bystanders === "unrelated" || !isHarmless(from.plan, planned.plan, cured, areSlips)) continue;
          const [next] = newIn(planned.plan, from.plan);
          const summary = all.map((one) => one.summary).join(" ");
          let fix: ProvedFix | undefined = {
            summary,
            texts: way,
            cures: cured.map(({ finding }) => finding.id),
            planned,
          };
          if (next) fix = all.length < MOST_DEPTH ? await chain(next, planned, way, all) : undefined;
          if (!fix?.cures.includes(raised.finding.id)) continue;
          if (bystanders === "none") return fix;
          wider ??= fix;
        }
      }
      return wider;
    };
    return chain(raised, from, start, []);
  }

  async #plan(edited: Texts): Promise<Planned | undefined> {
    const left = this.#deadline - Date.now();
    if (left <= 0 || ++this.#trials > MOST_TRIALS) return undefined;
    const timer = new AbortController();
    const timeout = setTimeout(() => timer.abort(), left);
    const signal = AbortSignal.any([timer.signal, ...(this.#request.signal ? [this.#request.signal] : [])]);
    this.#request.onProgress?.({ message: "Trying a fix" });
    try {
      return await planWithCures({ ...this.#request, edited, signal, onProgress: undefined }, this.#servers);
    } catch (error) {
      this.#request.signal?.throwIfAborted();
      if (timer.signal.aborted || error instanceof UnusableInput) return undefined;
      throw error;
    } finally {
      clearTimeout(timeout);
    }
  }

  async #benchFor({ application }: Raised, { plan, inputs }: Planned): Promise<Workbench> {
    const input = application && inputs.applications.find((one) => applicationId(one) === applicationId(application));
    const folders = input?.head ? sourcesOf(input.head.object).flatMap(({ path }) => path ?? []) : [];
    const kustomizations: string[] = [];
    for (const path of folders.flatMap((folder) => KUSTOMIZATION_FILES.map((name) => joinPath(folder, name))))
      if ((await this.#files.text(path)) !== undefined) kustomizations.push(path);
    return { files: this.#files, changed: changedFilesOf(plan, application).slice(0, 50), kustomizations };
  }
}

/** The errors first. */
function curable({ plan, cures }: Planned): Raised[] {
  return raisedIn(plan)
    .filter(({ finding }) => cures.has(finding.id))
    .sort((a, b) => Number(b.finding.severity === "error") - Number(a.finding.severity === "error"));
}

/** The plan, with edits on each finding for which some could be proved. */
export async function withFixes(request: PlanningRequest, planned: Planned, servers: ApiServerSupply): Promise<Plan> {
  const { plan, files, inputs } = planned;
  const prover = new Prover(request, servers, planned);
  const fixes = new Map<string, Pick<Finding, "edits" | "editSummary" | "patch">>();
  for (const raised of curable(planned)) {
    const fix = fixes.has(raised.finding.id) ? undefined : await prover.prove(raised, planned);
    const described = fix && (await describeEdits(fix.texts, files));
    if (!fix || !described || showsSecret(described.patch, inputs)) continue;
    for (const id of fix.cures.filter((one) => !fixes.has(one)))
      fixes.set(id, { ...described, editSummary: fix.summary });
  }
  const fixed = (findings: Finding[]): Finding[] =>
    findings.map((finding) => ({ ...finding, ...fixes.get(finding.id) }));
  const applications = plan.applications.map((application) => ({
    ...application,
    findings: fixed(application.findings),
  }));
  return { ...plan, applications, findings: fixed(plan.findings) };
}

/** Each fix is proved on top of those before it, so that they hold together. */
export async function fixAll(request: PlanningRequest, first: Planned, servers: ApiServerSupply): Promise<ProvedFix[]> {
  const prover = new Prover(request, servers, first);
  const fixes: ProvedFix[] = [];
  const tried = new Set<string>();
  for (;;) {
    const { planned = first, texts } = fixes.at(-1) ?? {};
    const raised = curable(planned).find(({ finding }) => !tried.has(finding.id));
    if (!raised) return fixes;
    tried.add(raised.finding.id);
    const fix = await prover.prove(raised, planned, texts);
    if (fix) fixes.push(fix);
  }
}
