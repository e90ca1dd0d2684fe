import type { ApiServerSupply } from "../io/api-server/supply.ts";
import { BUILD_ID } from "../io/assets.ts";
import { Cache } from "../io/disk/cache.ts";
import { attempt, causeOf } from "../io/errors.ts";
import type { KyvernoVerdict } from "../io/policy/kyverno.ts";
import { askKyverno } from "../io/policy/kyverno.ts";
import { withTool } from "../io/tools/toolbox.ts";
import { KYVERNO } from "../io/tools/validators.ts";
import type { LoadRequest } from "../load/index.ts";
import type { Json } from "../model/json.ts";
import type { AdmissionAnswer, AdmissionQuestion, Objection } from "../model/kube/admission.ts";
import type { UncheckedCause } from "../model/unchecked.ts";
import type { Admission } from "../predict/index.ts";
import { hiderFor } from "../predict/index.ts";
import { groupBy } from "../util/group.ts";
import { once } from "../util/memo.ts";
import { ApiServers, notJudged } from "./api-servers.ts";

const NOT_ASKED: AdmissionAnswer = { refusals: [], warnings: [], isInconclusive: true };

/** A message can repeat anything in the object. It has been classified by now, so hiding words changes no finding. */
function withoutSecretValues(
  answer: AdmissionAnswer,
  { object, stored = null }: Pick<AdmissionQuestion, "object"> & { stored?: Json },
): AdmissionAnswer {
  const hide = once(() => hiderFor([object, stored]));
  // The server quotes a Secret's invalid value, which may be too short for the masker to hide. So drop the quotation.
  const unquoted = (text: string): string =>
    object.kind === "Secret" ? text.replace(/^(Invalid value): ".*?":/, "$1:") : text;
  const hidden = (objection: Objection): Objection => ({ ...objection, message: hide()(unquoted(objection.message)) });
  const inCause = (cause: UncheckedCause): UncheckedCause => {
    if (cause.kind === "not-judged") return { ...cause, cause: inCause(cause.cause) };
    return cause.kind === "policy-failed" || cause.kind === "tool-failed"
      ? { ...cause, output: hide()(cause.output) }
      : cause;
  };
  return {
    ...answer,
    refusals: answer.refusals.map(hidden),
    warnings: answer.warnings.map(hidden),
    gaps: answer.gaps?.map(inCause),
  };
}

function combined(server: AdmissionAnswer, kyverno: AdmissionAnswer | undefined): AdmissionAnswer {
  const gaps = kyverno?.gaps?.map((cause): UncheckedCause => ({ kind: "not-judged", by: "kyverno", cause })) ?? [];
  return {
    refusals: server.refusals.length ? server.refusals : (kyverno?.refusals ?? []),
    warnings: [...server.warnings, ...(kyverno?.warnings ?? [])],
    isInconclusive: server.isInconclusive,
    unevaluated: [...(server.unevaluated ?? []), ...(kyverno?.unevaluated ?? [])],
    gaps: [...(server.gaps ?? []), ...gaps],
  };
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
export class AdmissionJudge implements Admission {
  readonly answers = new Map<string, AdmissionAnswer>();
  readonly isOff: boolean;
  readonly asksEverything: boolean;
  readonly servers: ApiServers;
  readonly #request: LoadRequest;
  readonly #cache: Cache;

  /** `scope` keeps one repository's cached answers from another's. */
  constructor(request: LoadRequest, supply: ApiServerSupply, scope: string, assumedVersion?: string) {
    this.#request = request;
    this.isOff = request.runtime.apiServer === "off";
    this.asksEverything = request.exhaustive ?? false;
    this.servers = new ApiServers(request, supply, assumedVersion);
    // An answer is kept as this build reads and masks it.
    this.#cache = new Cache(request.runtime.cacheDir, `admission-v2 ${BUILD_ID} ${scope}`);
  }

  get serverVersions(): ReadonlyMap<string, string> {
    return this.servers.statedVersions;
  }

  async answerAll(questions: AdmissionQuestion[]): Promise<void> {
    for (const question of questions) {
      const cached = this.#cache.get(await this.#keyOf(question));
      if (cached) this.answers.set(question.id, JSON.parse(cached.toString()));
    }
    const open = questions.filter(({ id }) => !this.answers.has(id));
    if (!open.length) return;
    this.#request.onProgress?.({ message: "Validating" });
    const verdicts = await this.#askKyverno(open.filter(({ kyvernoPolicies }) => kyvernoPolicies.length));
    for (const question of inServerOrder(open)) {
      this.#request.signal?.throwIfAborted();
      const kyverno = verdicts.get(question.id);
      // Kyverno's mutations come before the API server's own checks.
      const mutated = { ...question, object: kyverno?.mutated ?? question.object };
      const server = question.isServed ? await this.servers.answer(mutated) : NOT_ASKED;
      const answer = withoutSecretValues(combined(server, kyverno), question);
      this.answers.set(question.id, answer);
      if (!answer.gaps?.length) this.#cache.put(await this.#keyOf(question), JSON.stringify(answer));
    }
  }

  /** Records that these will get no answer. */
  giveUp(questions: AdmissionQuestion[]): void {
    for (const { id } of questions) this.answers.set(id, notJudged({ kind: "too-many-refusals" }));
  }

  /** The key has the version of the server that answers, since another version's answer may differ. */
  async #keyOf({ id, isServed, kubernetesVersion }: AdmissionQuestion): Promise<string> {
    return isServed ? `${id} ${await this.servers.versionFor(kubernetesVersion)}` : id;
  }

  async #askKyverno(questions: AdmissionQuestion[]): Promise<Map<string, KyvernoVerdict>> {
    if (!questions.length) return new Map();
    const verdicts = await attempt(
      withTool(KYVERNO, this.#request, (tool, sandbox) => askKyverno(questions, tool, sandbox, this.#cache)),
    );
    if (!(verdicts instanceof Error)) return verdicts;
    return new Map(questions.map(({ id }) => [id, { refusals: [], warnings: [], gaps: [causeOf(verdicts)] }]));
  }
}
