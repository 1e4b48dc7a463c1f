import { seededRandom } from '../../base/random.ts';
import type { Suspicion } from '../history/suspicion-stored.ts';
import type { Grouping, Site } from '../../model/topology.ts';
import type { Recalled } from '../history/suspicion.ts';
import { Dispatcher, type RunTest } from './dispatcher.ts';
import { followUp, suspicionsAfter } from './follow-up.ts';
import { formGroups, type Grouped } from './grouping.ts';
import { Investigation } from './investigation.ts';
import { hasControl, haveMet, isTestable, type Member } from './group-test.ts';
import { TestHistory } from './test-history.ts';
import { lastRetest } from './next-retest.ts';
import { Observations } from './observations.ts';
import { Recall, type EarlierTests } from './recall.ts';
import { findingsOf, type Isolation, type NodeFinding } from './verdicts.ts';
import { getsOut } from './zones.ts';

export interface IsolationOptions {
  readonly groupSize: number | 'all';
  readonly grouping: Grouping;
  readonly passes: number;
  readonly seed: number;
  /** Zero turns isolation off. */
  readonly maxRetests?: number;
  readonly past?: Recalled;
  /** Set in a resumed run. */
  readonly earlier?: EarlierTests;
  /** When it is true, no further test starts. */
  readonly stopped?: () => boolean;
  /** Is given a function that tells, at any time, the nodes whose verdict is final. */
  readonly onStart?: (settled: () => Map<string, NodeFinding>) => void;
}

/** Enough for a fleet in which a third of the nodes are bad. */
const defaultMaxRetests = (nodes: number, passes: number): number => (24 + 3 * nodes) * passes;

/** A retest after the last pass can put its partner in doubt, who then needs some too. */
const LAST_ROUNDS = 3;

/** The groups of the first pass, which is all that can be known beforehand. */
export function firstGroups<T extends Grouped>(
  sites: readonly T[],
  options: Pick<IsolationOptions, 'groupSize' | 'grouping' | 'seed'>,
): T[][] {
  const size = options.groupSize === 'all' ? sites.length : options.groupSize;
  return formGroups(sites, { size, grouping: options.grouping }, seededRandom(options.seed));
}

/** Screens nodes in groups, and retests until each failure is explained or the budget is spent. It does no I/O. */
export async function isolate(
  sites: readonly Site[],
  options: IsolationOptions,
  run: RunTest,
): Promise<Isolation & { readonly suspicions: ReadonlyMap<string, Suspicion | undefined> }> {
  const { groupSize, grouping, passes, seed, past, stopped = () => false } = options;
  const { maxRetests = defaultMaxRetests(sites.length, passes) } = options;
  const history = new TestHistory(sites, passes, past?.suspicions);
  const random = seededRandom(seed + 1);
  const recall = new Recall(history, random, options.earlier);
  const dispatcher = new Dispatcher(history, recall, {
    run,
    maxRetests,
    stopped,
    onControl(test) {
      if (test && hasControl(test)) investigation.open(test);
    },
  });
  const investigation: Investigation = new Investigation(history, dispatcher);
  options.onStart?.(() => settledIn(history, findingsOf(history, investigation.groupFailures), options));

  for (let pass = 0; pass < passes; pass += 1) {
    if (pass > 0 && (history.passed.length === 0 || history.streaks.open.isOutage)) break;
    history.isLastPass = pass === passes - 1;
    const members = history.members.filter(isTestable);
    const size = groupSize === 'all' ? members.length : groupSize;
    const form = (some: Member[]): Member[][] => formGroups(some, { size, grouping }, random, haveMet);
    const formed = pass === 0 ? firstGroups(members, options) : form(members);
    const groups = recall.groups(pass, formed, groupSize === 'all' ? undefined : form);
    for (const group of groups)
      dispatcher.start(investigation.screen(group, groupSize === 'all' ? 2 : groupSize, grouping));
    await dispatcher.finished();
  }
  for (let round = 0; round < LAST_ROUNDS; round += 1) {
    for (const member of history.members.filter((each) => lastRetest(history, each)))
      dispatcher.start(investigation.lookAgain(member));
    await dispatcher.finished();
  }

  const observe = (): Observations => {
    history.review();
    return new Observations(history, investigation.groupFailures, past?.now ?? 0);
  };
  const suspects = history.members.filter(({ suspicion }) => suspicion);
  if (suspects.length > 0) {
    const seen = observe();
    for (const member of suspects)
      dispatcher.start(followUp(member, grouping, { dispatcher, investigation, seen }));
    await dispatcher.finished();
  }
  const suspicions = suspicionsAfter(history, observe());
  return { ...findingsOf(history, investigation.groupFailures), suspicions };
}

/**
 * The nodes whose verdict no test under way can change. A condemned node's failures all have their controls.
 * A node that has passed may still be borrowed as a partner, and its result is revised if it is then found at fault.
 */
function settledIn(
  history: TestHistory,
  { nodes }: Isolation,
  { grouping, passes }: IsolationOptions,
): Map<string, NodeFinding> {
  const { members, isLastPass } = history;
  return new Map(
    members.flatMap((member) => {
      const finding = nodes.get(member.name);
      if (!finding || member.busy || (member.suspicion && !member.condemned)) return [];
      const isWaiting =
        member.investigations > 0 ||
        member.tests.some(({ streak }) => streak?.isOver === false) ||
        lastRetest(history, member) !== undefined;
      const isConnected = grouping === 'within-racks' || getsOut(member);
      const isClear =
        isLastPass && !isWaiting && finding.kind === 'good' && member.passes >= passes && isConnected;
      return isClear || member.condemned ? [[member.name, finding] as const] : [];
    }),
  );
}
