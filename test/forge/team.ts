import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pRetry from "p-retry";
import type { Webhook } from "../bot/support/double.ts";
import { gitops } from "../bot/support/gitops.ts";
import { Service } from "../bot/support/processes.ts";
import { BareRepository, type Files } from "../bot/support/repository.ts";
import type { Access, Driver, Undo } from "./driver.ts";

const POLICY = "repositories: [{match: '**', accept: {restrictions: [{environments: [audited], author: false}]}}]";
const PATIENCE = { retries: 600, factor: 1, minTimeout: 100 };

/** A protected branch of one scenario's own, with two commits. */
export interface Target {
  branch: string;
  first: string;
  tip: string;
}

export interface Proposal {
  number: number;
  branch: string;
  head: string;
}

/** People at work in a scratch repository that a service of its own reviews. They use only branches that they make. */
export class Team {
  readonly driver: Driver;
  readonly access: Access;
  readonly service: Service;
  readonly #git: BareRepository;
  readonly #prefix = `syncplan-contract-${randomBytes(4).toString("hex")}`;
  readonly #undos: Undo[] = [];
  readonly #pauseMs: number;
  #branches = 0;
  #url = "";

  /** `pauseMs` is how long the forge takes to act on a status. */
  constructor(driver: Driver, access: Access, pauseMs = 0) {
    this.driver = driver;
    this.access = access;
    this.#pauseMs = pauseMs;
    // No sweep: it would review the repository's other pull requests.
    const only = {
      SYNCPLAN_REPOSITORIES: `${access.repository},${access.repository}-renamed`,
      SYNCPLAN_DEBOUNCE_SECONDS: "86400",
    };
    this.service = new Service({ ...access.env, ...only, SYNCPLAN_REVERTS: "true" });
    this.service.env.SYNCPLAN_POLICY = join(this.service.dir, "policy.yaml");
    writeFileSync(this.service.env.SYNCPLAN_POLICY, POLICY);
    this.#git = new BareRepository(join(this.service.dir, "team.git"));
  }

  async start() {
    this.#undos.push(() => this.service.dispose());
    this.#undos.push(await this.driver.prepare());
    this.#url = await this.driver.cloneUrl(this.access.repository);
    await this.service.start();
  }

  /** Takes back all that was made, the newest first. Resolves with what could not be. */
  async cleanUp() {
    const failures: unknown[] = [];
    for (const undo of this.#undos.splice(0).reverse()) await undo().catch((error) => failures.push(error));
    return failures;
  }

  /** Not synchronous, since a double serves Git from this same process. */
  async #remoteGit(args: string[], token = this.access.token) {
    const header = `Authorization: Basic ${btoa(`oauth2:${token}`)}`;
    const config = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "http.extraHeader", GIT_CONFIG_VALUE_0: header };
    const env = { ...process.env, ...config, GIT_TERMINAL_PROMPT: "0" };
    return (await promisify(execFile)("git", ["-C", this.#git.dir, ...args], { env })).stdout;
  }

  #removeLater(branch: string, url = this.#url) {
    const ref = `refs/heads/${branch}`;
    this.#undos.push(
      async () => (await this.#remoteGit(["ls-remote", url, ref])) && this.#remoteGit(["push", url, `:${ref}`]),
    );
  }

  async #pushNew(branch: string, url = this.#url) {
    this.#removeLater(branch, url);
    await this.#remoteGit(["push", url, `refs/heads/${branch}`]);
  }

