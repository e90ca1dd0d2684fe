import fc from "fast-check";
import { expect, test } from "vitest";
import { dice } from "../accuracy/random/dice.ts";
import { generate } from "../accuracy/random/generate.ts";
import * as m from "../accuracy/random/manifests.ts";
import { bumped, edited, findingsOf, predict } from "./change.ts";

const web = m.deployment("web");
const diffsOf = (...args) => predict(...args).applications[0].diffs;

function shuffled(value, random) {
  if (Array.isArray(value)) return value.map((item) => shuffled(item, random));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, shuffled(item, random)]);
  return Object.fromEntries(random.chance(0.5) ? entries.reverse() : entries);
}

test("the order of keys and of documents changes nothing", () => {
  const property = fc.property(fc.nat(9999), (seed) => {
    const { base, head } = generate(seed);
    const [before, after] = [base, head].map(
      (world) => (world.apps.find(({ id }) => id === "a") ?? world.retired[0]).resources,
    );
    const reordered = (manifests) => shuffled(manifests, dice(seed)).reverse();
    expect(predict(before, reordered(before)).applications.flatMap(({ diffs }) => diffs)).toEqual([]);
    expect(predict(reordered(before), reordered(after))).toEqual(predict(before, after));
  });
  fc.assert(property, { seed: 7, numRuns: 60 });
});

test("a manifest of any shape gives a plan, not a crash", () => {
  const kinds = [
    m.deployment,
    m.job,
    m.cronJob,
    m.service,
    m.secret,
    m.claim,
    m.ingress,
    m.statefulSet,
    m.widgetDefinition,
  ].map((make) => make("x"));
  const property = fc.property(
    fc.constantFrom(...kinds),
    fc.nat(),
    fc.jsonValue({ maxDepth: 2 }),
    (valid, choice, junk) => {
      const broken = structuredClone(valid);
      const places = [];
      const collect = (value) => {
        for (const [key, item] of Object.entries(value)) {
          if (!["apiVersion", "kind"].includes(key) && item !== broken.metadata && value !== broken.metadata)
            places.push([value, key]);
          if (typeof item === "object") collect(item);
        }
      };
      collect(broken);
      const [holder, key] = places[choice % places.length];
      holder[key] = junk;
      for (const plan of [predict([valid], [broken]), predict([broken], [valid]), predict([web], [web, broken])])
        expect(plan.schemaVersion).toBe(1);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 400 });
});

test("a new apiVersion in the same group is an update", () => {
  const scaler = (version) =>
    m.object(`autoscaling/${version}`, "HorizontalPodAutoscaler", "web", {
      spec: { scaleTargetRef: { kind: "Deployment", name: "web" }, maxReplicas: 3 },
    });
  expect(diffsOf([web, scaler("v1")], [web, scaler("v2")])).toMatchObject([
    { change: "changed", patch: expect.stringContaining("+apiVersion: autoscaling/v2") },
  ]);
});

test("images are summarised", () => {
  const moved = edited(web, (copy) =>
    Object.assign(m.podSpec(copy).containers[0], { image: "other.example.com:5000/web:1.0" }),
  );
  expect(predict([web], [bumped(web)]).applications[0].images).toEqual([
    { name: "example.com/web", from: "1.0", to: "1.01" },
  ]);
  expect(predict([web], [moved]).applications[0].images).toEqual([
    { name: "main", from: "example.com/web:1.0", to: "other.example.com:5000/web:1.0" },
  ]);
});

test("chart labels are folded, but never in a selector or a claim template", () => {
  const labelled = (version) =>
    edited(m.statefulSet("db"), (set) => {
      const labels = { "helm.sh/chart": `db-${version}` };
      set.metadata.labels = labels;
      set.spec.volumeClaimTemplates = [{ metadata: { name: "disk", labels } }];
      set.spec.selector.matchLabels.chart = set.spec.template.metadata.labels.chart = `db-${version}`;
    });
  const [{ patch, folded }] = diffsOf([labelled(1)], [labelled(2)]);
  // The one that is noise stands within three lines of the others, so it is shown with them.
  expect([patch.match(/^\+.*db-2$/gm).length, folded]).toEqual([4, 1]);
});

