import type { Forecast } from "../../follow/forecast.ts";
import { followedIn } from "../../follow/observe.ts";
import { revertCaveats, wayBack } from "../../follow/words.ts";
import { code, list } from "../../model/prose.ts";
import { fence, paragraph, phrase, text, write } from "../../report/markdown/write.ts";
import { clip, plain } from "../../report/outline/text.ts";
import type { EventOf } from "../core/events.ts";
import { reviewKey } from "../core/events.ts";
import { unlessRefused } from "../core/http.ts";
import { branchTips } from "../planner/checkout.ts";
import { filesOf, whyNoFiles, whyUnproven } from "../revert/environment.ts";
import { commitRevert, pushNewBranch } from "../revert/git.ts";
import type { MergedRange } from "../revert/merged-range.ts";
import { upsertComment } from "../review/comment.ts";
import type { JobContext } from "./context.ts";
import { forgeOf } from "./context.ts";
import type { MergedPull } from "./merged.ts";
import { fetchMerged, openMerged } from "./merged.ts";
import { forecastBetween } from "./plan-request.ts";
import { reportRefusal } from "./rights.ts";

type RevertEvent = EventOf<"revert">;

/** The answer to a command: a pull request, or why there is none. */
type RevertAnswer = { opened: number; isNew: boolean } | { refusal: string; byHand?: Forecast };

function branchOf({ number, environment }: RevertEvent): string {
  const suffix = environment === undefined ? "" : `-${environment.replace(/[^\w-]+/g, "-")}`;
  return `syncplan/revert-${number}${suffix}`;
}

function describeRevert(reference: string, { by, environment }: RevertEvent, merged: Forecast | undefined): string {
  const opening = paragraph(text(`Reverts ${reference}`), ...phrase(`, as asked by ${code(by)}.`));
  if (environment === undefined || !merged) return write(opening);
  const { own, shared } = filesOf(merged, environment);
  const sentences = [
    `It reverts only ${list(own.map(code), 10)}. Its plan shows no change outside ${code(environment)}.`,
    ...(shared.length > 0 ? [`Other environments share ${list(shared.map(code), 10)}, so that part stays.`] : []),
  ];
  return write(opening, paragraph(...phrase(sentences.join(" "))));
}

/** Just enough of a forecast to write the revert's commands, for a merge that cannot be planned. */
function bareForecast(targetBranch: string, { before, after }: MergedRange): Forecast {
  return {
    targetBranch,
    commits: { base: before, head: after },
    aliases: [],
    incomplete: true,
    applications: [],
    paths: [],
  };
}

async function openRevert(context: JobContext, merged: MergedPull, event: RevertEvent): Promise<RevertAnswer> {
  const { repository, client, pull } = merged;
  const { environment, number } = event;
  const branch = branchOf(event);
  const key = `${reviewKey(event)}/${branch}`;
  const earlier = await context.tables.reverts.get(key);
  const previous = earlier?.number === undefined ? undefined : await unlessRefused(client.pull(earlier.number));
  // One that was closed without a merge has reverted nothing.
  const stands = previous?.open || previous?.merge;
  const existing = stands ? previous.number : await unlessRefused(client.writer.findPull(branch, pull.target));
  if (existing !== undefined) return { opened: existing, isNew: false };

  const { repo, tip, range } = await fetchMerged(context, merged);
  const planMerge = async (): Promise<Forecast> =>
    (await forecastBetween(context, merged, { base: range.before, head: range.after })) ??
    bareForecast(pull.target, range);
  const forecast = environment === undefined ? undefined : await planMerge();
  const byHand = async (refusal: string): Promise<RevertAnswer> => ({
    refusal,
    byHand: forecast ?? (await planMerge()),
  });
  if (!context.settings.SYNCPLAN_REVERTS)
    return byHand("The operator has not let syncplan write (`SYNCPLAN_REVERTS`).");

  const scope = forecast && environment !== undefined ? { environment, forecast } : undefined;
  const unreached = scope && whyNoFiles(scope.forecast, scope.environment);
  if (unreached) return { refusal: unreached };
  const title = `Revert pull request ${number}${scope ? ` in ${clip(plain(scope.environment), 60)}` : ""}`;
  const message = `${title}\n\nIt takes back ${range.before}..${range.after}.\n`;
  const paths = scope && filesOf(scope.forecast, scope.environment).own;
  const made = await commitRevert(repo, { range, tip, message, paths });
  if ("isReverted" in made) return { refusal: `${code(pull.target)} no longer has that change.` };
  if ("conflicts" in made) {
    return byHand(
      `The revert conflicts with later changes to ${list(made.conflicts.map(code), 10)}. The commands stop there, for you to resolve that.`,
    );
  }
  if (scope) {
    const planned = await forecastBetween(context, merged, { base: tip, head: made.commit });
    const unproven = planned ? whyUnproven(planned, scope.environment) : "The revert could not be planned.";
    if (unproven) return { refusal: unproven };
  }

  const remote = await client.remote();
  const taken = (await branchTips(remote, repo)).get(branch);
  // An existing branch is ours only if an earlier run pushed it, and was cut short before it opened the pull request.
  if (taken !== undefined && taken !== earlier?.commit) return byHand(`The branch ${code(branch)} exists already.`);
  if (taken === undefined) {
    await context.tables.reverts.set(key, { commit: made.commit });
    const refusal = await pushNewBranch(repo, remote, made.commit, branch);
    if (refusal) reportRefusal(context, repository, "revert", refusal);
    if (refusal) return byHand(`syncplan may not push a branch here: ${code(refusal)}.`);
  }
  const body = describeRevert(forgeOf(context, repository).pullPrefix + number, event, forecast);
  const opened = await unlessRefused(client.writer.openPull({ branch, target: pull.target, title, body }));
  if (opened === undefined)
    return { refusal: `syncplan may not open one here. The revert is on the branch ${code(branch)}.` };
  await context.tables.reverts.set(key, { commit: taken ?? made.commit, number: opened });
  context.log.info({ job: reviewKey(event), user: event.by, environment, revert: opened }, "opened a revert");
  await context.submit({ type: "review", repository, number: opened });
  return { opened, isNew: true };
}

function replyOf(answer: RevertAnswer, pullPrefix: string): string {
  if ("opened" in answer) {
    const reference = pullPrefix + answer.opened;
    const words = answer.isNew
      ? `Opened the revert as ${reference}. It is reviewed like any other, and is yours to merge.`
      : `This revert has been opened already, as ${reference}.`;
    return write(paragraph(text(words)));
  }
  const { refusal, byHand } = answer;
  const reason = paragraph(...phrase(`No pull request was opened. ${refusal}`));
  if (!byHand) return write(reason);
  const commands = fence(wayBack(byHand, followedIn(byHand)).join("\n"), "sh");
  return write(reason, paragraph(...phrase(revertCaveats(byHand).join(" "))), commands);
}

/** `/syncplan revert`, from someone with write access. It never merges, and pushes only to a new branch. */
export async function revertJob(context: JobContext, event: RevertEvent): Promise<void> {
  const { repository, number, comment } = event;
  const forge = forgeOf(context, repository);
  const merged = await openMerged(context, repository, number);
  const answer = merged ? await openRevert(context, merged, event) : { refusal: "This one has not been merged." };
  const { comments } = merged?.client ?? (await forge.open(repository));
  const body = replyOf(answer, forge.pullPrefix);
  await upsertComment(comments, { number, subject: `reply-${comment}`, body, create: true });
}
