import type { Config } from "../../model/config/config.ts";
import type { ApplicationInput, Inputs, Instance, Side } from "../../model/inputs/inputs.ts";
import type { Manifest } from "../cluster/api/manifest.ts";
import type { RenderCatalog } from "../simulate/catalog.ts";

/**
 * All that a rule may know of other Applications: those of its own circle, and those that the change does not move.
 * The key of a stored prediction covers the same, so what a rule sees never depends on what is predicted beside it.
 */
export class CircleView {
  readonly config: Config;
  readonly repository: Inputs["repository"];
  /** Only for the commands that go back, which are written anew for a stored prediction. */
  readonly commits: Inputs["commits"];
  readonly #catalog: RenderCatalog;
  readonly #own: ApplicationInput;

  constructor(catalog: RenderCatalog, own: ApplicationInput) {
    this.#catalog = catalog;
    this.#own = own;
    this.config = catalog.inputs.config;
    this.repository = catalog.inputs.repository;
    this.commits = catalog.inputs.commits;
  }

  applications(where: (input: ApplicationInput) => unknown): ApplicationInput[] {
    return this.#catalog.inputs.applications.filter((input) => where(input) && this.#sees(input));
  }

  application(id: string): ApplicationInput | undefined {
    const input = this.#catalog.application(id);
    return input && this.#sees(input) ? input : undefined;
  }

  targetsOf(input: ApplicationInput, side: Side): Manifest[] {
    return this.#catalog.targetsOf(input, input[side], side).targets;
  }

  /** The Argo CD of the rule's own Application. */
  get instance(): Instance | undefined {
    return this.#catalog.instanceOf(this.#own);
  }

  #sees(input: ApplicationInput): boolean {
    if (input === this.#own) return true;
    const circles = this.#catalog.circles();
    return !circles.has(input) || circles.nameOf(input) === circles.nameOf(this.#own);
  }
}
