import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { matchesGlob } from "../../src/model/argocd/glob.ts";
import { canonicalQuantity, parseQuantity } from "../../src/model/kube/quantity.ts";
import * as m from "../accuracy/random/manifests.ts";
import { bumped, edited, findingsOf, predict } from "./change.ts";

const web = m.deployment("web");
const reading = (name, key = "main") =>
  m.annotate(m.use(m.job("task"), m.secret(name), "env", { key }), { [m.HOOK]: "PreSync" });
const syncOf = (...args) => predict(...args).applications[0].sync;

describe("what operators create", () => {
  const external = (...keys) =>
    m.object("external-secrets.io/v1", "ExternalSecret", "db", {
      spec: { target: { name: "login" }, data: keys.map((secretKey) => ({ secretKey })) },
    });
  const sealed = m.object("bitnami.com/v1alpha1", "SealedSecret", "login", { spec: { encryptedData: { main: "x" } } });
  const certificate = m.object("cert-manager.io/v1", "Certificate", "tls", { spec: { secretName: "login" } });

  test.for([external("main"), sealed, certificate])(
    "a hook waits for the Secret of a new $kind, and not for an old one",
    (maker) => {
      const hook = reading("login", maker === certificate ? "tls.crt" : "main");
      expect(syncOf([web], [web, maker, hook]).outcome).toBe("hangs");
      expect(predict([web, maker], [bumped(web), maker, hook]).verdict).toBe("pass");
    },
  );

  test("a key that an ExternalSecret gains comes too late", () => {
    expect(
      findingsOf(
        predict([external("main")], [external("main", "admin"), reading("login", "admin")]),
        "hook-deadlock",
      )[0].message,
    ).toContain("key `admin`");
  });

  test("others come from configuration", () => {
    const maker = m.object("example.com/v1", "Vault", "one", { spec: { into: "login" } });
    const config = { operators: [{ kind: "example.com/Vault", creates: "Secret", name: "{spec.into}" }] };
    expect(predict([web], [web, maker, reading("login")], { config }).verdict).toBe("fail");
    expect(predict([web], [web, maker, reading("login")]).verdict).toBe("warn");
  });

  test("a Secret that the target branch already needs exists, even when this change first declares it", () => {
    const user = m.use(m.deployment("web"), m.secret("login"));
    expect(predict([user], [user, m.secret("login"), reading("login")]).verdict).toBe("pass");
  });
});

describe("health", () => {
  const smoke = m.annotate(m.job("smoke"), { [m.HOOK]: "PostSync" });
  const rollout = (pause) => ({
    ...web,
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Rollout",
    spec: { ...web.spec, strategy: { canary: { steps: [{ setWeight: 10 }, { pause }] } } },
  });

  test("a Rollout that pauses without a duration holds the steps after it", () => {
    expect(syncOf([rollout({}), smoke], [bumped(rollout({})), smoke]).outcome).toBe("hangs");
    expect(syncOf([rollout({ duration: 60 }), smoke], [bumped(rollout({ duration: 60 })), smoke]).outcome).toBe(
      "succeeds",
    );
    expect(syncOf([rollout({})], [bumped(rollout({}))]).outcome).toBe("succeeds");
  });

  test("a custom health check makes the outcome unknown, with a note", () => {
    const plan = predict([web, smoke], [web, m.widget("first", "example.com"), smoke], {
      settings: {
        healthScripts: [{ groupKind: "example.com/*", source: "return obj.status or {}", useOpenLibs: false }],
      },
    });
    expect([plan.verdict, plan.applications[0].sync.outcome, findingsOf(plan, "health-unknown").length]).toEqual([
      "pass",
      "unknown",
      1,
    ]);
  });

  test("a custom resource whose CRD is not in Git is no finding, and is said to be unchecked", () => {
    const plan = predict([web], [web, m.widget("first", "example.com")]);
    expect(plan.applications[0].findings).toEqual([]);
    expect(plan.assumptions.join()).toMatch(/not checked for `Widget`/);
  });
});

describe("sync windows, on a Monday at noon", () => {
  const open = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] };
  test.for([
    [{ kind: "deny", schedule: "0 11 * * *", duration: "2h" }, "automatic", /until 2026-03-02 13:00 UTC/],
    [{ kind: "deny", schedule: "0 11 * * *", duration: "30m" }, "automatic", /^$/],
    [{ kind: "allow", schedule: "0 22 * * *", duration: "1h" }, "automatic", /until 2026-03-02 22:00 UTC/],
    [{ kind: "allow", schedule: "0 6 * * *", duration: "2h", timeZone: "America/New_York" }, "automatic", /^$/],
    [{ kind: "allow", schedule: "0 0 1 1 *", duration: "1h" }, "none", /days to come/],
  ])("%o", ([window, trigger, words]) => {
    const plan = predict([web], [bumped(web)], {
      project: { ...open, syncWindows: [{ ...window, applications: ["w*"] }] },
    });
    expect(plan.applications[0].sync.trigger).toBe(trigger);
    expect(findingsOf(plan, "sync-window")[0]?.message ?? "").toMatch(words);
  });
});

