import type { Inputs } from "../model/inputs/inputs.ts";
import type { AdmissionAnswer } from "../model/kube/admission.ts";
import { type Evaluators, type Prediction, predict } from "../predict/index.ts";
import type { AdmissionJudge } from "./admission.ts";
import type { PredictionStore } from "./prediction-store.ts";

/** Each round can take a walk one refusal further. Past this many, the model answers what is left. */
const MOST_ROUNDS = 12;

function changesNothing(answer: AdmissionAnswer | undefined, modelRefuses: boolean): boolean {
  if (!answer || answer.refusals.length || answer.warnings.length || answer.unevaluated?.length) return false;
  return !modelRefuses || answer.isInconclusive === true;
}

/** Predicts, has the prediction's questions answered, and predicts again until the answers change nothing. */
export async function predictWithAnswers(
  inputs: Inputs,
  evaluators: Evaluators,
  judge: AdmissionJudge,
  store?: PredictionStore,
): Promise<Prediction> {
  for (let round = 1; ; round++) {
    const failures = { ...judge.failures };
    const admission = { answers: judge.answers, failures };
    const prediction = predict(inputs, { ...evaluators, admission, reuse: store?.recall(failures) });
    if (round === MOST_ROUNDS) return prediction;
    await judge.answerAll(prediction.questions.map(({ question }) => question));
    const isSettled = prediction.questions.every(({ question, modelRefuses }) =>
      changesNothing(judge.answers.get(question.id), modelRefuses),
    );
    if (!isSettled || Object.keys(failures).length !== Object.keys(judge.failures).length) continue;
    if (!judge.hasPartialAnswers) store?.keep(prediction.fresh, failures);
    return prediction;
  }
}
