import { forEachChild, type Command, type SyntaxNode } from 'unbash';

/** Exit codes, as patterns of `case`. */
export const ANY_FAILURE = '[!0]*';
export const NOT_STARTED = '126 | 127';
export const SEARCH_FAILED = '[2-9] | ??*';

/** The commands that answer by their exit code, each with the codes that are failures. The most lenient is first. */
const ANSWERS: readonly [RegExp, string][] = [
  // dash says by 127 that it has found no such program.
  [/^(command -[vV]|type) /, '126'],
  [/^systemctl (\S+ )*is-[a-z]/, NOT_STARTED],
  // These exit with 1 when they have only found nothing, a difference or a falsehood.
  [/^(\w{0,2}grep|rg|pidof|which|lsof|fuser|diff|cmp|expr|test|\[) /, SEARCH_FAILED],
];
/** These run the command that follows their own arguments, and pass on its exit code. */
const WRAPPER = /^(sudo|env|timeout|nice|ionice|stdbuf|taskset|numactl|nsenter|chroot|busybox|command)$/;
/** An option, a number, a variable or a signal. */
const OF_WRAPPER = /^(-|\d|\w+=|[A-Z]+$)/;
const IN_BIN = /^\/(\S+\/)?s?bin\//;

/** The command, and what each wrapper in it runs. */
function invocationsOf({ name, args }: Command): string[] {
  const words = [name, ...args].map((word) =>
    word?.type === 'Word' ? word.value.replace(IN_BIN, '').replaceAll(' ', '_') : '',
  );
  const starts = [0];
  for (let at = 0; starts.length < 8 && WRAPPER.test(words[at] ?? ''); starts.push(at)) {
    at += words[at] === 'chroot' ? 2 : 1;
    while (OF_WRAPPER.test(words[at] ?? '')) at += 1;
  }
  return starts.map((start) => `${words.slice(start).join(' ')} `);
}

/** Its exit code only chooses a branch, and is never that of the `if` or the loop. */
export const isCondition = (parent: SyntaxNode, child: SyntaxNode): boolean =>
  (parent.type === 'If' || parent.type === 'Elif' || parent.type === 'While') && child === parent.clause;

/** A `grep` that fails for a file it cannot read. With -s, a file may be missing. */
export const isStrictSearch = (command: Command): boolean =>
  invocationsOf(command).some((each) => /^[efz]?grep /.test(each) && !/ -[a-zA-Z]*s/.test(each));

function rowOf(node: SyntaxNode): number {
  const isTest = node.type === 'TestCommand' || node.type === 'ArithmeticCommand';
  if (node.type === 'Command' && node.name) {
    const invocations = invocationsOf(node);
    const row = ANSWERS.findIndex(([kind]) => invocations.some((each) => kind.test(each)));
    return row === -1 ? ANSWERS.length : row;
  }
  let row = ANSWERS.length - Number(isTest);
  forEachChild(node, (child) => {
    if (!isCondition(node, child)) row = Math.min(row, rowOf(child));
  });
  return row;
}

/** The exit codes that are failures, whichever of the commands here gave them. */
export const failuresOf = (node: SyntaxNode): string => ANSWERS[rowOf(node)]?.[1] ?? ANY_FAILURE;
