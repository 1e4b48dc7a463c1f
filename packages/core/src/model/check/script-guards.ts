import { forEachChild, parse, type ParsedScript, type SyntaxNode } from 'unbash';
import {
  ANY_FAILURE,
  failuresOf,
  isCondition,
  isStrictSearch,
  NOT_STARTED,
  SEARCH_FAILED,
} from './script-codes.ts';
import {
  asWriter,
  GOES_ON,
  mustRead,
  mustSucceed,
  ON_SIGNAL,
  STOPS,
  writer,
  type Around,
} from './script-traps.ts';

const EXCUSE = /^\s*\|\|\s*(true\b|:)/;
const JUMP = /^(break|continue|return)$/;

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
  /** In a writer that may end with an answer, such as a search that found nothing: the exit codes that are none. */
  readonly masked: string | undefined;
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
  if (parent.type !== 'AndOr') return parent.type === 'Function' || isCondition(parent, child);
  const index = parent.commands.findIndex((each) => each === child);
  return parent.operators.includes('||', index);
}

/** The files that a command reads by `<`, as they are written, unless looking at them would run something. */
function inputsOf(node: SyntaxNode): string[] {
  const redirects = node.type === 'Command' || node.type === 'Redirected' ? node.redirects : [];
  return redirects.flatMap((each) => {
    const file = each.type === 'Redirect' && each.operator === '<' ? each.target?.text : undefined;
    return file === undefined || /[(`\n]|^\/dev\/(tcp|udp)\//.test(file) ? [] : file;
  });
}

/** What a node needs around it, the outermost first, so that its failure cannot pass for an answer. */
function guardsOf(node: SyntaxNode, { isUnseen, masked }: Place): Around[] {
  const inputs = inputsOf(node).map(mustRead);
  if (node.type === 'Redirected') return masked ? inputs : [];
  if (node.type !== 'Command') return [];
  if (masked) {
    const fatal = failuresOf(node);
    if (fatal === ANY_FAILURE) return JUMP.test(node.name?.value ?? '') ? [] : [mustSucceed(masked)];
    if (node.name) return [...inputs, asWriter(fatal)];
  }
  return isUnseen && isStrictSearch(node) ? [...inputs, asWriter(SEARCH_FAILED)] : [];
}

const STOPPED_BY_ERREXIT = new Set<SyntaxNode['type']>([
  'Command',
  'Pipeline',
  'AndOr',
  'Subshell',
  'TestCommand',
  'ArithmeticCommand',
]);

/** A search that finds nothing in the first of several files must not keep a writer from the others. */
const mayAnswerEarly = (parent: SyntaxNode, node: SyntaxNode): boolean =>
  node.type === 'Statement' &&
  !node.background &&
  !(parent.type === 'Script' && node === parent.commands.at(-1)) &&
  STOPPED_BY_ERREXIT.has(node.command.type) &&
  failuresOf(node) !== ANY_FAILURE;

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

  const visit = (node: SyntaxNode, around: Place, given: readonly Around[]): void => {
    if (node.type === 'Script' && isOpaque(node)) return void (guards.hasPipe ||= script.includes('|'));
    const isExcused = around.isExcused || EXCUSE.test(script.slice(node.end));
    const isNegated =
      node.type === 'Pipeline' && node.prefixes?.some(({ type }) => type === 'Negation') === true;
    // After `if !`, a failure takes the branch that the script has for it.
    const isUnseen =
      node.type === 'Function' ? unseenFunctions.has(node.name.value) : around.isUnseen !== isNegated;
    const place = {
      ...around,
      isExcused,
      isUnseen,
      masked: isExcused || isNegated ? undefined : around.masked,
    };
    if (node.type === 'Function') guards.functions.add(node.name.value);
    if (node.type === 'Command' && node.name && isUnseen && !isExcused)
      guards.unseenCalls.add(node.name.value);
    const arounds = [...given, ...(isNegated ? [STOPS] : []), ...(isExcused ? [] : guardsOf(node, place))];
    for (const [before] of arounds) insertions.push([node.pos, before]);

    /** The children whose exit code nothing reads, each with the codes that end the script. */
    const writers = new Map<SyntaxNode | undefined, string | undefined>();
    const isRead =
      node.type === 'CommandExpansion' ||
      node.type === 'ArithmeticCommandExpansion' ||
      (node.type === 'ProcessSubstitution' && node.operator === '<');
    const inner = isRead && node.script && !isOpaque(node.script) ? node.script : undefined;
    const first = inner?.commands[0];
    // The form $(<file) must stay as it is.
    if (first && script[first.pos] === '<') writers.set(inner, undefined);
    else if (first && isExcused) insertions.push([first.pos, 'set +e; ']);
    else if (first) {
      if (place.isDropped) writers.set(inner, failuresOf(node));
      // bash and BusyBox turn -e off within $(...).
      insertions.push([first.pos, `set -e; ${place.isDropped ? writer(writers.get(inner)) : ''}`]);
    }
    const piped = new Set<SyntaxNode>(node.type === 'Pipeline' ? node.commands.slice(0, -1) : []);
    for (const each of piped) writers.set(each, isUnseen && !isExcused ? failuresOf(each) : undefined);
    guards.hasPipe ||= piped.size > 0;

    forEachChild(node, (child) => {
      const fatal = writers.get(child);
      const inherited = isHandled(node, child) ? undefined : place.masked;
      const masked = writers.has(child) ? (fatal === ANY_FAILURE ? undefined : fatal) : inherited;
      const within = {
        isExcused,
        isUnseen: hidesFailure(node, child, isUnseen, script),
        isDropped: dropsCode(node, child, place),
        masked,
      };
      visit(child, within, [
        ...(piped.has(child) ? [asWriter(isExcused ? undefined : (fatal ?? NOT_STARTED))] : []),
        ...(masked && mayAnswerEarly(node, child) ? [GOES_ON] : []),
      ]);
    });
    for (const [, after] of arounds.toReversed()) insertions.push([node.end, after]);
  };
  visit(tree, { isExcused: isLenient, isUnseen: false, isDropped: false, masked: undefined }, []);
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
