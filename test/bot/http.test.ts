import nock from "nock";
import { afterAll, afterEach, describe, expect, it } from "vitest";
import { describeError, forgeFetch } from "../../src/bot/core/http.ts";

const origin = "http://forge.test";
nock.disableNetConnect();

// Test files share a process.
afterAll(() => nock.restore());

afterEach(() => {
  expect(nock.pendingMocks()).toEqual([]);
  nock.cleanAll();
});

function client() {
  const pauses = new Map<string, number>();
  const fetchFor = forgeFetch({
    get: async (key) => pauses.get(key),
    set: async (key, until) => void pauses.set(key, until),
  });
  return (method: string, account = "a") => fetchFor(account)(`${origin}/x`, { method }).then(({ status }) => status);
}

describe("requests to a forge", () => {
  it("repeats a read after a server error, but not a POST", async () => {
    nock(origin).get("/x").reply(502).get("/x").reply(200).post("/x").reply(502);
    expect([await client()("GET"), await client()("POST")]).toEqual([200, 502]);
  });

  it("repeats a POST after a rate limit, but not after a refusal", async () => {
    nock(origin).post("/x").reply(429, "", { "retry-after": "0" }).post("/x").reply(403, "Forbidden");
    expect(await client()("POST")).toBe(403);
  });

  it.each([
    [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "99999999999" }],
    [429, { "ratelimit-remaining": "0", "ratelimit-reset": "99999999999" }],
    [429, { "retry-after": "3600" }],
  ])(
    "sends nothing more for an account that must wait (%i %o), and leaves the others alone",
    async (status, headers) => {
      nock(origin).get("/x").reply(status, "", headers).get("/x").reply(200);
      const send = client();
      expect([await send("GET"), await send("GET"), await send("GET", "b")]).toEqual([429, 429, 200]);
    },
  );

  it("describes an error without its request or its later lines", () => {
    const error = Object.assign(new Error("bad YAML\n  password: hunter2"), {
      status: 422,
      request: { token: "secret" },
    });
    expect(describeError(error)).toBe("422 bad YAML");
  });
});
