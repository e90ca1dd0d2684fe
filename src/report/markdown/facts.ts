import type { Plan } from "../../model/plan.ts";
import { plural } from "../../model/prose.ts";
import { checklistSummary } from "../outline/checklist.ts";
import { ledgerLines } from "../outline/ledger.ts";
import type { Item, Section, SectionId } from "../outline/section.ts";
import { countFitting, inOneLine } from "../outline/text.ts";
import { type Fact, upgradeFacts } from "../outline/upgrade-facts.ts";
import { SEVERITY_ICONS } from "./blocks.ts";
import { paragraph, phrase, strong, text, write } from "./write.ts";

/** One line under the table. */
export interface FactLine {
  line: string;
  /** The lowest are shown first. Those of rank 0 always are. */
  rank: number;
  /** The section of which it says everything, and which then needs no fold. */
  replaces?: SectionId;
}

const LONGEST_LINE = 260;
/** A blocker is never folded away, so these lines may run longer. */
const LONGEST_FINDINGS = 500;

/** In the order in which they are shown. */
const RANKS: [SectionId, number][] = [
  ["deleted", 0],
  ["replaced", 0],
  ["prunable", 1],
  ["orphaned", 1],
  ["errors", 0],
  ["unchecked", 0],
  ["warnings", 0],
  ["remarks", 1],
  ["rollout", 1],
  ["charts", 1],
  ["images", 2],
  ["promotion", 1],
  ["risk", 2],
  ["anyway", 2],
];

function bullet({ label, text: prose }: Fact, icon = ""): string {
  return `- ${write(paragraph(text(icon), strong(`${label}:`), text(" "), ...phrase(prose)))}`;
}

function linesFact({ id, title, items }: Section, rank: number): FactLine {
  const texts = items.map((item) => item.text);
  const isWhole = countFitting(texts, LONGEST_LINE) === texts.length && texts.join().length < LONGEST_LINE * 2;
  const line = bullet({ label: title, text: inOneLine(texts, LONGEST_LINE) });
  return { line, rank, replaces: isWhole ? id : undefined };
}

function entriesFact({ id, title, items }: Section, worst: Item | undefined, rank: number): FactLine[] {
  const others = items.filter((item) => item !== worst);
  const [first] = others;
  if (!first) return [];
  const noun = `${others.length < items.length ? "more " : ""}${first.severity}`;
  const titles = others.map(({ lead = "" }) => lead.replace(/\.$/, ""));
  const fact =
    id === "unchecked"
      ? {
          label: title,
          text: inOneLine(
            titles.map((lead) => lead.replace(/^[^(]*\((.*)\)$/s, "$1")),
            LONGEST_LINE,
          ),
        }
      : { label: plural(others.length, noun), text: inOneLine(titles, LONGEST_FINDINGS) };
  return [{ line: bullet(fact, first.severity ? SEVERITY_ICONS[first.severity] : "❓ "), rank }];
}

/** What a reviewer needs besides the worst finding and the table, in one line each. */
export function factLines(plan: Plan, sections: Section[], worst: Item | undefined): FactLine[] {
  const own = RANKS.flatMap(([id, rank]) => {
    const section = sections.find((each) => each.id === id);
    if (!section) return [];
    return section.shape === "lines" ? linesFact(section, rank) : entriesFact(section, worst, rank);
  });
  const toDo = checklistSummary(plan);
  return [
    ...own,
    ...(toDo ? [{ line: bullet({ label: "To do", text: toDo }), rank: 1 }] : []),
    ...upgradeFacts(plan.applications).map((fact) => ({ line: bullet(fact), rank: 2 })),
    ...ledgerLines(plan).map((line) => ({ line: bullet({ label: "Checked", text: line }), rank: 0 })),
  ];
}
