import { expect, it } from "vitest";
import { shiftClock } from "../../src/load/render/core/unstable.ts";

const shifted = (template) => shiftClock("templates/a.yaml", Buffer.from(template)).toString();

it.for([
  '{{ "now" }}',
  '{{`{"a":{"b":1}},"legend":"{{code`}} {{`","from":"now-6h"}`}}',
  "{{ `now` }}",
  "{{ .Values.now }}",
])("leaves the word alone in %s", (template) => {
  expect(shifted(template)).toBe(template);
});

it("moves the clock after a string that holds braces", () => {
  expect(shifted("{{ printf `}}%s` now }}")).toMatch(/^\{\{ printf `\}\}%s` \(dateModify "\w+" now\) \}\}$/);
});
