import type { Suspicion } from '../history/suspicion-stored.ts';
import type { Streak } from './failure-streaks.ts';
import type { Placed } from './zones.ts';

/** Why a group was tested. */
export type Purpose = 'screening' | 'split' | 'retest' | 'repeat' | 'control' | 'follow-up';

/** What one test of a group showed. */
export interface TestOutcome {
  readonly verdict: 'pass' | 'fail' | 'inconclusive';
  /** Nodes that the judge itself named as failed. The verdict is then about the others. */
  readonly named?: readonly string[];
  /** Nodes that could not take part. */
  readonly absent?: readonly string[];
  /** The caller's own number for the test. */
  readonly ref?: number;
  /** Its place among the tests' starts, if it may have waited in a queue. */
  readonly order?: number;
}

/** A test of a group that has ended. */
export interface GroupTest {
  /** In the order of their ends, from 1. */
  readonly id: number;
  /** In the order of their starts. */
  readonly order: number;
  readonly purpose: Purpose;
  readonly members: readonly Member[];
  readonly verdict: TestOutcome['verdict'];
  readonly ref: number | undefined;
  /** Only if it failed. */
  streak?: Streak;
}

/** What is known of one node. */
export interface Member extends Placed<Member> {
  readonly name: string;
  /** What earlier runs left against it. */
  readonly suspicion: Suspicion | undefined;
  readonly tests: GroupTest[];
  /** Its failed tests in small groups, less those beside a node that `weigh` has condemned. `failuresOf` tells which count. */
  failures: readonly GroupTest[];
  passes: number;
  /** How many small tests it has passed with nodes of other racks. */
  exitsPassed: number;
  busy: boolean;
  /** How many of its failures are being investigated. */
  investigations: number;
  /** A failure that it has not passed a test since. */
  suspectedIn: GroupTest | undefined;
  condemned: boolean;
  /** The test in which the judge named it. */
  namedIn: GroupTest | undefined;
  absentFrom: GroupTest | undefined;
}

/** A larger group is split before its members are retested, and its failure counts against none of them. */
export const MAX_SMALL_GROUP = 3;

/** It has passed a test, and nothing has ruled it out since. */
export const isProven = (member: Member): boolean => member.passes > 0 && !member.condemned;

/** Not all of its tests were passes. */
export const hasFailed = ({ tests, passes }: Member): boolean => tests.length > passes;

export const isTestable = (member: Member): boolean => !member.condemned && !member.absentFrom;

export const isInOutage = ({ streak }: GroupTest): boolean => streak?.isOutage === true;

/** It failed, and the check is known to have worked at about that time. */
export const hasControl = ({ streak }: GroupTest): boolean => streak?.isOver === true && !streak.isOutage;

/** Its nodes were not picked for having failed, so it shows how often tests fail in general. */
export const isSample = ({ purpose }: GroupTest): boolean => purpose === 'screening' || purpose === 'control';

export const hasPassedSince = ({ tests }: Member, failure: GroupTest): boolean =>
  tests.some(({ id, verdict }) => id > failure.id && verdict === 'pass');

/** In a group of at most `size`. */
export const haveMet = (a: Member, b: Member, size = 8): boolean => {
  const [few, other] = a.tests.length <= b.tests.length ? [a, b] : [b, a];
  return few.tests.some(
    ({ members, verdict }) => verdict !== 'inconclusive' && members.length <= size && members.includes(other),
  );
};