  #newBranch() {
    return `${this.#prefix}-${++this.#branches}`;
  }

  async target(edit = (text: string) => text): Promise<Target> {
    const branch = this.#newBranch();
    const files = Object.entries(gitops(this.#url)).map(([path, text]) => [
      path,
      edit(text.replace("Revision: main", `Revision: ${branch}`)),
    ]);
    const first = this.#git.commit(`refs/heads/${branch}`, Object.fromEntries(files));
    const tip = this.#git.commit(`refs/heads/${branch}`, { "NOTES.md": "Someone else's change\n" }, first);
    await this.#pushNew(branch);
    this.#undos.push(await this.driver.protect(branch));
    return { branch, first, tip };
  }

  async deliver(webhook: Webhook) {
    assert.equal(await this.service.deliver(webhook), 200);
    const jobs = (queue: string) => this.service.metric(`syncplan_queue_jobs{queue="${queue}"}`);
    await pRetry(
      async () => assert.equal((await jobs("commands")) + (await jobs("reviews")), 0, "The review never ended."),
      PATIENCE,
    );
  }

  /** Tells the service of the pull request as it is now, and waits for the review. */
  async announce({ number }: Proposal) {
    await this.deliver(await this.driver.pullEvent(number));
  }

  async passTests(pull: Proposal) {
    await this.driver.passTests(pull.head, pull.branch);
    await this.announce(pull);
  }

  /** Opens a pull request whose own tests pass, unless it is `untested` or from the fork. */
  async open(
    target: string,
    parent: string,
    files: Files,
    { untested = false, fromFork = false } = {},
  ): Promise<Proposal> {
    const branch = this.#newBranch();
    const head = this.#git.commit(`refs/heads/${branch}`, files, parent);
    await this.#pushNew(branch, fromFork ? await this.driver.cloneUrl(this.access.fork ?? "") : this.#url);
    const pull = { number: await this.driver.open({ branch, target, fromFork }), branch, head };
    this.#undos.push(() => this.driver.close(pull.number));
    await (untested || fromFork ? this.announce(pull) : this.passTests(pull));
    return pull;
  }

  async push(pull: Proposal, files: Files, token?: string) {
    this.#git.commit(`refs/heads/${pull.branch}`, files, pull.head);
    await this.#remoteGit(["push", this.#url, `refs/heads/${pull.branch}`], token);
    await this.follow(pull);
  }

  /** Waits until the forge shows a new head, whose tests then pass. */
  async follow(pull: Proposal) {
    pull.head = await pRetry(async () => {
      const head = await this.driver.head(pull.number);
      assert.notEqual(head, pull.head, "The pull request did not move with its branch.");
      return head;
    }, PATIENCE);
    await this.passTests(pull);
  }

  async say({ number }: Proposal, text: string, token?: string) {
    await this.deliver(await this.driver.say(number, text, token));
  }

  /** The one review comment. */
  async review({ number }: Proposal) {
    const reviews = (await this.driver.comments(number)).filter((body) => body.includes("<!-- syncplan:v1 review -->"));
    assert.equal(reviews.length, 1, `Expected one review comment, and found ${reviews.length}.`);
    return reviews[0];
  }

  /** Tries the merge, which is the only sure way to ask. */
  async merges({ number }: Proposal, method = "merge") {
    await sleep(this.#pauseMs);
    return this.driver.merge(number, method);
  }

  async whileRenamed(work: () => Promise<void>) {
    const name = this.access.repository.split("/").at(-1) ?? "";
    let isRenamed = true;
    const back = async () => {
      if (isRenamed) await this.driver.rename(name);
      isRenamed = false;
    };
    await this.driver.rename(`${name}-renamed`);
    this.#undos.push(back);
    await work().finally(back);
  }

  /** Asks for a merged pull request's revert. Resolves with the files in which that differs from `commit`. */
  async revert(pull: Proposal, commit: string) {
    const branch = `syncplan/revert-${pull.number}`;
    await this.say(pull, "/syncplan revert");
    const replies = (await this.driver.comments(pull.number)).join("\n");
    const [, number] =
      /Opened the revert as \S*?(\d+)/.exec(replies) ?? assert.fail(`No revert was opened:\n${replies.slice(-500)}`);
    this.#removeLater(branch);
    this.#undos.push(() => this.driver.close(Number(number)));
    await this.#remoteGit(["fetch", this.#url, `refs/heads/${branch}`]);
    return this.#git.git(["diff", "--name-only", commit, "FETCH_HEAD"]);
  }
}
