import { createRequire } from "node:module";
import { expect, it } from "vitest";
import { eventSchema } from "../../src/bot/core/events.ts";
import { apiVersionAt } from "../../src/bot/forges/github/api.ts";
import { translate } from "../../src/bot/forges/github/events.ts";
import { pullPayload, toPull } from "../../src/bot/forges/github/payloads.ts";

const definitions = createRequire(import.meta.url)("@octokit/webhooks-examples");
const examples = definitions.flatMap(({ name, examples }) => examples.map((payload) => ({ name, payload })));

it("reads every example of GitHub's webhooks, and takes only those that bear on a review", () => {
  const taken = examples.flatMap(({ name, payload }) => {
    // Only an app's webhooks name an installation.
    const events = translate(name, { ...payload, installation: { id: 1, ...payload.installation } });
    for (const event of events) expect(eventSchema.parse(JSON.parse(JSON.stringify(event)))).toEqual(event);
    return events.map(({ type }) => `${[name, payload.action ?? []].flat().join(".")}: ${type}`);
  });
  expect(examples.length).toBeGreaterThan(300);
  expect([...new Set(taken)].sort()).toMatchInlineSnapshot(`
    [
      "check_run.rerequested: commit",
      "check_suite.rerequested: review",
      "installation.created: sweep",
      "installation_repositories.added: sweep",
      "merge_group.checks_requested: review",
      "pull_request.closed: review",
      "pull_request.opened: review",
      "pull_request.ready_for_review: review",
      "pull_request.reopened: review",
      "pull_request.synchronize: review",
      "push: repository",
    ]
  `);
});

it("reads the pull request of every example that has a whole one", () => {
  const pulls = examples.filter(({ name }) => name === "pull_request").map(({ payload }) => payload);
  expect(pulls.length).toBeGreaterThan(20);
  for (const { pull_request: given, repository } of pulls) {
    const pull = toPull(pullPayload.parse(given), repository.full_name);
    expect(pull).toMatchObject({
      number: given.number,
      head: given.head.sha,
      target: given.base.ref,
      open: given.state === "open",
    });
    expect(pull.merge !== undefined).toBe(Boolean(given.merged || given.merged_at));
  }
});

it("moves to GitHub's next API version before the first one ends", () => {
  expect(["2028-02-01", "2028-03-09"].map((day) => apiVersionAt(new Date(day)))).toEqual(["2022-11-28", "2026-03-10"]);
});
