import { createHmac } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { parseCommand } from "../../src/bot/core/command.ts";
import { writtenByApp } from "../../src/bot/forges/github/comments.ts";
import { pullPayload, toPull } from "../../src/bot/forges/github/payloads.ts";
import { apiUrlOf } from "../../src/bot/forges/github/settings.ts";
import { verify } from "../../src/bot/forges/gitlab/events.ts";
import { advance } from "../../src/bot/jobs/state.ts";
import { unmetDemand } from "../../src/bot/settings/accept.ts";
import { applyPolicy, policyFor, readPolicy } from "../../src/bot/settings/policy.ts";
import { remove, tempDir } from "./support/processes.ts";

describe("commands", () => {
  it.each([
    ["/syncplan", { name: "plan" }],
    ["Thanks!\r\n\r\n /syncplan plan  prod \r\n", { name: "plan", focus: "prod" }],
    ["> /syncplan help\n\n/syncplan accept it is `meant`", { name: "accept", reason: "it is `meant`" }],
    ["/syncplan explain `a-rule`", { name: "explain", rule: "a-rule" }],
    ["/syncplan revert `stage`", { name: "revert", environment: "stage" }],
    ["/syncplan dance", { name: "help" }],
  ])("reads %j", (body, command) => expect(parseCommand(body)).toEqual(command));

  it.each([
    "try /syncplan",
    "/syncplanner",
    "`/syncplan`",
    "    /syncplan",
    "> they said\n/syncplan",
    ">>>\n\n/syncplan\n>>>",
    "````\n```\n/syncplan\n````",
    "~~~sh\n/syncplan",
    "<!--\n/syncplan\n-->",
    "<blockquote>\n\n/syncplan\n</blockquote>",
  ])("finds none in %j", (body) => expect(parseCommand(body)).toBeUndefined());
});

describe("a command that races a push", () => {
  const repository = { forge: "github" as const, id: 1, name: "a/b", cloneUrl: "", otherUrls: [] };
  const pull = (head: string) => ({ number: 1, open: true, head, ref: "", target: "main", fork: true });
  const queued = (at: number, fields: object) => ({
    ...{ version: 2 as const, id: "", at },
    event: { type: "review" as const, repository, number: 1, ...fields },
  });
  const accept = queued(25, {
    authorizedCommand: { comment: 1, by: "writer", at: 20, command: { name: "accept", reason: "ok" } },
  });

  it("does not approve a commit that came after it, told of or not", () => {
    const before = advance(undefined, pull("read"), [], 10);
    expect(advance(before, pull("read"), [accept], 30).approved).toBe("read");
    expect(advance(before, pull("unread"), [accept], 30).approved).toBeUndefined();
    expect(advance(before, pull("unread"), [queued(21, { head: "unread" }), accept], 30).approved).toBeUndefined();
  });

  it("does not accept a finding that was shown after it", () => {
    const before = {
      ...advance(undefined, pull("a"), [], 10),
      shown: { version: 2, commit: "a", blockers: { seen: 15, unseen: 22 } },
    };
    expect(advance(before, pull("a"), [accept], 30).acceptances).toMatchObject([{ by: "writer", blockers: ["seen"] }]);
  });
});

it("plans again when the target moved while a plan was under way", () => {
  const repository = { forge: "github" as const, id: 1, name: "a/b", cloneUrl: "", otherUrls: [] };
  const pull = { number: 1, open: true, head: "a", ref: "", target: "main", fork: false };
  const planned = { ...advance(undefined, pull, [], 10), due: undefined, base: "old" };
  const swept = (tip: string) =>
    advance(planned, pull, [{ version: 2, id: "", at: 20, event: { type: "review", repository, number: 1, tip } }], 30);
  expect([swept("old").due, swept("new").due]).toEqual([undefined, "quietly"]);
});

