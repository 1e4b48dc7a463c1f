import { groupBy } from '../../base/group-by.ts';
import { groupKey, type GroupFailure } from './investigation.ts';
import { isInOutage, type Member, type GroupTest } from './group-test.ts';
import type { TestHistory } from './test-history.ts';
import { badUplinks, type BadUplink } from './uplinks.ts';
import { spans } from './zones.ts';

/** What the tests say of one node. */
export interface NodeFinding {
  readonly kind:
    | 'good'
    /** It works, except with the other end of a bad link. */
    | 'link-end'
    /** It failed every time. */
    | 'bad'
    /** It failed often enough to be condemned, and also passed. */
    | 'unreliable'
    /** It failed beside several good partners, too seldom to be condemned. */
    | 'flaky'
    /** The judge named it. */
    | 'named'
    /** It works inside its rack or block, whose uplink does not. */
    | 'cut-off'
    /** It was in a failure, and could not be cleared. */
    | 'suspect'
    /** It has not passed, and failed only while known-good nodes failed too. */
    | 'in-outage'
    | 'untested';
  /** The test that speaks for the finding. */
  readonly test: GroupTest | undefined;
  readonly tests: readonly GroupTest[];
  /** For one end of bad links: a failed test of each link. */
  readonly links?: readonly GroupTest[];
}

/** A failure that is no single node's. */
export interface FabricFinding {
  readonly kind: GroupFailure['kind'] | 'uplink' | 'outage';
  readonly nodes: readonly string[];
  readonly uplink?: Pick<BadUplink, 'level' | 'zones'>;
  readonly tests: readonly GroupTest[];
}

export interface Isolation {
  readonly nodes: ReadonlyMap<string, NodeFinding>;
  readonly fabric: readonly FabricFinding[];
}

/** Every failure that was investigated ends up against a node or in the fabric, so that none leaves a run green. */
export function findingsOf(history: TestHistory, groupFailures: readonly GroupFailure[]): Isolation {
  const uplinks = badUplinks(history);
  const cutOff = new Map(
    uplinks.flatMap(({ members, level }) => members.map((each) => [each, level] as const)),
  );
  const findings = new Map(history.members.map((each) => [each, nodeFinding(history, each)]));
  const isGood = (member: Member): boolean => findings.get(member)?.kind === 'good';

  const known = new Set(
    groupFailures.flatMap(({ kind, test, repeats }) =>
      kind === 'transient' && repeats.length === 0 ? [] : test,
    ),
  );
  const abandoned = new Set(history.members.flatMap((member) => openFailure(member) ?? []));
  const open = [
    ...groupFailures.filter(({ test }) => known.has(test) || !abandoned.has(test)),
    ...[...abandoned].flatMap((test): GroupFailure[] =>
      known.has(test) ? [] : [{ kind: 'unexplained', test, repeats: [] }],
    ),
  ].filter(({ test, kind }) => {
    const { members } = test;
    if (hasCondemned(test) || isInOutage(test)) return false;
    if (kind === 'transient' && members.some((member) => history.isFlaky(member))) return false;
    const levels = new Set(members.flatMap((member) => cutOff.get(member) ?? []));
    return ![...levels].some((level) => spans(members, level));
  });

  const revise = (members: Iterable<Member>, changes: Partial<NodeFinding>): void => {
    for (const member of members) {
      const finding = findings.get(member);
      if (finding?.kind === 'good') findings.set(member, { ...finding, ...changes });
    }
  };
  // A pass clears a node of an unexplained failure only while another member is left to have caused it.
  const uncleared = open.filter(({ kind, test }) => kind === 'unexplained' && test.members.every(isGood));
  for (const { test } of uncleared) revise(test.members, { kind: 'suspect', test });
  revise(cutOff.keys(), { kind: 'cut-off' });
  const links = open.flatMap(({ kind, test }) => (kind === 'link' ? test : []));
  for (const member of new Set(links.flatMap(({ members }) => members)))
    revise([member], { kind: 'link-end', links: links.filter(({ members }) => members.includes(member)) });

  // An outage that lasts is also why the failures before it could not be explained.
  const isCutShort = ({ kind }: GroupFailure): boolean =>
    kind === 'unexplained' && history.streaks.open.isOutage;
  const failed = [...history.tests.filter(isInOutage), ...open.filter(isCutShort).map(({ test }) => test)];

  return {
    nodes: new Map([...findings].map(([{ name }, finding]) => [name, finding])),
    fabric: [
      ...uplinks.map(({ members, tests, ...uplink }): FabricFinding => ({
        kind: 'uplink',
        nodes: namesOf(members),
        uplink,
        tests,
      })),
      ...(failed.length > 0
        ? [
            {
              kind: 'outage' as const,
              nodes: namesOf(failed.flatMap(({ members }) => members)),
              tests: failed,
            },
          ]
        : []),
      ...merge(open.filter((each) => !isCutShort(each))),
    ],
  };
}

const namesOf = (members: readonly Member[]): string[] => [...new Set(members.map(({ name }) => name))];

/** Each link is a thing to repair. The others are one finding per kind, however many there are. */
function merge(ends: readonly GroupFailure[]): FabricFinding[] {
  const groups = groupBy(ends, ({ kind, test }) => (kind === 'link' ? `link ${groupKey(test)}` : kind));
  return [...groups.values()].map((group) => ({
    kind: group[0]?.kind ?? 'unexplained',
    nodes: namesOf(group.flatMap(({ test }) => test.members)),
    tests: group.flatMap(({ test, repeats }) => [test, ...repeats]),
  }));
}

const hasCondemned = ({ members }: GroupTest): boolean => members.some(({ condemned }) => condemned);

/** The failure that a node has been neither cleared of nor condemned for. */
function openFailure(member: Member): GroupTest | undefined {
  const { condemned, passes, suspectedIn, tests } = member;
  if (condemned) return undefined;
  const counts = (test: GroupTest): boolean => test.verdict === 'fail' && !isInOutage(test);
  const suspected = suspectedIn && counts(suspectedIn) ? suspectedIn : undefined;
  if (passes === 0) return suspected ?? tests.findLast(counts);
  return suspected && !hasCondemned(suspected) ? suspected : undefined;
}

function nodeFinding(history: TestHistory, member: Member): NodeFinding {
  const { tests, passes, namedIn, absentFrom } = member;
  const finding = (kind: NodeFinding['kind'], test: GroupTest | undefined): NodeFinding => ({
    kind,
    test,
    tests,
  });
  if (namedIn) return finding('named', namedIn);
  if (member.condemned) {
    // Its partners may have been condemned since, which stops those failures from counting.
    const last = history.failuresOf(member).at(-1) ?? tests.findLast(({ verdict }) => verdict === 'fail');
    return finding(passes === 0 ? 'bad' : 'unreliable', last);
  }
  const failure = openFailure(member);
  if (failure && !absentFrom) return finding('suspect', failure);
  if (passes === 0 && !absentFrom && tests.some(isInOutage))
    return finding('in-outage', tests.findLast(isInOutage));
  if (failure || passes === 0) return finding('untested', absentFrom ?? tests.at(-1));
  if (history.isFlaky(member)) return finding('flaky', history.failuresOf(member).at(-1));
  return finding(
    'good',
    tests.find((test) => test.verdict === 'pass' && test !== absentFrom),
  );
}
