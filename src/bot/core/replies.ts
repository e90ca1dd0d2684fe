import { code } from "../../model/prose.ts";
import { rules } from "../../predict/index.ts";
import { bullets, paragraph, phrase, strong, write } from "../../report/markdown/write.ts";
import { nearest } from "../../util/nearest.ts";

export function sentence(prose: string): string {
  return write(paragraph(...phrase(prose)));
}

export function help(lines: string[]): string {
  return write(paragraph(strong("syncplan's commands"), ...phrase(", for anyone with write access:")), bullets(lines));
}

export function explanation(id: string): string {
  const rule = rules.find((each) => each.id === id);
  if (!rule) {
    const guess = nearest(
      id,
      rules.map((each) => each.id),
    );
    const hint = guess ? `Did you mean ${code(guess)}?` : "Each finding names its rule.";
    return sentence(`${id ? `No rule is called ${code(id)}.` : "Say which: `/syncplan explain RULE`."} ${hint}`);
  }
  const paragraphs = [rule.summary, rule.reason, `Fix: ${rule.fix}`].map((prose) => paragraph(...phrase(prose)));
  return write(paragraph(strong(`${code(rule.id)} (${rule.severity})`)), ...paragraphs);
}
