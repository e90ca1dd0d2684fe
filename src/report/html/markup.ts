import { printable, spans } from "../outline/text.ts";

/** Markup that we wrote. Whatever else goes into a template is escaped. */
export class Markup {
  readonly source: string;
  constructor(source: string) {
    this.source = source;
  }
}

type Content = Markup | string | number | undefined | false | readonly Content[];

function serialize(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === undefined || content === false) return "";
  if (typeof content === "object") return content.map(serialize).join("");
  return printable(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function html(strings: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(String.raw({ raw: strings }, ...values.map(serialize)));
}

export function prose(text: string): Markup {
  return html`${spans(text).map((span) => (span.code ? html`<code>${span.text}</code>` : span.text))}`;
}