describe("only what is certain and new is an error", () => {
  const budget = m.object("policy/v1beta1", "PodDisruptionBudget", "web", { spec: { minAvailable: 1 } });

  test("a removed API is judged by the environment's version, and by the target branch", () => {
    expect(predict([web], [web, budget]).verdict).toBe("fail");
    expect(predict([web], [web, budget], { kubernetesVersion: "1.24" }).verdict).toBe("pass");
    expect(findingsOf(predict([web, budget], [bumped(web), budget]), "removed-api")).toMatchObject([
      { severity: "note" },
    ]);
  });

  test("an assumed policy does not make a removed claim an error", () => {
    expect(predict([web, m.claim("data")], [web]).verdict).toBe("fail");
    expect(predict([web, m.claim("data")], [web], { assumed: true }).verdict).toBe("warn");
  });

  test("a part that did not render makes the plan incomplete", () => {
    expect(
      predict([web], [bumped(web)], { render: { partial: [{ kind: "offline", host: "charts.example.com" }] } }),
    ).toMatchObject({
      verdict: "incomplete",
      applications: [{ checked: "partly" }],
    });
  });
});

describe("a team's settings", () => {
  const change = [[m.job("task")], [bumped(m.job("task"))]];

  test("a severity holds for its environment alone", () => {
    const config = { rules: { "immutable-field": { environments: { "dev-*": "warning" } } } };
    expect(["dev-1", "prod"].map((environment) => predict(...change, { config, environment }).verdict)).toEqual([
      "warn",
      "fail",
    ]);
  });

  test("a misspelt rule gets the nearest one", () => {
    const { assumptions } = predict(...change, { config: { rules: { "imutable-field": "note" } } });
    expect(assumptions.join()).toContain("Did you mean `immutable-field`?");
  });

  test.for([{ kind: "Job" }, { resource: "Job/ta*" }, { path: "web/*" }])(
    "what %o silences is counted",
    (selection) => {
      const silence = [{ rule: "immutable-field", reason: "We delete it first.", ...selection }];
      expect(predict(...change, { config: { silence } })).toMatchObject({
        verdict: "pass",
        silenced: [{ rule: "immutable-field", count: 1 }],
      });
      expect(predict(...change, { config: { silence: [{ ...silence[0], environment: "dev" }] } }).verdict).toBe("fail");
      const until = (day) =>
        predict(...change, { now: "2026-03-02T23:59:00Z", config: { silence: [{ ...silence[0], until: day }] } });
      expect(until("2026-03-02").silenced).toHaveLength(1);
      expect(until("2026-03-01")).toMatchObject({
        verdict: "fail",
        assumptions: [expect.stringContaining("ended on 2026-03-01")],
      });
    },
  );
});

describe("going back", () => {
  const migrate = m.annotate(m.job("migrate"), { [m.HOOK]: "PreSync" });

  test("a manual Application can roll back, and an automated one cannot", () => {
    const goingBack = (options) => predict([web], [bumped(web)], options).applications[0].goingBack;
    const [manual, automated] = [goingBack({ spec: {} }), goingBack({})];
    expect(manual.effects.join()).toContain("`argocd app rollback web`");
    expect(manual.commands.join("\n")).toMatch(/\ngit revert .*\ngit push .*\nuntil .*\nargocd app sync web$/s);
    expect([...automated.effects, ...automated.commands].join()).not.toContain("argocd");
  });

  test("a migration is not undone, and runs again with the old image", () => {
    const { goingBack } = predict([web, migrate], [bumped(web), bumped(migrate)]).applications[0];
    expect(goingBack.summary).toBe("does not undo the migration");
    expect(goingBack.effects.join()).toContain("runs Job `migrate` again, with the old image");
  });

  test("a failing sync lists what it has applied, and says that its retries repeat the migration", () => {
    const plan = predict([web, migrate, m.job("task")], [bumped(web), migrate, bumped(m.job("task"))]);
    expect(plan.applications[0].sync.applied.map(({ name }) => name)).toEqual(["web"]);
    expect(findingsOf(plan, "immutable-field")[0].message).toMatch(/5 retries, and each runs Job `migrate` again/);
  });

  test("a name from the pull request stays one word in a command", () => {
    const job = edited(reading("login"), ({ metadata }) => Object.assign(metadata, { namespace: "a;b" }));
    const secret = { ...m.secret("login"), metadata: { name: "login", namespace: "a;b" } };
    expect(findingsOf(predict([web], [web, job, secret]), "hook-deadlock")[0].commands).toContain(
      "kubectl -n 'a;b' describe job/task",
    );
  });
});

test("a quantity keeps its value in its canonical form", () => {
  const suffix = fc.constantFrom("", "m", "k", "M", "G", "Ki", "Mi", "Gi", "e3");
  const quantity = fc.tuple(fc.nat(100_000), fc.constantFrom("", ".5", ".125"), suffix).map((parts) => parts.join(""));
  fc.assert(
    fc.property(quantity, (text) => parseQuantity(canonicalQuantity(text)) === parseQuantity(text)),
    { seed: 1 },
  );
  expect(["2048Mi", "0.5", "1000m", "1.5Gi", "1GB"].map(canonicalQuantity)).toEqual([
    "2Gi",
    "500m",
    "1",
    "1536Mi",
    undefined,
  ]);
});

test.for([
  ["*", "", false, true],
  ["https://git.example.com/acme/*", "https://git.example.com/acme/web", true, true],
  ["https://git.example.com/*", "https://git.example.com/acme/web", true, false],
  ["https://git.example.com/**", "https://git.example.com/acme/web", true, true],
  ["https://*", "https://cluster.example.com/k8s", false, true],
  ["{dev,stage}-*", "stage-1", false, true],
])("the glob %s on %s", ([pattern, value, separated, expected]) =>
  expect(matchesGlob(pattern, value, separated)).toBe(expected),
);
