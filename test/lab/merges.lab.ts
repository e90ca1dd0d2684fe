// MERGES_SEED=1 npm run test:lab -- merges
// Twenty merges among twenty Applications, some overlapping, failing and reverted. It takes several minutes.
import { expect, test } from "vitest";
import { dice as diceFor } from "../accuracy/random/dice.ts";
import * as m from "../accuracy/random/manifests.ts";
import { edited } from "../predict/change.ts";
import { application, source } from "../support/manifests.ts";
import { yaml } from "../support/repository.ts";
import { eventually } from "./access.ts";
import { sleep } from "./kube.ts";
import { isHealthy, says, statusOf, team } from "./team.ts";

const SEED = Number(process.env.MERGES_SEED);
const NAMES = Array.from({ length: 20 }, (_, index) => `many${index}`);
const syncPolicy = { automated: { prune: true }, retry: { limit: 0 }, syncOptions: ["CreateNamespace=true"] };

function manifests({ tag, serviceName }) {
  const database = edited(m.statefulSet("db"), (one) => {
    one.spec.serviceName = serviceName;
    m.podSpec(one).containers[0].image = `example.com/db:${tag}`;
  });
  return yaml(edited(database, ({ spec }) => Object.assign(spec, { podManagementPolicy: "Parallel" })));
}

const lab = SEED
  ? team({ SYNCPLAN_STUCK_SECONDS: "150", SYNCPLAN_WATCH_SECONDS: "20", SYNCPLAN_DEBOUNCE_SECONDS: "1" })
  : undefined;

test.runIf(SEED)(
  "each review is about its own Application, and each result is Argo CD's",
  { timeout: 1_800_000 },
  async () => {
    const dice = diceFor(SEED);
    const history = Object.fromEntries(NAMES.map((name) => [name, [{ tag: "0", serviceName: "db" }]]));
    const files = (url) => ({
      "apps.yaml": yaml(NAMES.map((name) => application(name, source(name, { repoURL: url }), { syncPolicy }))),
      ...Object.fromEntries(NAMES.map((name) => [`${name}/db.yaml`, manifests(history[name][0])])),
    });
    const repository = await lab.deploy("many", files, ["apps.yaml"]);
    for (const name of NAMES) await isHealthy(name);

    const merges = [];
    for (let turn = 1; turn <= 20; turn++) {
      const name = merges.length && dice.chance(0.45) ? dice.pick(merges.slice(-3)).name : dice.pick(NAMES);
      const [current, previous] = history[name].toReversed();
      const sort = previous && dice.chance(0.5) ? "revert" : dice.pick(["release", "release", "refused"]);
      const next = {
        revert: previous,
        release: { ...current, tag: String(turn) },
        refused: { ...current, serviceName: `db${turn}` },
      }[sort];
      const { number } = await repository.openPull({ [`${name}/db.yaml`]: manifests(next) });
      const review = await says(repository, number, /syncplan/);
      const headed = review.replace(/<details[\s\S]*/, "").replace(/.*With or without this change.*/, "");
      expect([turn, [...new Set(headed.match(/many\d+/g))]]).toEqual([turn, [name]]);
      await eventually(async () => {
        if ((await repository.state(number)) === "failure")
          await repository.say("writer", number, "/syncplan accept for the test");
        await sleep(1000);
        expect(await repository.state(number)).toBe("success");
      });
      const commit = await eventually(() => repository.merge(number, "squash"));
      history[name].push(next);
      merges.push({ name, number, commit, sort, state: next });
    }

    const tally = {};
    for (const [index, { name, number, commit, state }] of merges.entries()) {
      const table = await says(repository, number, /After the merge.*\| (✅|⛔|↩️)/s).catch(() => undefined);
      const later = merges.slice(index + 1);
      const replacing = later.findIndex((one) => one.name === name);
      const revisions = [commit, ...later.slice(0, replacing < 0 ? undefined : replacing).map((one) => one.commit)];
      const wasDeployed = (await statusOf(name)).history.some(({ revision }) => revisions.includes(revision));
      const result = table ? /\| (✅|⛔|↩️)/.exec(table)[1] : "none";
      tally[result] = (tally[result] ?? 0) + 1;
      const isValid = state.serviceName === "db";
      // A merge that only takes back a refused one finds the cluster as it wants it, and may need no sync.
      const isRight = {
        "✅": isValid && (wasDeployed || history[name].indexOf(state) < history[name].lastIndexOf(state)),
        "⛔": !isValid && !wasDeployed,
        "↩️": replacing >= 0,
        none: isValid && !wasDeployed,
      }[result];
      expect([number, result, isRight]).toEqual([number, result, true]);
    }
    console.log(JSON.stringify({ seed: SEED, sorts: merges.map(({ sort }) => sort).join(), tally }));
  },
);