it.each([
  [{ full_name: "ACME/Gitops" }, false],
  [{ full_name: "other/gitops", fork: false }, true],
  [{ id: 1, fork: true }, false],
  [{ id: 2 }, true],
  [{ clone_url: "https://git.example.com/other/gitops.git" }, true],
  [null, true],
])("tells whether the source %j is a fork", (repo, fork) => {
  const payload = { number: 1, head: { sha: "a".repeat(40), repo }, base: { ref: "main", repo: { id: 1 } } };
  expect(toPull(pullPayload.parse(payload), "acme/gitops").fork).toBe(fork);
});

it.each([
  [{ user: { login: "ours[bot]" } }, true],
  [{ performed_via_github_app: { id: 7 } }, true],
  [{ user: { login: "other[bot]", type: "Bot" } }, false],
  [{ user: { login: "ours[bot]" }, performed_via_github_app: { id: 8 } }, false],
  [{ user: { login: "ours", type: "User" }, performed_via_github_app: { id: 7 } }, false],
  [{}, false],
])("tells whether the comment %j is ours", (author, ours) => {
  expect(writtenByApp(7, "ours")({ id: 1, body: "", ...author })).toBe(ours);
});

it.each([
  ["https://github.com", "https://api.github.com"],
  ["https://acme.ghe.com", "https://api.acme.ghe.com"],
  ["https://github.example.com", "https://github.example.com/api/v3"],
])("finds the API of %s", (address, api) => expect(apiUrlOf(address)).toBe(api));

describe("the operator's policy", () => {
  const read = (text: string) => {
    const dir = tempDir();
    onTestFinished(() => remove(dir));
    writeFileSync(join(dir, "policy.yaml"), text);
    return readPolicy(join(dir, "policy.yaml"));
  };

  it("lays later entries over earlier ones, and the repository's permitted keys over both", async () => {
    const policy = await read(`
repositories:
  - {match: "**", defaults: {production: [live], rules: {a: note}}, overridable: []}
  - {match: "Acme/**", defaults: {rules: {b: error}}, overridable: [rules.a, roots]}
  - {match: "other/*", reportOnly: true}`);
    const own = { roots: [{ path: "x" }], rules: { a: "error", b: "note" }, production: null };
    expect(applyPolicy(policyFor(policy, "acme/team/app"), own)).toEqual({
      config: { production: ["live"], roots: [{ path: "x" }], rules: { a: "error", b: "error" } },
      ignored: ["rules.b", "production"],
    });
    expect(policyFor(policy, "acme/app").reportOnly).toBeUndefined();
  });

  it("names what is wrong with it", async () => {
    await expect(read("repositories: [{match: a, defaults: {gat: {}}}]")).rejects.toThrow(/SYNCPLAN_POLICY.*gat/);
    await expect(read("repositories: [{match: a, overridable: [rulez]}]")).rejects.toThrow("not a key");
  });

  it("can keep accepting to a list of people and teams", async () => {
    const lacks = (name: string) =>
      unmetDemand(
        { users: ["Lead"], teams: ["acme/sre"] },
        { name, role: "admin", isAuthor: false, isInTeam: async () => name === "sre" },
      );
    expect(await Promise.all(["lead", "sre", "other"].map(lacks))).toEqual([
      undefined,
      undefined,
      expect.stringContaining("`acme/sre`"),
    ]);
  });
});

it("takes a fresh GitLab signature in place of the token", () => {
  const secret = `whsec_${btoa("key")}`;
  const signed = (timestamp: number) => ({
    "webhook-id": "1",
    "webhook-timestamp": String(timestamp),
    "webhook-signature": `v1,${createHmac("sha256", "key").update(`1.${timestamp}.{}`).digest("base64")}`,
  });
  const now = Math.floor(Date.now() / 1000);
  expect([
    verify(secret, signed(now), "{}"),
    verify(secret, signed(now), "[]"),
    verify(secret, signed(1), "{}"),
  ]).toEqual([true, false, false]);
});
