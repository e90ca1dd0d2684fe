import type { ApiServerSupply } from "../io/api-server/supply.ts";
import { serverVersionFor } from "../io/api-server/versions.ts";
import type { LoadError } from "../io/errors.ts";
import { attempt, causeOf, NotChecked } from "../io/errors.ts";
import type { LoadRequest } from "../load/open/request.ts";
import type { AdmissionAnswer, AdmissionQuestion } from "../model/kube/admission.ts";
import type { ApiResource } from "../model/kube/api.ts";
import type { UncheckedCause } from "../model/unchecked.ts";
import { keyOf } from "../util/hash.ts";
import { Memo } from "../util/memo.ts";

type Server = Awaited<ReturnType<ApiServerSupply["take"]>>;

const NO_ANSWER: UncheckedCause = { kind: "tool-failed", tool: "kube-apiserver", output: "It did not answer." };

/**
 * A key for questions with the same kind, CRDs and policies. If the server fails on one, it is likely to fail on all.
 */
function sortOf({ kubernetesVersion, object, surroundings }: AdmissionQuestion): string {
  const rules = surroundings.filter((held) =>
    /^(CustomResourceDefinition|ValidatingAdmission)/.test(String(held.object.kind)),
  );
  return keyOf(
    kubernetesVersion,
    object.kind,
    rules.map(({ hash }) => hash),
  );
}

/** One plan's API servers. Trouble with one version, or one sort of question, leaves the others alone. */
export class ApiServers {
  /** By Kubernetes version: the version of the server that answers for it. */
  readonly versions = new Map<string, string>();
  readonly #request: LoadRequest;
  readonly #supply: ApiServerSupply;
  readonly #resolved = new Memo<Promise<string | LoadError>>();
  readonly #running = new Map<string, Server>();
  /** By a server's version, or by a sort of question: what went wrong twice. */
  readonly #givenUp = new Map<string, UncheckedCause>();

  readonly #assumed: string | undefined;

  /** `assumed` is the Kubernetes version that the plan takes for want of a stated one. */
  constructor(request: LoadRequest, supply: ApiServerSupply, assumed?: string) {
    this.#assumed = assumed;
    this.#request = request;
    this.#supply = supply;
  }

  /** Those of `versions` that someone stated. Any server is right for a version that is only assumed. */
  get statedVersions(): ReadonlyMap<string, string> {
    return new Map([...this.versions].filter(([wanted]) => wanted !== this.#assumed));
  }

  /** The version that answers for this one, or why none does. */
  versionFor(kubernetesVersion: string): Promise<string | LoadError> {
    return this.#resolved.get(kubernetesVersion, async () => {
      const isAssumed = kubernetesVersion === this.#assumed;
      const version = await attempt(serverVersionFor(kubernetesVersion, this.#request, isAssumed));
      if (typeof version === "string") this.versions.set(kubernetesVersion, version);
      return version;
    });
  }

  async #server(version: string): Promise<Server> {
    const server = this.#running.get(version) ?? (await this.#supply.take(version, this.#request));
    this.#running.set(version, server);
    return server;
  }

  /** What a server of this very version serves in these API versions. Nothing where there is no such server. */
  async resourcesIn(kubernetesVersion: string, apiVersions: string[]): Promise<ApiResource[]> {
    if (this.#request.runtime.apiServer === "off" || (await this.versionFor(kubernetesVersion)) !== kubernetesVersion)
      return [];
    const server = await attempt(this.#server(kubernetesVersion));
    return server instanceof Error ? [] : (await Promise.all(apiVersions.map((one) => server.resourcesIn(one)))).flat();
  }

  /** A question that gets no verdict is put to a fresh server, and is then a gap. */
  async answer(question: AdmissionQuestion): Promise<AdmissionAnswer> {
    const version = await this.versionFor(question.kubernetesVersion);
    if (version instanceof Error) return notJudged(causeOf(version));
    const sort = sortOf(question);
    for (let tries = 1; ; tries++) {
      const known = this.#givenUp.get(version) ?? this.#givenUp.get(sort);
      if (known) return notJudged(known);
      try {
        return await (await this.#server(version)).answer(question);
      } catch (error) {
        this.#request.signal?.throwIfAborted();
        const server = this.#running.get(version);
        this.#running.delete(version);
        await server?.stop();
        if (tries === 2)
          this.#givenUp.set(server ? sort : version, error instanceof NotChecked ? error.cause : NO_ANSWER);
      }
    }
  }

  async close(): Promise<void> {
    for (const server of this.#running.values()) await server.stop();
  }
}

export function notJudged(cause: UncheckedCause): AdmissionAnswer {
  return { refusals: [], warnings: [], isInconclusive: true, gaps: [{ kind: "not-judged", by: "api-server", cause }] };
}
