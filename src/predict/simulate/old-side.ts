import type { ApplicationInput } from "../../model/inputs/inputs.ts";
import type { Render } from "../../model/inputs/render.ts";
import type { UncheckedCause } from "../../model/unchecked.ts";

/** Argo CD itself says that it cannot render the Application. */
function failsInArgoCd({ live }: ApplicationInput): boolean {
  return live?.checked === true && live.conditions.some(({ type }) => type === "ComparisonError");
}

/**
 * Why nothing says what an Application has deployed now. A failure of ours on the target branch is no proof that
 * Argo CD fails there: it may have values, APIs or a plugin that we lack.
 */
export function whyOldSideIsUnknown(input: ApplicationInput): UncheckedCause | undefined {
  const before = input.base?.renders.base;
  if (before?.status === "unchecked") return before.cause;
  if (before?.status !== "failed") return undefined;
  const after = input.head?.renders.head;
  if (after?.status === "failed")
    return failsInArgoCd(input) ? undefined : { kind: "fails-on-both-sides", output: after.message };
  return input.base?.lastRendered || input.live?.checked
    ? undefined
    : { kind: "old-side-fails", output: before.message };
}

/** Against an unknown old side every object would look new, so neither side is simulated. A new failure still counts. */
export function comparableRender(input: ApplicationInput, render: Render | undefined): Render | undefined {
  const cause = whyOldSideIsUnknown(input);
  if (!cause || !render) return render;
  const isNewFailure = render.status === "failed" && input.base?.renders.base?.status === "unchecked";
  return isNewFailure ? render : { status: "unchecked", cause };
}
