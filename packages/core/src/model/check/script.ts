import { posix } from 'node:path';
import { text } from '../../base/input/schemas.ts';
import { faultOf, isBlank } from './command.ts';
import { guarded, MAX_CALL_DEPTH } from './script-guards.ts';
import { refuse } from './script-traps.ts';

/** Linux takes 128 KiB in one argument. */
const MAX_BYTES = 120 * 1024;
const SHELL = /^(sh|bash|dash|ash)$/;
/** These read a program from standard input, given `-`. */
const INTERPRETER = /^(python[\d.]*|perl|ruby|node)$/;

/**
 * Takes the script, then the shebang's options. A shell exits with 2 for a syntax error, which `exitCodes` may call a
 * failure of the node, so the syntax is checked first.
 */
const launcher = (needsBash: boolean, hasPipe: boolean): string =>
  [
    'script=$1; shift',
    'if command -v bash >/dev/null; then set -- bash -O extglob "$@" -o pipefail',
    ...(needsBash
      ? [`else ${refuse('The script asks for bash. Use an image that has it.')}`]
      : [
          'elif (set -o pipefail) 2>/dev/null; then set -- sh "$@" -o pipefail',
          hasPipe
            ? `else ${refuse('This sh cannot see a failure within a pipe. Use an image with bash or BusyBox.')}`
            : 'else set -- sh "$@"',
        ]),
    'fi',
    `printf '%s\\n' "$script" | "$@" -n || ${refuse('The script has a syntax error. See its log.')}`,
    // Under systemd SIGPIPE may be ignored, and a writer would then fail with an error of its own.
    'if env --default-signal=PIPE true 2>/dev/null; then set -- env --default-signal=PIPE "$@"; fi',
    'exec "$@" -e -c "$script" script',
  ].join('\n');

/** The interpreter and options of a shebang line. */
function shebangOf(script: string): [string, ...string[]] {
  const words = /^#!(.*)/.exec(script)?.[1]?.match(/\S+/g) ?? [];
  const given = posix.basename(words[0] ?? '') === 'env' ? words.slice(words[1] === '-S' ? 2 : 1) : words;
  const [program = 'sh', ...options] = given;
  return [program, ...options.filter((option) => !/^--?$/.test(option))];
}

function prepare(script: string): { readonly command: string[]; readonly isTooDeep: boolean } {
  const [program, ...options] = shebangOf(script);
  const name = posix.basename(program);
  if (!SHELL.test(name)) {
    const feed = `script=$1; shift; printf '%s\\n' "$script" | "$@" -`;
    return { command: ['sh', '-c', feed, 'sh', script, program, ...options], isTooDeep: false };
  }
  const { source, hasPipe, isTooDeep } = guarded(script);
  return { command: ['sh', '-c', launcher(name === 'bash', hasPipe), 'sh', source, ...options], isTooDeep };
}

/** The command that runs a script, and stops at its first failure. It always starts with `sh`. */
export const scriptCommand = (script: string): string[] => prepare(script).command;

function faultOfScript(script: string): string | undefined {
  const name = posix.basename(shebangOf(script)[0]);
  if (isBlank(script)) return 'expected a script with a command in it, since an empty one would always pass';
  if (!SHELL.test(name) && !INTERPRETER.test(name))
    return 'expected a shebang of sh, bash, python, perl, ruby or node. Put another script under "files", and run it by "command"';
  const { command, isTooDeep } = prepare(script);
  if (command.some((part) => Buffer.byteLength(part) > MAX_BYTES))
    return 'expected at most 120 KiB. Put a longer script under "files", or in the image';
  if (isTooDeep)
    return `expected functions that call each other at most ${MAX_CALL_DEPTH} deep. Put this script under "files", and run it by "command"`;
  return SHELL.test(name) ? faultOf(['sh', '-c', script]) : undefined;
}

export const scriptSchema = text
  .transform((script) => script.replace(/\r\n?/g, '\n').replace(/^\s+(?=#!)|^\uFEFF/, ''))
  .superRefine((script, context) => {
    const fault = faultOfScript(script);
    if (fault) context.addIssue(fault);
  });
