import { hash } from "node:crypto";
import type { Change, ForgeDouble, Webhook } from "../../test/bot/support/double.ts";
import { changes, gitops } from "../../test/bot/support/gitops.ts";

export const WEBHOOKS = 1000;
export const PULLS = 100;
export const INSTALLATIONS = 10;
const PUSHES = 3;

export function random(seed: number) {
  let drawn = 0;
  return () => Number.parseInt(hash("sha1", `${seed}/${drawn++}`).slice(0, 8), 16) / 2 ** 32;
}

export interface Expected {
  pull: Change;
  state: "success" | "failure";
}

/**
 * Each pull request is pushed three times, and its verdict flips with every push, so a stale result is a wrong one.
 * Each step gives a webhook: a push, or else any event so far, again or late. Half of the later pushes are told of late.
 */
export function traffic(forge: ForgeDouble, next: () => number) {
  const files = (url: string) => ({ ...gitops(url), ".syncplan.yaml": "riskLabel: true\n" });
  const projects = Array.from({ length: INSTALLATIONS }, (_, i) => forge.addProject(files, { installation: i + 1 }));
  const pulls: Expected[] = [];
  const steps: { at: number; step: () => Webhook }[] = [];

  for (let i = 0; i < PULLS; i++) {
    const project = projects[i % INSTALLATIONS];
    const pull = forge.openPull(project, changes.readme, { open: false });
    // One in ten is the top of a stack, whose bottom changes nothing.
    if (i % 10 === Math.floor(i / 10)) {
      const below = { ...pull, branch: `below-${i}`, head: project.git.tip() };
      Object.assign(pull, { target: below.branch, stack: [below, pull] });
    }
    const fails = (push: number) => (i + push) % 2 === 1;
    // Made beforehand, so that Git does not upset the pace.
    const heads = Array.from({ length: PUSHES }, (_, push) => {
      const files = { ...changes.release(`2.${i}.${push}`), ...(fails(push) && changes.deleteClaim("uploads")) };
      return project.git.commit(`refs/prepared/${i}/${push}`, files, "refs/heads/main");
    });
    pulls.push({ pull, state: fails(PUSHES - 1) ? "failure" : "success" });

    const events: Webhook[] = [];
    const unsent: Webhook[] = [];
    const start = next() * 0.7;
    const times = Array.from({ length: WEBHOOKS / PULLS }, () => start + next() * 0.3).sort((a, b) => a - b);
    for (const [index, at] of times.entries()) {
      const step = () => {
        if (index % 3 !== 0 || events.length === PUSHES)
          return unsent.pop() ?? events[Math.floor(next() * events.length)];
        Object.assign(pull, { open: true, head: heads[events.length] });
        project.git.point(`refs/pull/${pull.number}/head`, pull.head);
        const event = forge.pullEvent(pull, events.length === 0 ? "opened" : "pushed");
        events.push(event);
        if (events.length === 1 || next() > 0.5) return event;
        unsent.push(event);
        return events[0];
      };
      steps.push({ at, step });
    }
  }
  return { pulls, steps: steps.sort((a, b) => a.at - b.at).map(({ step }) => step) };
}

export function isRight(forge: ForgeDouble, { pull, state }: Expected) {
  const comments = forge.botComments(pull);
  return (
    comments.length === 1 && comments[0].includes(pull.head.slice(0, 7)) && forge.statuses(pull).at(-1)?.state === state
  );
}
