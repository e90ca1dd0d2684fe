import { distance } from "fastest-levenshtein";

/** The known word that `word` is most likely a slip for. By default, about a third of its letters may differ. */
export function nearest(
  word: string,
  known: Iterable<string>,
  most = Math.max(2, word.length / 3),
): string | undefined {
  let best: { candidate: string; score: number } | undefined;
  for (const candidate of [...known].sort()) {
    const score = distance(word.toLowerCase(), candidate.toLowerCase());
    if (candidate !== word && score <= most && (!best || score < best.score)) best = { candidate, score };
  }
  return best?.candidate;
}

/** Whether it is all but one of these names. One that differs in a digit is another instance, and no slip. */
export function isSlip(name: string, known: readonly string[]): boolean {
  const letters = (word: string): string => [...word].sort().join();
  const meant =
    nearest(name, known, name.length > 4 ? 2 : 1) ??
    known.find((other) => other !== name && letters(other) === letters(name));
  return meant !== undefined && meant.replace(/\d/g, "") !== name.replace(/\d/g, "");
}
