/** Whether an error's text is how Node or Git says that the machine lacks space, memory, files or processes. */
export function isExhaustion(text: string): boolean {
  return /\bE(NOSPC|DQUOT|MFILE|NFILE|NOMEM|AGAIN)\b|No space left|quota exceeded|Cannot allocate memory|cannot fork/.test(
    text,
  );
}
