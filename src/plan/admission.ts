import type { ApiServerSupply } from "../io/api-server/supply.ts";
import { Cache } from "../io/disk/cache.ts";
import { attempt, causeOf, NotChecked } from "../io/errors.ts";
import type { KyvernoVerdict } from "../io/policy/kyverno.ts";
import { askKyverno } from "../io/policy/kyverno.ts";
import { withTool } from "../io/tools/toolbox.ts";
import { KYVERNO } from "../io/tools/validators.ts";
import type { LoadRequest } from "../load/index.ts";
import { objectAt } from "../model/json.ts";
import type { AdmissionAnswer, AdmissionQuestion, Objection } from "../model/kube/admission.ts";
import { minorOf } from "../model/kube/api.ts";
import type { Admission } from "../predict/index.ts";
import { getOrCreate, groupBy } from "../util/group.ts";

const MODEL_ONLY: AdmissionAnswer = { refusals: [], warnings: [], isInconclusive: true };

/** A policy's message can repeat anything in the object. */
function withoutSecretValues(answer: AdmissionAnswer, { object, stored }: AdmissionQuestion): AdmissionAnswer {
  if (object.kind !== "Secret") return answer;
  const given = [object, stored].flatMap((secret) =>
    ["data", "stringData"].flatMap((field) => Object.values(objectAt(secret, field)).map(String)),
  );
  const forms = given.flatMap((value) => [
    value,
    Buffer.from(value).toString("base64"),
    Buffer.from(value, "base64").toString(),
  ]);
  const values = forms
    .flatMap((value) => value.split("\n"))
    .filter((value) => value.length > 2)
    .sort((a, b) => b.length - a.length);
  const hide = (objection: Objection): Objection => ({
    ...objection,
    message: values.reduce(
      (text, value) => text.replaceAll(value, "(hidden)"),
      objection.message.replace(/^(Invalid value): ".*?":/, "$1:"),
    ),
  });
  return { ...answer, refusals: answer.refusals.map(hide), warnings: answer.warnings.map(hide) };
}

/** Questions with the same policies and CRDs come together, as the server takes a moment to switch. */
function inServerOrder(questions: AdmissionQuestion[]): AdmissionQuestion[] {
  const slowToSwitch =
    (kind: RegExp) =>
    (question: AdmissionQuestion): string =>
      question.surroundings
        .filter(({ object }) => kind.test(String(object.kind)))
        .map(({ hash }) => hash)
        .join();
  return groupBy(questions, slowToSwitch(/^ValidatingAdmission/)).flatMap((group) =>
    groupBy(group, slowToSwitch(/^CustomResourceDefinition$/)).flat(),
  );
}

/** Has one plan's questions answered: from the cache, else by Kyverno's CLI and then an API server. */
export class AdmissionJudge {
  readonly answers = new Map<string, AdmissionAnswer>();
  /** Why the API server, or Kyverno's CLI, gave no answers. */
  readonly failures: Admission["failures"] = {};
  /** Some answer may be better next time, so nothing that rests on it is worth keeping. */
  hasPartialAnswers = false;
  readonly #request: LoadRequest;
  readonly #supply: ApiServerSupply;
  readonly #cache: Cache;
  readonly #servers = new Map<string, ReturnType<ApiServerSupply["take"]>>();

  /** `scope` keeps one repository's cached answers from another's. */
  constructor(request: LoadRequest, supply: ApiServerSupply, scope: string) {
    this.#request = request;
    this.#supply = supply;
    if (request.runtime.apiServer === "off") this.failures.apiServer = { kind: "api-server-off" };
    this.#cache = new Cache(request.runtime.cacheDir, `admission-v1 ${scope}`);
  }

  /** Launches the server that one of these questions will need. A failure shows when the question is asked. */
  async launchFor(questions: AdmissionQuestion[]): Promise<void> {
    const question = questions.find(({ id, isServed }) => isServed && !this.#cache.get(id));
    if (question && !this.failures.apiServer) await this.#serverFor(question).catch(() => {});
  }

  async answerAll(questions: AdmissionQuestion[]): Promise<void> {
    for (const { id } of questions) {
      const cached = this.#cache.get(id);
      if (cached) this.answers.set(id, JSON.parse(cached.toString()));
    }
    const open = questions.filter(({ id }) => !this.answers.has(id));
    if (!open.length) return;
    this.#request.onProgress?.({ message: "Validating" });
    const verdicts = await this.#askKyverno(open.filter(({ kyvernoPolicies }) => kyvernoPolicies.length));
    for (const question of inServerOrder(open)) {
      const kyverno = verdicts.get(question.id);
      // Kyverno's mutations come before the API server's own checks.
      const server = await this.#askServer({ ...question, object: kyverno?.mutated ?? question.object });
      const { refusals, warnings, isInconclusive } = server ?? MODEL_ONLY;
      const answer = withoutSecretValues(
        {
          refusals: refusals.length ? refusals : (kyverno?.refusals ?? []),
          warnings: [...warnings, ...(kyverno?.warnings ?? [])],
          isInconclusive,
          unevaluated: kyverno?.unevaluated,
        },
        question,
      );
      this.answers.set(question.id, answer);
      const isWhole =
        (kyverno || !question.kyvernoPolicies.length) && (!question.isServed || (server && !isInconclusive));
      if (isWhole) this.#cache.put(question.id, JSON.stringify(answer));
      else this.hasPartialAnswers = true;
    }
  }

  async close(): Promise<void> {
    for (const taken of this.#servers.values()) await (await taken.catch(() => undefined))?.stop();
  }

  #serverFor({ kubernetesVersion }: AdmissionQuestion): ReturnType<ApiServerSupply["take"]> {
    const version = `1.${minorOf(kubernetesVersion)}`;
    return getOrCreate(this.#servers, version, () => this.#supply.take(version, this.#request));
  }

  async #askServer(question: AdmissionQuestion): Promise<AdmissionAnswer | undefined> {
    const { signal } = this.#request;
    signal?.throwIfAborted();
    if (!question.isServed || this.failures.apiServer) return undefined;
    try {
      return await (await this.#serverFor(question)).answer(question);
    } catch (error) {
      signal?.throwIfAborted();
      this.failures.apiServer =
        error instanceof NotChecked
          ? error.cause
          : { kind: "tool-failed", tool: "kube-apiserver", output: "It did not answer." };
      return undefined;
    }
  }

  async #askKyverno(questions: AdmissionQuestion[]): Promise<Map<string, KyvernoVerdict>> {
    if (!questions.length || this.failures.kyverno) return new Map();
    const verdicts = await attempt(
      withTool(KYVERNO, this.#request, (tool, sandbox) => askKyverno(questions, tool, sandbox)),
    );
    if (!(verdicts instanceof Error)) return verdicts;
    this.failures.kyverno = causeOf(verdicts);
    return new Map();
  }
}
