import { groupBy } from '../../base/group-by.ts';
import { hashOf } from '../history/record.ts';
import { isNoisy, type Observation, type Trial } from '../history/suspicion.ts';
import { groupKey, type GroupFailure } from './investigation.ts';
import type { Tally } from './spurious-rate.ts';
import {
  hasControl,
  hasPassedSince,
  isInOutage,
  isProven,
  isSample,
  MAX_SMALL_GROUP,
  type GroupTest,
  type Member,
} from './group-test.ts';
import type { TestHistory } from './test-history.ts';
import { isFair, LEVELS, spans, type Level } from './zones.ts';

/** The failure of a larger group says too little about each member to be worth their follow-ups. */
const MAX_GROUP = 8;
/** An uplink may fail on and off when this many nodes behind it are suspects, and that is this many times their share elsewhere. */
const [CROWD, CROWD_FACTOR] = [3, 4];

/** It was run for its first member's sake, and the others were chosen for being good. */
const hasSubject = ({ purpose }: GroupTest): boolean => purpose === 'retest' || purpose === 'follow-up';

/** One failure still leaves a node ordinary. Otherwise any check would look flawless. */
const isOrdinary = (member: Member): boolean => isProven(member) && (member.suspicion?.failed ?? 0) < 2;

const isSuspected = ({ suspicion, tests }: Member): boolean =>
  suspicion !== undefined || tests.some((test) => test.verdict === 'fail' && isSample(test));

/** Sorts out which tests of a run speak for or against each node, for the evidence that is kept across runs. */
export class Observations {
  /** The check or the whole fleet failed, so the run counts neither for nor against anybody. */
  readonly isVoid: boolean;
  readonly #history: TestHistory;
  readonly #now: number;
  /** The bad links, by their first end. */
  readonly #links: ReadonlyMap<Member | undefined, readonly GroupFailure[]>;
  /** The tests that show how often nodes fail in general. */
  readonly #samples = new Set<GroupTest>();
  readonly #all: Tally = { failed: 0, passed: 0 };
  readonly #suspected: number;
  readonly #isCrowded = new Map<readonly Member[], boolean>();

  constructor(history: TestHistory, groupFailures: readonly GroupFailure[], now: number) {
    this.#history = history;
    this.#now = now;
    this.#links = groupBy(
      groupFailures.filter(({ kind }) => kind === 'link'),
      ({ test }) => test.members[0],
    );
    for (const test of history.tests) this.add(test);
    this.#suspected = history.members.filter(isSuspected).length;
    this.isVoid = history.isNoisy || isNoisy(this.#all) || history.tests.some(isInOutage);
  }

  /** Takes in a test that has ended, if it shows how often nodes fail in general. */
  add(test: GroupTest): void {
    if (!isSample(test) || !test.members.every(isOrdinary) || !this.#isTelling(test)) return;
    this.#samples.add(test);
    this.#all[test.verdict === 'fail' ? 'failed' : 'passed'] += 1;
  }

  of(member: Member): Observation {
    const own = tallyOf(member.tests.filter((test) => this.#samples.has(test)));
    const crowded = this.crowdedZone(member);
    const trials = member.tests.flatMap((test, index): Trial | [] => {
      if (!this.#isTelling(test) || (crowded && spans(test.members, crowded))) return [];
      if (test.verdict === 'pass') return { failed: false };
      // Failures with no pass of any node between them may be one short outage.
      if (test.streak === member.tests[index - 1]?.streak || !this.#isOwn(test, member)) return [];
      return { failed: true, company: 1 + Number.parseInt(hashOf(groupKey(test)).slice(0, 4), 16) };
    });
    const others = { failed: this.#all.failed - own.failed, passed: this.#all.passed - own.passed };
    return { trials, others, now: this.#now };
  }

  /** The level at which so many of the node's neighbours are suspects that only tests among them can tell it from their uplink. */
  crowdedZone(member: Member): Level | undefined {
    const { members } = this.#history;
    return LEVELS.findLast((level) => {
      const { name, members: zone } = member[level];
      if (name === undefined || zone.length === members.length) return false;
      if (!this.#isCrowded.has(zone)) {
        const inside = zone.filter(isSuspected).length;
        const elsewhere = (this.#suspected - inside) / (members.length - zone.length);
        this.#isCrowded.set(zone, inside >= CROWD && inside > CROWD_FACTOR * elsewhere * zone.length);
      }
      return this.#isCrowded.get(zone);
    });
  }

  /** It passed, or it failed with a control and with no uplink or link to explain that. */
  #isTelling(test: GroupTest): boolean {
    if (test.verdict !== 'fail') return test.verdict === 'pass';
    const hasLink = test.members.some((member) =>
      this.#links.get(member)?.some((link) => link.test.members.every((end) => test.members.includes(end))),
    );
    return hasControl(test) && isFair(test.members) && !hasLink;
  }

  /** No partner is the likelier cause of the failure. */
  #isOwn(test: GroupTest, member: Member): boolean {
    const { members } = test;
    const partners = members.filter((each) => each !== member);
    if (members.length > MAX_GROUP || (hasSubject(test) && member !== members[0])) return false;
    // The failure of a part of the group says more, and is counted in its place.
    const wasNarrowed = ({ tests }: Member): boolean =>
      tests.some((each) => each.id > test.id && each.purpose === 'split' && each.verdict === 'fail');
    if (members.length > MAX_SMALL_GROUP && members.some(wasNarrowed)) return false;
    const marks = (node: Member): number =>
      (node.suspicion?.failed ?? 0) +
      node.tests.filter(
        (each) => each !== test && hasControl(each) && hasSubject(each) && each.members[0] === node,
      ).length;
    return partners.every(
      (each) =>
        isProven(each) && (hasSubject(test) || hasPassedSince(each, test)) && marks(each) <= marks(member),
    );
  }
}

function tallyOf(tests: readonly GroupTest[]): Tally {
  const failed = tests.filter(({ verdict }) => verdict === 'fail').length;
  return { failed, passed: tests.length - failed };
}
