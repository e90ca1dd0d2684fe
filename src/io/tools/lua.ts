import { runInNewContext } from "node:vm";
import * as z from "zod";
import type { Lua, ScriptResult } from "../../model/argocd/health-script.ts";

const MOST_BYTES = 64 * 2 ** 20;
/** A limit on instructions ends a loop in Lua. This timeout ends a slow built-in, such as a pattern that backtracks. */
const TIMEOUT_MS = 2000;

/**
 * Runs a script as `util/lua/lua.go` of Argo CD does. The script sees only copies of pure functions. If it reaches for
 * anything else that Argo CD would give it, such as the clock, there is no result.
 */
const RUNNER = `
local function words(text)
  local set = {}
  for word in text:gmatch("%S+") do set[word] = true end
  return set
end
local BASE = words "assert error ipairs next pairs pcall rawequal rawget rawset select tonumber tostring type xpcall"
local WITHHELD = words [[_G _VERSION collectgarbage dofile getfenv getmetatable load loadfile loadstring module newproxy
  os package require setfenv setmetatable]]
local WITHHELD_IF_OPEN = words "channel coroutine debug io"
local STRINGS = getmetatable("")

return function(source, isOpen, object)
  local isUnknown, readsStatus = false, false
  local function library(functions)
    local copy = {}
    for name, value in pairs(functions) do copy[name] = value end
    copy.random, copy.randomseed = nil, nil
    return setmetatable(copy, { __index = function() isUnknown = true end })
  end
  local globals = { obj = object, table = library(table), unpack = table.unpack, print = function() end }
  globals.table.getn = rawlen
  for name in pairs(BASE) do globals[name] = _G[name] end
  if isOpen then globals.string, globals.math = library(string), library(math) end
  setmetatable(globals, { __index = function(_, name)
    isUnknown = isUnknown or WITHHELD[name] or isOpen and WITHHELD_IF_OPEN[name] or false
  end })
  local status = object.status
  object.status = nil
  setmetatable(object, { __index = function(_, name)
    if name == "status" then readsStatus = true return status end
  end })

  local script, complaint = load(source, "=script", "t", globals)
  if not script then return { stage = "compile", message = complaint, readsStatus = false } end
  local thread = coroutine.create(script)
  local function stop()
    isUnknown = true
    debug.sethook(thread, stop, "", 1)
    error("too long")
  end
  debug.sethook(thread, stop, "", 1000000)
  debug.setmetatable("", isOpen and { __index = globals.string } or nil)
  local ended, result = coroutine.resume(thread)
  debug.setmetatable("", STRINGS)
  if isUnknown then return nil end
  if not ended then return { stage = "run", message = type(result) == "string" and result or "", readsStatus = readsStatus } end
  if result ~= nil and type(result) ~= "table" then
    return { stage = "run", message = "it returns a " .. type(result) .. ", not a table", readsStatus = readsStatus }
  end
  return { status = result and type(result.status) == "string" and result.status or nil, readsStatus = readsStatus }
end`;

const resultSchema = z.object({
  status: z.string().optional(),
  stage: z.enum(["compile", "run"]).optional(),
  message: z.string().default(""),
  readsStatus: z.boolean(),
});

/** The errors that Argo CD's Lua 5.1 throws just as our 5.4 does. None of their messages quotes a value. */
const THROWN_BY_BOTH =
  /^(it returns a \w+, not a table|line \d+: (attempt to (index|call|concatenate|perform arithmetic on|get length of) a nil value|attempt to index a string value|attempt to compare \w+ with \w+|bad argument #1 to '\w+( iterator)?' \(table expected, got (nil|no value)\))( \((field|global|local|upvalue|method|constant) '[\w?]+'\))?)$/;
/** Syntax errors of Lua 5.4 alone: Argo CD's 5.1 takes any character after a backslash. */
const REFUSED_BY_OURS_ONLY = /escape|hexadecimal digit|missing '\{'|memory|too many|overflow/;

function toResult(returned: unknown): ScriptResult | undefined {
  const parsed = resultSchema.safeParse(returned).data;
  if (!parsed) return undefined;
  const { stage, status, readsStatus } = parsed;
  if (!stage) return { status, readsStatus };
  const message = parsed.message.replace(/^script:(\d+):/, "line $1:");
  const isShared = stage === "compile" ? !REFUSED_BY_OURS_ONLY.test(message) : THROWN_BY_BOTH.test(message);
  return isShared ? { error: { stage, message }, readsStatus } : undefined;
}

/** Real Lua, in WebAssembly with no access to the machine, as a pure function. */
export async function loadLua(): Promise<Lua> {
  const { LuaFactory } = await import("wasmoon");
  const engine = await new LuaFactory().createEngine({ enableProxy: false, traceAllocations: true });
  engine.global.setMemoryMax(MOST_BYTES);
  const runner: (...args: unknown[]) => unknown = engine.doStringSync(RUNNER);
  const known = new Map<string, ScriptResult | undefined>();
  let isBroken = false;
  return ({ source, useOpenLibs }, object) => {
    const text = JSON.stringify(object, (_, value) => value ?? undefined);
    const key = `${useOpenLibs}\0${source}\0${text}`;
    if (isBroken || known.has(key)) return known.get(key);
    try {
      const run = (): unknown => runner(source, useOpenLibs, JSON.parse(text));
      known.set(key, toResult(runInNewContext("run()", { run }, { timeout: TIMEOUT_MS })));
    } catch {
      // It was stopped in the middle of an instruction.
      isBroken = true;
    }
    return known.get(key);
  };
}
