/** The request cannot be planned at all: an unknown ref, a bad configuration, a limit. The message is for the user. */
export class UnusableInput extends Error {
  override readonly name = "UnusableInput";
}
