import { forEachChild, parse, type ParsedScript, type SyntaxNode } from 'unbash';
import { ANY_FAILURE, failuresOf, isStrictSearch, NOT_STARTED, SEARCH_FAILED } from './script-codes.ts';

export const refuse = (cause: string): string => `{ echo 'clustervet:cause ${cause}'; exit 126; }`;

/**
 * Begins a subshell whose output is read. A reader that has seen enough, such as `head` or `grep -q`, ends its writer by
 * SIGPIPE. Under `pipefail` that would stop a healthy script, and turn `if dmesg | grep -q Xid` false just when there is
 * one. So each writer excuses it. A writer that ends with one of the `fatal` codes leaves its reader with nothing, which
 * proves nothing. So it signals the script to end.
 */
const writer = (fatal: string | undefined): string =>
  `trap 'exit 0' PIPE; trap 'case $? in 141) exit 0 ;; ${fatal ? `${fatal}) kill -USR2 $$ ;; ` : ''}esac' EXIT; `;
/** bash can run the trap while it still starts the pipe, and -e would then exit with the writer's code. */
const ON_SIGNAL = `trap "set +e; ${refuse('A search, or a program whose output the script reads, is missing or has failed. So finding nothing proves nothing. See the log.')}" USR2; `;
const EXCUSE = /^\s*\|\|\s*(true\b|:)/;
/** Follows a command whose failure would otherwise pass for another command's answer. */
const OR_END = ' || case $? in 141) exit 0 ;; *) kill -USR2 $$; exit 1 ;; esac; }';

/** Far deeper than a check's functions call each other. Each level takes one more reading of the script. */
export const MAX_CALL_DEPTH = 32;

/** What becomes of a failure at one place in a script. */
interface Place {
  /** The script allows it. */
  readonly isExcused: boolean;
  /** The script would go on as if all were well, as after `if dmesg | grep -q Xid`. */
  readonly isUnseen: boolean;
  /** Nothing at all reads the exit code of a `$(...)` here. */
  readonly isDropped: boolean;
  /** It would end a writer that may also end with an answer, such as a search that found nothing. */
  readonly isMasked: boolean;
}

const WORD_TAKERS = new Set<SyntaxNode['type']>([
  'TestCommand',
  'ArithmeticCommand',
  'Redirect',
  'HereString',
  'HereDoc',
]);

/** Of a command's substitutions, only those of a bare assignment give it their exit code. */
function takesWords(parent: SyntaxNode, child: SyntaxNode): boolean {
  if (parent.type === 'Command') return parent.name !== undefined;
  if (parent.type === 'For' || parent.type === 'Case') return child.type === 'Word';
  return WORD_TAKERS.has(parent.type);
}

function hidesFailure(parent: SyntaxNode, child: SyntaxNode, isUnseen: boolean, script: string): boolean {
  if (takesWords(parent, child)) return true;
  if (parent.type === 'If' || parent.type === 'Elif') return child === parent.clause || isUnseen;
  // `until` may be waiting for a program to succeed.
  if (parent.type === 'While') return child === parent.clause ? parent.kind === 'while' : isUnseen;
  if (parent.type !== 'AndOr' || child === parent.commands.at(-1)) return isUnseen;
  const rest = script.slice(child.end, parent.end);
  return /^\s*&&/.test(rest) || /^\s*\|\|\s*(exit|return) +0\b/.test(rest);
}

function dropsCode(parent: SyntaxNode, child: SyntaxNode, { isUnseen, isDropped }: Place): boolean {
  // -e is off in all that `if` runs, so only the last command's code is read there.
  if (parent.type === 'CompoundList') return isUnseen && child !== parent.commands.at(-1);
  return takesWords(parent, child) || (isDropped && parent.type !== 'Script' && parent.type !== 'AndOr');
}

/** The script itself acts on the child's exit code. */
function isHandled(parent: SyntaxNode, child: SyntaxNode): boolean {
  if (parent.type === 'If' || parent.type === 'Elif' || parent.type === 'While')
    return child === parent.clause;
  if (parent.type !== 'AndOr') return parent.type === 'Function';
  return parent.operators.includes(
    '||',
    parent.commands.findIndex((each) => each === child),
  );
}

/** Positions within escaped backticks are not those of the script. */
const isOpaque = ({ source, errors }: ParsedScript): boolean =>
  source !== undefined || Boolean(errors?.length);

interface Guards {
  readonly insertions: [at: number, text: string][];
  /** The commands whose failure goes unseen somewhere. */
  readonly unseenCalls: Set<string>;
  readonly functions: Set<string>;
  hasPipe: boolean;
}

