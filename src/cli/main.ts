#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import { UnusableInput } from "../load/errors.ts";

const UNUSABLE = 2;
const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

// Each command imports its own file when it runs, so that `plan` never loads a forge's library.
// A command sets `process.exitCode`; an `UnusableInput` that it throws is printed without a stack.
const program = new Command("syncplan")
  .description("Says what Argo CD will do with a change, and whether it can be undone.")
  .version(version)
  .showHelpAfterError("Run with --help for the options.")
  .exitOverride();

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : UNUSABLE;
  else {
    console.error(error instanceof UnusableInput ? `syncplan: ${error.message}` : error);
    process.exitCode = UNUSABLE;
  }
}