const released = (version, labels = {}) =>
  edited(web, (copy) => {
    copy.metadata.labels = { "app.kubernetes.io/version": version, ...labels };
    copy.spec.template.metadata.labels["helm.sh/chart"] = `web-${version}`;
  });

test("a resource whose version labels alone change is marked, and has no diff", () => {
  expect(diffsOf([released("v1")], [released("v2")])).toMatchObject([
    { patch: "", folded: 2, versionLabelsOnly: true },
  ]);
});

test("a version label beside a real change is shown as it changes, never as context", () => {
  const [{ patch, versionLabelsOnly }] = diffsOf([released("v1")], [released("v2", { beside: "new" })]);
  expect(versionLabelsOnly).toBeUndefined();
  expect(patch.match(/^.*(v1|v2|new)$/gm).filter((line) => !line.includes("apiVersion"))).toEqual([
    "-    app.kubernetes.io/version: v1",
    "+    app.kubernetes.io/version: v2",
    "+    beside: new",
  ]);
});

test("an immutable field shows its old and new value, whole or by its parts", () => {
  const messageOf = (base, head) => findingsOf(predict([base], [head]), "immutable-field")[0].message;
  const reselected = edited(web, (copy) => {
    copy.spec.selector.matchLabels = copy.spec.template.metadata.labels = { name: "web" };
  });
  expect(messageOf(web, reselected)).toContain("from `{matchLabels: {app: web}}` to `{matchLabels: {name: web}}`");
  const job = (value) =>
    edited(m.job("once"), (copy) => {
      Object.assign(m.podSpec(copy).containers[0], { args: ["x".repeat(300)], env: [{ name: "MODE", value }] });
    });
  expect(messageOf(job("a"), bumped(job("b")))).toMatch(
    /(?=.*from `a` to `b`)(?=.*image` from `\S+1\.0` to `\S+1\.01`)/,
  );
});

test("a Secret shows which keys changed, and is compared by value", () => {
  const secret = (stringData) => m.object("v1", "Secret", "login", { stringData });
  const [{ patch }] = diffsOf(
    [secret({ same: "canary-value-1", word: "canary-value-2" })],
    [secret({ same: "canary-value-1", word: "canary-value-3", more: "x" })],
  );
  expect(patch.split("\n").filter((line) => /^[-+]/.test(line))).toEqual([
    "+  more: (hidden)",
    "-  word: (hidden, old)",
    "+  word: (hidden, new)",
  ]);
  expect(
    predict([secret({ word: "one" })], [m.object("v1", "Secret", "login", { data: { word: btoa("one") } })])
      .applications,
  ).toEqual([]);
});

test("a Secret's value is hidden wherever else it appears", () => {
  const secret = m.secret("login");
  const leaky = edited(web, (copy) =>
    Object.assign(m.podSpec(copy).containers[0], { args: ["--password=canary-value-1"] }),
  );
  const misspelt = m.object("v1", "Secret", "other", { stringdata: { word: "canary-value-2" } });
  const embedded = m.object("example.com/v1", "Bundle", "extra", {
    spec: { objects: [{ ...secret, stringData: { word: "canary-value-3" } }] },
  });
  expect(JSON.stringify(predict([web, secret], [leaky, secret, misspelt, embedded]))).not.toContain("canary-value");
});

test("a text of megabytes is shown by its length", () => {
  const holding = (text) => ({ ...m.configMap("big"), data: { text } });
  const plan = predict([holding("short")], [holding("x".repeat(9_000_000))]);
  expect(plan.applications[0].diffs[0].patch).toMatch(/^\+ +text: \(9000000 characters, \w{8}\)$/m);
});
