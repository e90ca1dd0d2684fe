import pc from "picocolors";
import type { Plan } from "../model/plan.ts";
import { ledgerLines } from "./outline/ledger.ts";
import type { ReportOptions } from "./outline/options.ts";
import { outline } from "./outline/outline.ts";
import type { Block, Item, Section } from "./outline/section.ts";
import { type Cell, columnsOf, sharedRows } from "./outline/table.ts";
import { plain, printable, spans } from "./outline/text.ts";
import { headline, totals } from "./outline/verdict.ts";

type Colors = ReturnType<typeof pc.createColors>;

const verdictColors = { pass: "green", warn: "yellow", fail: "red", incomplete: "magenta" } as const;
const toneColors = { bad: "red", unsure: "magenta" } as const;
const severityColors = { error: "red", warning: "yellow", note: "blue" } as const;

export function terminal(plan: Plan, options: ReportOptions): string {
  const colors = pc.createColors(options.color ?? false);
  const verdict = colors.bold(
    colors[verdictColors[plan.verdict]](`${plan.verdict.toUpperCase()}: ${plain(headline(plan))}`),
  );
  const sections = outline(plan, options);
  const paragraphs = [
    [verdict, plain(totals(plan)), ...ledgerLines(plan).map(plain), ...(options.notices ?? []).map(plain)],
    table(plan, colors),
    ...sections.map((each) => section(each, colors)),
    // A long diff scrolls the top away.
    ...(sections.some(({ id }) => id === "diff") ? [[verdict]] : []),
  ];
  return `${paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}

function prose(text: string, colors: Colors): string {
  const code = (name: string): string => (colors.isColorSupported ? colors.cyan(name) : `\`${name}\``);
  return spans(text)
    .map((span) => (span.code ? code(span.text) : span.text))
    .join("");
}

function table(plan: Plan, colors: Colors): string[] {
  const columns = columnsOf(plan);
  const rows = sharedRows(plan, Number.POSITIVE_INFINITY);
  if (rows.length === 0) return [];
  const grid: Cell[][] = [columns.map((text) => ({ text })), ...rows.map(({ cells }) => cells)];
  const widths = columns.map((_, i) => grid.reduce((most, row) => Math.max(most, plain(row[i]?.text ?? "").length), 0));
  return grid.map((row, index) => {
    const cells = row.map(({ text, tone }, i) => {
      const padded = plain(text).padEnd(i === columns.length - 1 ? 0 : (widths[i] ?? 0));
      return tone ? colors[toneColors[tone]](padded) : padded;
    });
    return index === 0 ? colors.dim(cells.join("  ")) : cells.join("  ").trimEnd();
  });
}

function section({ title, shape, items }: Section, colors: Colors): string[] {
  const body = items.flatMap((item, index) => [
    ...(shape === "entries" && index > 0 ? [""] : []),
    ...entry(item, colors),
  ]);
  return [colors.bold(colors.underline(title)), ...indent(body)];
}

function entry({ severity, lead, text, blocks = [] }: Item, colors: Colors): string[] {
  const body = blocks.flatMap((each) => block(each, colors));
  const heading = lead === undefined ? "" : colors.bold(prose(lead, colors));
  if (!severity) return [`${heading} ${prose(text, colors)}`.trim(), ...indent(body)];
  return [`${colors[severityColors[severity]](`${severity}:`)} ${heading}`, ...indent([prose(text, colors), ...body])];
}

function block(content: Block, colors: Colors): string[] {
  switch (content.type) {
    case "text":
    case "fix":
      return [prose(content.text, colors)];
    case "list":
      return content.lines.map((line, index) => `${content.ordered ? `${index + 1}.` : "-"} ${prose(line, colors)}`);
    case "code": {
      const lines = printable(content.code).trimEnd().split("\n");
      if (content.language !== "diff")
        return [
          ...[content.label, content.note].flatMap((line) => (line ? prose(line, colors) : [])),
          ...indent(lines),
        ];
      const paints: Record<string, Colors["red"]> = { "+": colors.green, "-": colors.red, "@": colors.dim };
      return lines.map((line) => paints[line.charAt(0)]?.(line) ?? line);
    }
  }
}

function indent(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}
