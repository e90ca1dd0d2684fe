import type { Inputs } from "../model/inputs/inputs.ts";
import type { AdmissionAnswer } from "../model/kube/admission.ts";
import type { ApplicationOutcome, Evaluators, OpenQuestion, Prediction } from "../predict/index.ts";
import { batchesOf, predict, predictBatch } from "../predict/index.ts";
import type { AdmissionJudge } from "./admission.ts";
import type { PredictionStore } from "./prediction-store.ts";

/** Each round can uncover one more refusal in a sync. Questions that are still open after this many become gaps. */
const MOST_ROUNDS = 12;

function changesNothing(answer: AdmissionAnswer | undefined, { question, modelRefuses }: OpenQuestion): boolean {
  if (!answer || [answer.refusals, answer.warnings, answer.unevaluated, answer.gaps].some((all) => all?.length))
    return false;
  return answer.isInconclusive ? !question.isServed : !modelRefuses;
}

/** Predicts, has the prediction's questions answered, and predicts again until the answers change nothing. */
async function untilAnswered<T extends { questions: OpenQuestion[] }>(
  judge: AdmissionJudge,
  predictNow: () => T,
): Promise<T> {
  for (let round = 1; ; round++) {
    const prediction = predictNow();
    const questions = prediction.questions.map(({ question }) => question);
    if (round < MOST_ROUNDS) await judge.answerAll(questions);
    else judge.giveUp(questions);
    if (prediction.questions.every((open) => changesNothing(judge.answers.get(open.question.id), open)))
      return prediction;
  }
}

/**
 * The outcomes of every circle: from the store, or else predicted a batch at a time, so that only one batch's manifests
 * are in memory. Undefined if the circles turn out to meet.
 */
async function outcomesOfCircles(
  inputs: Inputs,
  evaluators: Evaluators,
  judge: AdmissionJudge,
  store: PredictionStore,
): Promise<ApplicationOutcome[] | undefined> {
  const all = store.circles;
  const known = new Map<string, ApplicationOutcome[] | undefined>();
  for (const circle of all) known.set(circle.key, await store.recall(circle, judge));
  for (const batch of batchesOf(all.filter(({ key }) => !known.get(key)))) {
    const { outcomes } = await untilAnswered(judge, () =>
      predictBatch(inputs, { ...evaluators, admission: judge }, { batch, all }),
    );
    if (!outcomes) return undefined;
    for (const [key, ofCircle] of outcomes) known.set(key, ofCircle);
    store.keep(outcomes, judge);
  }
  return [...known.values()].flatMap((outcomes) => outcomes ?? []);
}

export async function predictWithAnswers(
  inputs: Inputs,
  evaluators: Evaluators,
  judge: AdmissionJudge,
  store?: PredictionStore,
): Promise<Prediction> {
  const usable = evaluators.failedCommits?.size ? store?.keepingNothing() : store;
  const reuse = usable && (await outcomesOfCircles(inputs, evaluators, judge, usable));
  return untilAnswered(judge, () => predict(inputs, { ...evaluators, admission: judge, reuse }));
}
