import { ANY_FAILURE } from './script-codes.ts';

export const refuse = (cause: string): string => `{ echo 'clustervet:cause ${cause}'; exit 126; }`;

/** Ends the whole script, from any of its subshells. */
const SIGNAL = 'kill -USR2 $$';

/** bash can run the trap while it still starts the pipe, and -e would then exit with the writer's code. */
export const ON_SIGNAL = `trap "set +e; ${refuse('A search, or a program whose output the script reads, is missing or has failed. So finding nothing proves nothing. See the log.')}" USR2; `;

const onExit = (fatal: string | undefined): string =>
  `trap 'case $? in 141) exit 0 ;; ${fatal ? `${fatal}) ${SIGNAL} ;; ` : ''}esac' EXIT; `;

/**
 * Begins a subshell whose output is read. A reader that has seen enough, such as `head` or `grep -q`, ends its writer by
 * SIGPIPE. Under `pipefail` that would stop a healthy script, and turn `if dmesg | grep -q Xid` false just when there is
 * one. So each writer excuses it. A writer that ends with one of the `fatal` codes leaves its reader with nothing, which
 * proves nothing. So it signals the script to end.
 */
export const writer = (fatal: string | undefined): string => `trap 'exit 0' PIPE; ${onExit(fatal)}`;

/** What goes before a command, and what goes after it. */
export type Around = readonly [before: string, after: string];

export const asWriter = (fatal: string | undefined): Around => [` ( ${writer(fatal)}`, ' )'];

/** Makes any failure of one command fatal, in a writer that has other `fatal` codes. `||` would turn -e off in a function. */
export const mustSucceed = (fatal: string): Around => [
  `{ ${onExit(ANY_FAILURE)}`,
  `; case $? in 0) ;; *) exit ;; esac; ${onExit(fatal)}}`,
];

/** A file that cannot be opened gives exit code 1, as a search that finds nothing does. */
export const mustRead = (file: string): Around => [`{ [ -r ${file} ] || ${SIGNAL}; `, '; }'];

/** Keeps the exit code, and keeps -e from acting on it. */
export const GOES_ON: Around = ['', ' && :'];

/** -e passes over a negated command, so `! grep Xid log` could never stop the script. */
export const STOPS: Around = ['{ ', ' || false; }'];
