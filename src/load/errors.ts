import type { Location } from "../model/location.ts";
import type { RenderFailure } from "../model/render.ts";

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

/** We cannot tell what Argo CD would do. The message gives the reason and the remedy. */
export class NotChecked extends Error {
  override readonly name = "NotChecked";
}

export type Setback = Refused | NotChecked;

export function isSetback(error: unknown): error is Setback {
  return error instanceof Refused || error instanceof NotChecked;
}

/** Returns a setback instead of throwing it, so that one broken Application never hides the others. */
export function attempt<T>(work: Promise<T>): Promise<T | Setback> {
  return work.catch((error) => (isSetback(error) ? error : Promise.reject(error)));
}
