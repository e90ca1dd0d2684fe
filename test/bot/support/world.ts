import { expect, vi } from "vitest";
import type { Change, ForgeDouble, MergeStyle, Person, PullAction, State, Webhook } from "./double.ts";
import { gitops } from "./gitops.ts";
import type { Service } from "./processes.ts";
import type { Files } from "./repository.ts";

export const patience = { timeout: 60_000, interval: 50 };

/** Unlike `expect.poll`, this works in suites that run side by side. */
export function eventually(assertion: () => unknown) {
  return vi.waitFor(assertion, patience);
}

/** A forge and a running service, and what people do with them. */
export class World<Forge extends ForgeDouble = ForgeDouble> {
  readonly forge: Forge;
  readonly service: Service;

  constructor(forge: Forge, service: Service) {
    this.forge = forge;
    this.service = service;
  }

  async send(webhook: Webhook) {
    expect(await this.service.deliver(webhook)).toBe(200);
  }

  /** Resolves when no review or command waits or runs, so that a test can also see what did not happen. */
  async idle() {
    const jobs = (queue: string) => this.service.metric(`syncplan_queue_jobs{queue="${queue}"}`);
    // In this order: a command's job adds the review's before it ends.
    await eventually(async () => expect((await jobs("commands")) + (await jobs("reviews"))).toBe(0));
    expect(this.forge.violations).toEqual([]);
  }

  async tell(pull: Change, action: PullAction) {
    await this.send(this.forge.pullEvent(pull, action));
    await this.idle();
  }

  async open(files: Files, options: Partial<Change> = {}) {
    const pull = this.forge.openPull(options.project ?? this.forge.addProject(gitops), files, options);
    await this.tell(pull, "opened");
    return pull;
  }

  async push(pull: Change, files: Files, parent?: string) {
    this.forge.push(pull, files, parent);
    await this.tell(pull, "pushed");
  }

  async merge(pull: Change, style: MergeStyle) {
    const commit = this.forge.merge(pull, style);
    await this.tell(pull, "closed");
    return commit;
  }

  async say(pull: Change, person: Person, body: string) {
    const comment = this.forge.comment(pull, person, body);
    await this.send(this.forge.commentEvent(pull, comment));
    await this.idle();
    return comment;
  }

  /** Pushes to the target branch. Resolves with how many reviews `worker` made anew for it. */
  async moveTarget(project: Change["project"], files: Files, worker = this.service) {
    const reviews = () => worker.metric("syncplan_reviews_total");
    const sweeps = () => worker.metric('syncplan_jobs_total{queue="sweeps"');
    const before = await Promise.all([reviews(), sweeps()]);
    project.git.commit("refs/heads/main", files, project.git.tip());
    await this.send(this.forge.pushEvent(project, "main"));
    await eventually(async () => expect(await sweeps()).toBeGreaterThan(before[1]));
    await eventually(async () => expect(await this.service.metric('syncplan_queue_jobs{queue="sweeps"}')).toBe(0));
    await this.idle();
    return (await reviews()) - before[0];
  }

  states(pull: Change, sha?: string) {
    return this.forge.statuses(pull, sha).map(({ state }) => state);
  }

  state(pull: Change) {
    return this.states(pull).at(-1);
  }

  async reaches(pull: Change, state: State) {
    await eventually(() => expect(this.state(pull)).toBe(state));
  }

  /** The one review comment. */
  review(pull: Change) {
    const reviews = this.forge.botComments(pull).filter((body) => body.includes("<!-- syncplan:v1 review -->"));
    expect(reviews).toHaveLength(1);
    return reviews[0];
  }

  /** Stalls Git until the returned function is called. */
  stallGit() {
    let release = () => {};
    const stalled = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.forge.beforeGit = () => stalled;
    return release;
  }
}
