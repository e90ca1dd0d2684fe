export type Language = "JSON" | "YAML" | "TOML" | "XML" | "PromQL";

/** Why a text does not parse. */
export interface SyntaxFault {
  line: number;
  /** A few words of the parser's, which may name a key or a tag. */
  reason: string;
}

/** Reads a text with its language's own parser. Undefined if it parses. */
export type SyntaxCheck = (language: Language, text: string) => SyntaxFault | undefined;
