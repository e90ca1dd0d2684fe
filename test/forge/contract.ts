// What a team sees on every forge. A scenario tries the merge button, and reads the comment.
import assert from "node:assert/strict";
import { changes } from "../bot/support/gitops.ts";
import type { Access, Driver } from "./driver.ts";
import type { Proposal, Team } from "./team.ts";

export interface Scenario {
  name: string;
  /** It is skipped without that. */
  needs?: keyof Access;
  run(team: Team): Promise<void>;
}

const blocked = async (team: Team, pull: Proposal, why: string) =>
  assert.ok(!(await team.merges(pull)), `It was merged, though ${why}.`);
const merged = async (team: Team, pull: Proposal, method?: string) =>
  assert.ok(await team.merges(pull, method), "The forge refused the merge.");

const SCENARIOS: Scenario[] = [
  {
    name: "a routine change can be merged, but only once its own tests have passed",
    async run(team) {
      const { branch, tip } = await team.target();
      const pull = await team.open(branch, tip, changes.release("1.1.0"), { untested: true });
      assert.match(await team.review(pull), /`1\.0\.0` → `1\.1\.0`/);
      await blocked(team, pull, "no test has run");
      await team.passTests(pull);
      await merged(team, pull);
    },
  },
  {
    name: "a push that deletes data blocks, and an acceptance covers only what it saw",
    async run(team) {
      const { branch, tip } = await team.target();
      const pull = await team.open(branch, tip, changes.release("1.1.0"));
      await team.push(pull, changes.deleteClaim("uploads"));
      assert.match(await team.review(pull), /PersistentVolumeClaim `uploads`/);
      await blocked(team, pull, "it deletes a claim");
      await team.say(pull, "/syncplan accept it has moved");
      await team.push(pull, changes.deleteClaim("archive"));
      await blocked(team, pull, "nobody accepted the second deletion");
      await team.say(pull, "/syncplan accept so has this");
      await merged(team, pull);
    },
  },
  {
    name: "an acceptance outlasts a rename, and a late event under the old name",
    async run(team) {
      const { branch, tip } = await team.target();
      const pull = await team.open(branch, tip, changes.deleteClaim("uploads"));
      await team.say(pull, "/syncplan accept it has moved");
      const late = await team.driver.pullEvent(pull.number);
      await team.whileRenamed(async () => {
        await team.push(pull, changes.release("1.1.0"));
        await team.deliver(late);
        assert.match(await team.review(pull), /Accepted by .*it has moved.*web-prod/s);
        await merged(team, pull);
      });
    },
  },
  {
    name: "a fork is planned only when someone with write access asks",
    needs: "fork",
    async run(team) {
      const { branch, tip } = await team.target();
      const pull = await team.open(branch, tip, changes.release("1.1.0"), { fromFork: true });
      assert.match(await team.review(pull), /waits for a maintainer/);
      await blocked(team, pull, "it was not planned");
      await team.say(pull, "/syncplan");
      assert.match(await team.review(pull), /`1\.0\.0` → `1\.1\.0`/);
    },
  },
  {
    name: "a deletion at the top of a stack does not reach the target",
    async run(team) {
      const { branch, tip } = await team.target();
      const lower = await team.open(branch, tip, changes.release("1.1.0"));
      const upper = await team.open(lower.branch, lower.head, changes.deleteClaim("uploads"));
      if (team.driver.stack) {
        await team.driver.stack([lower.number, upper.number]);
        await team.announce(upper);
        await blocked(team, upper, "it deletes a claim");
        assert.match(await team.review(upper), /Its own findings: `data-loss`/);
        return;
      }
      // Elsewhere it lands on the branch below, which deploys nothing.
      await merged(team, upper);
      await team.follow(lower);
      await blocked(team, lower, "it now deletes a claim");
      assert.match(await team.review(lower), /PersistentVolumeClaim `uploads`/);
    },
  },
  {
    name: "whoever pushed cannot accept where authors may not, though no webhook named them",
    needs: "secondToken",
    async run(team) {
      const { branch, tip } = await team.target((text) => text.replace("environment: prod", "environment: audited"));
      const pull = await team.open(branch, tip, changes.release("1.1.0"));
      await team.push(pull, changes.deleteClaim("uploads"), team.access.secondToken);
      await team.say(pull, "/syncplan accept it is my own", team.access.secondToken);
      assert.match(await team.review(pull), /someone other than the author/);
      await blocked(team, pull, "only its pusher accepted it");
    },
  },
];

function revertAfter(method: string): Scenario {
  return {
    name: `a revert takes back all of a ${method}, and nothing else`,
    async run(team) {
      const { branch, first, tip } = await team.target();
      const pull = await team.open(branch, method === "fast-forward" ? tip : first, {
        "chart/values-stage.yaml": "tag: 1.1.0\n",
      });
      await team.push(pull, { "chart/values-prod.yaml": "tag: 1.1.0\n" });
      await merged(team, pull, method);
      assert.equal(await team.revert(pull, tip), "", "The revert differs from the target before the merge.");
    },
  };
}

export function scenariosFor({ mergeMethods }: Pick<Driver, "mergeMethods">): Scenario[] {
  return [...SCENARIOS, ...mergeMethods.map(revertAfter)];
}