function guardsFor(script: string, tree: ParsedScript, unseenFunctions: ReadonlySet<string>): Guards {
  const guards: Guards = {
    insertions: [],
    unseenCalls: new Set(unseenFunctions),
    functions: new Set(),
    hasPipe: false,
  };
  const { insertions } = guards;
  const isLenient = /\bset +\+(\w*e|o errexit)/.test(script);
  const watch = ({ pos, end }: SyntaxNode, fatal: string | undefined): void =>
    void insertions.push([pos, ` ( ${writer(fatal)}`], [end, ' )']);

  const visit = (node: SyntaxNode, around: Place): void => {
    if (node.type === 'Script' && isOpaque(node)) return void (guards.hasPipe ||= script.includes('|'));
    const isExcused = around.isExcused || EXCUSE.test(script.slice(node.end));
    const isNegated =
      node.type === 'Pipeline' && node.prefixes?.some(({ type }) => type === 'Negation') === true;
    // After `if !`, a failure takes the branch that the script has for it.
    const isUnseen =
      node.type === 'Function' ? unseenFunctions.has(node.name.value) : around.isUnseen !== isNegated;
    const place = { ...around, isExcused, isUnseen };
    if (node.type === 'Function') guards.functions.add(node.name.value);
    /** The exit codes that end the script, for the children that are writers. */
    const writers = new Map<SyntaxNode | undefined, string | undefined>();

    const isRead =
      node.type === 'CommandExpansion' ||
      node.type === 'ArithmeticCommandExpansion' ||
      (node.type === 'ProcessSubstitution' && node.operator === '<');
    const inner = isRead && node.script && !isOpaque(node.script) ? node.script : undefined;
    const first = inner?.commands[0];
    // bash and BusyBox turn -e off within $(...). The form $(<file) must stay as it is.
    if (first && !isLenient && script[first.pos] !== '<') {
      const fatal = place.isDropped && !isExcused ? failuresOf(node) : undefined;
      if (place.isDropped) writers.set(inner, fatal);
      insertions.push([first.pos, `set -e; ${fatal ? writer(fatal) : ''}`]);
    }
    // -e passes over a negated command, so `! grep Xid log` could never stop the script.
    if (isNegated) insertions.push([node.pos, '{ ']);
    if (node.type === 'Command' && node.name && isUnseen && !isExcused) {
      guards.unseenCalls.add(node.name.value);
      if (isStrictSearch(node)) watch(node, SEARCH_FAILED);
    }
    const needsEnd =
      node.type === 'Command' &&
      node.name &&
      place.isMasked &&
      !isExcused &&
      failuresOf(node) === ANY_FAILURE;
    if (needsEnd) insertions.push([node.pos, '{ ']);
    for (const each of node.type === 'Pipeline' ? node.commands.slice(0, -1) : []) {
      const fatal = isUnseen ? failuresOf(each) : NOT_STARTED;
      writers.set(each, isUnseen ? fatal : undefined);
      watch(each, isExcused ? undefined : fatal);
      guards.hasPipe = true;
    }
    forEachChild(node, (child) =>
      visit(child, {
        isExcused,
        isUnseen: hidesFailure(node, child, isUnseen, script),
        isDropped: dropsCode(node, child, place),
        isMasked: writers.has(child)
          ? (writers.get(child) ?? ANY_FAILURE) !== ANY_FAILURE
          : place.isMasked && !isNegated && !isHandled(node, child),
      }),
    );
    if (needsEnd) insertions.push([node.end, OR_END]);
    if (isNegated) insertions.push([node.end, ' || false; }']);
  };
  visit(tree, { isExcused: isLenient, isUnseen: false, isDropped: false, isMasked: false });
  return guards;
}

interface Guarded {
  /** The script as it is run, on the same lines. */
  readonly source: string;
  /** It has or may have one. */
  readonly hasPipe: boolean;
  /** Its functions call each other too deeply for all of them to be guarded. */
  readonly isTooDeep: boolean;
}

export function guarded(script: string): Guarded {
  const tree = parse(script);
  let known = new Set<string>();
  let guards = guardsFor(script, tree, known);
  const unseenFunctions = (): string[] =>
    [...guards.functions].filter((name) => guards.unseenCalls.has(name));
  // A function is defined before the calls that show how it is used, and may call others.
  for (let depth = 0; known.size < unseenFunctions().length && depth < MAX_CALL_DEPTH; depth += 1) {
    known = new Set(unseenFunctions());
    guards = guardsFor(script, tree, known);
  }
  const insertions = guards.insertions.sort(([a], [b]) => a - b);
  const pieces = insertions.map(
    ([at, added], index) => script.slice(insertions[index - 1]?.[0] ?? 0, at) + added,
  );
  const signals = insertions.some(([, added]) => added.includes('USR2'));
  return {
    source: (signals ? ON_SIGNAL : '') + pieces.join('') + script.slice(insertions.at(-1)?.[0] ?? 0),
    hasPipe: guards.hasPipe,
    isTooDeep: known.size < unseenFunctions().length,
  };
}
