// What the tables of forms share. A form is one way in which a fault appears, or nearly does.
import { describe, expect, test } from "vitest";
import { fires } from "./fires.ts";

/** `flags` has, by name, a change and what its finding must say. `passes` has the near misses. */
export function testForms(forms) {
  describe.for(Object.entries(forms))("%s", ([rule, { flags, passes }]) => {
    test.for(Object.entries(flags))("flags %s", async ([, [change, words]]) => {
      const plan = await change();
      const found = [plan, ...plan.applications].flatMap(({ findings }) => findings).filter((one) => one.rule === rule);
      expect(fires(rule, plan)).toBe(true);
      expect(found.map(({ title, message }) => `${title}. ${message}`).join("\n")).toMatch(words);
    });
    test.for(Object.entries(passes))("lets %s through", async ([, change]) => {
      expect(fires(rule, await change())).toBe(false);
    });
  });
}
