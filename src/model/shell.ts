/** Names come from the pull request, so each word that a shell would read into is quoted. */
export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/\p{Cc}/gu, " ").replaceAll("'", "'\\''")}'`;
}

export function command(...words: string[]): string {
  return words.map(quote).join(" ");
}
