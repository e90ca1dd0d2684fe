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
