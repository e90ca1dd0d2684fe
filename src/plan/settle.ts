import type { Inputs } from "../model/inputs/inputs.ts";
import type { AdmissionAnswer } from "../model/kube/admission.ts";
import type { Admission, Evaluators, KeyedCircle, OpenQuestion, Outcomes, Prediction } from "../predict/index.ts";
import { batchesOf, predict, predictBatch } from "../predict/index.ts";
import type { AdmissionJudge } from "./admission.ts";
import type { PredictionStore } from "./prediction-store.ts";

/** Each round can take a walk one refusal further. Past this many, the model answers what is left. */
const MOST_ROUNDS = 12;
/** A server can start while this many Applications are predicted. A sample of them shows whether one is needed. */
const MANY_APPLICATIONS = 50;
const SAMPLE_CIRCLES = 5;
const SMALL_CIRCLE = 3;

/** A few small circles, which cost little to predict twice. None for a small change. */
function sampleOf(circles: KeyedCircle[]): KeyedCircle[] {
  if (circles.flatMap(({ ids }) => ids).length < MANY_APPLICATIONS) return [];
  return circles.filter(({ ids }) => ids.length <= SMALL_CIRCLE).slice(0, SAMPLE_CIRCLES);
}

function changesNothing(answer: AdmissionAnswer | undefined, { question, modelRefuses }: OpenQuestion): boolean {
  if (!answer || answer.refusals.length || answer.warnings.length || answer.unevaluated?.length) return false;
  // The review names a write on which the server gives no verdict.
  return answer.isInconclusive ? !question.isServed : !modelRefuses;
}

const failsAnew = (judge: AdmissionJudge, failures: Admission["failures"]): boolean =>
  Object.keys(judge.failures).length > Object.keys(failures).length;

/** Predicts, has the prediction's questions answered, and predicts again until the answers change nothing. */
async function settle<T extends { questions: OpenQuestion[] }>(
  judge: AdmissionJudge,
  predictWith: (admission: Admission) => T,
): Promise<{ prediction: T; isSettled: boolean }> {
  for (let round = 1; ; round++) {
    const failures = { ...judge.failures };
    const prediction = predictWith({ answers: judge.answers, failures });
    if (round === MOST_ROUNDS) return { prediction, isSettled: false };
    await judge.answerAll(prediction.questions.map(({ question }) => question));
    const isSettled = prediction.questions.every((open) => changesNothing(judge.answers.get(open.question.id), open));
    if (isSettled && !failsAnew(judge, failures)) return { prediction, isSettled };
  }
}

/**
 * The outcomes of every circle: from the store, or else settled a batch at a time, so that only one batch's manifests
 * are in memory. Undefined if the circles turn out to meet.
 */
async function outcomesOfCircles(
  inputs: Inputs,
  evaluators: Evaluators,
  judge: AdmissionJudge,
  store: PredictionStore,
): Promise<Outcomes[] | undefined> {
  const all = store.circles;
  const failures = { ...judge.failures };
  const known = new Map(all.map((circle) => [circle.key, store.recall(circle, failures)]));
  const open = all.filter(({ key }) => !known.get(key));
  const predictWith = (batch: KeyedCircle[], admission: Admission): ReturnType<typeof predictBatch> =>
    predictBatch(inputs, { ...evaluators, admission }, { batch, all });
  const sample = sampleOf(open);
  if (sample.length) {
    const { questions } = predictWith(sample, { answers: judge.answers, failures });
    await judge.launchFor(questions.map(({ question }) => question));
  }
  for (const batch of batchesOf(open)) {
    const { prediction, isSettled } = await settle(judge, (admission) => predictWith(batch, admission));
    if (!prediction.outcomes) return undefined;
    for (const [key, outcomes] of prediction.outcomes) known.set(key, outcomes);
    if (isSettled && !judge.hasPartialAnswers) store.keep(prediction.outcomes, failures);
  }
  return [...known.values()].flatMap((outcomes) => outcomes ?? []);
}

export async function predictWithAnswers(
  inputs: Inputs,
  evaluators: Evaluators,
  judge: AdmissionJudge,
  store?: PredictionStore,
): Promise<Prediction> {
  const mayReuse = store && !evaluators.failedCommits?.size;
  const reuse = mayReuse ? await outcomesOfCircles(inputs, evaluators, judge, store) : undefined;
  return (await settle(judge, (admission) => predict(inputs, { ...evaluators, admission, reuse }))).prediction;
}
