import type { RenderFailure } from "../model/inputs/render.ts";
import type { Location } from "../model/location.ts";
import type { UncheckedCause } from "../model/unchecked.ts";
import { describeCauses } from "../model/wording/unchecked.ts";

/** The request cannot be planned at all: an unknown ref, a bad configuration, a limit. The message is for the user. */
export class UnusableInput extends Error {
  override readonly name = "UnusableInput";
}

/** Argo CD would fail here too. */
export class Refused extends Error {
  override readonly name = "Refused";
  override readonly cause: RenderFailure["cause"];
  readonly location: Location | undefined;

  constructor(message: string, location?: Location, cause: RenderFailure["cause"] = "tool") {
    super(message);
    this.location = location;
    this.cause = cause;
  }
}

/** We cannot tell what Argo CD would do. */
export class NotChecked extends Error {
  override readonly name = "NotChecked";
  override readonly cause: UncheckedCause;

  constructor(cause: UncheckedCause) {
    super(describeCauses(cause));
    this.cause = cause;
  }
}

export type LoadError = Refused | NotChecked;

/** Returns a `LoadError` instead of throwing it, so that one broken Application never hides the others. */
export function attempt<T>(work: Promise<T>): Promise<T | LoadError> {
  return work.catch((error) => {
    if (error instanceof Refused || error instanceof NotChecked) return error;
    if (![TypeError, RangeError, SyntaxError].some((type) => error instanceof type)) throw error;
    // Input that we did not foresee. The message may quote it, so only the place is given.
    const place = /at (\S+)/.exec(error.stack.slice(String(error).length))?.[1];
    return new NotChecked({ kind: "bug", error: error.name, place: place?.replace(/.*\//, "") ?? "an unknown place" });
  });
}

/** For an error in a source of Applications: even a refusal leaves them unknown. */
export function causeOf(error: LoadError): UncheckedCause {
  return error instanceof NotChecked ? error.cause : { kind: "invalid-source", output: error.message };
}
