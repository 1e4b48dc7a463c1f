import type { Suspicion } from '../history/suspicion-stored.ts';
import type { Site } from '../../model/topology.ts';
import { deadShareOf, failuresNeeded, rateOf, tallyOfHealthy, type Tally } from './spurious-rate.ts';
import { Streaks } from './failure-streaks.ts';
import {
  hasControl,
  hasFailed,
  hasPassedSince,
  isProven,
  isSample,
  isTestable,
  MAX_SMALL_GROUP,
  type GroupTest,
  type Member,
  type Purpose,
  type TestOutcome,
} from './group-test.ts';
import { exitRateBeside, isExit } from './rack-exits.ts';
import { isFair, place, prove, reaches } from './zones.ts';

/** From this spurious rate on, two failures no longer make a node look flaky. */
const NOISY_RATE = 0.2;

/** The most further failures that an uplink in doubt asks of a node, so that a dead node behind it is still condemned. */
const MOST_FOR_UPLINK = 3;

/** After this many tests the estimates change slowly. */
const MANY_TESTS = 2048;

/** The estimates rest on at most this many nodes, spread over the fleet. */
const MOST_TALLIED = 4096;

const failedRetestBefore = (member: Member, { id }: GroupTest): boolean =>
  hasFailed(member) &&
  member.tests.some(
    (each) =>
      each.id < id && each.verdict === 'fail' && each.purpose === 'retest' && each.members[0] === member,
  );

/** How many of a node's failures count. If it works elsewhere, those that could all be one bad link's count once. */
function weightOf(member: Member, failures: readonly GroupTest[]): number {
  if (member.passes === 0) return failures.length;
  const holds = (test: GroupTest, { members }: GroupTest): boolean =>
    members.every((each) => test.members.includes(each));
  const small = member.tests.filter(({ members }) => members.length <= MAX_SMALL_GROUP);
  return failures.filter(
    (failure, index) =>
      failures.findIndex((each) => holds(each, failure)) === index ||
      small.some((test) => test.verdict === 'pass' && holds(test, failure)),
  ).length;
}

/** The tests so far, and what they add up to. */
export class TestHistory {
  readonly members: readonly Member[];
  /** How many times each node is screened. */
  readonly passes: number;
  /** Those that have ever passed. */
  readonly passed: Member[] = [];
  readonly streaks = new Streaks();
  /** No further screening will give a flaky node another chance to fail. */
  isLastPass = false;
  /** The screenings that have been started and have not ended. */
  screeningsDue = 0;
  /** In the order of their ends. */
  readonly tests: GroupTest[] = [];
  readonly #tested: Member[] = [];
  readonly #samples = { failed: [] as GroupTest[], passed: 0 };
  /** The tests of the healthy nodes, as of the last review. */
  #healthy: Tally = { failed: 0, passed: 0 };
  #deadShare = 0;
  #reviewedAt = 0;

  constructor(sites: readonly Site[], passes: number, suspicions?: ReadonlyMap<string, Suspicion>) {
    this.passes = passes;
    this.members = place<Member>(sites, ({ name }, { rack, block }) => ({
      name,
      rack,
      block,
      suspicion: suspicions?.get(name),
      tests: [],
      failures: [],
      passes: 0,
      exitsPassed: 0,
      busy: false,
      investigations: 0,
      suspectedIn: undefined,
      condemned: false,
      namedIn: undefined,
      absentFrom: undefined,
    }));
  }

  /** Also gives the earlier failures whose streak this test ends. */
  record(
    members: readonly Member[],
    purpose: Purpose,
    outcome: TestOutcome & { readonly order: number },
  ): { test: GroupTest; ended: readonly GroupTest[] } {
    const { verdict, ref, order } = outcome;
    const test: GroupTest = {
      id: this.tests.length + 1,
      order,
      purpose,
      members,
      verdict,
      ref,
      streak: undefined,
    };
    const named = outcome.named && new Set(outcome.named);
    const absent = outcome.absent && new Set(outcome.absent);
    for (const member of members) {
      if (member.tests.push(test) === 1) this.#tested.push(member);
      if (verdict === 'fail' && members.length <= MAX_SMALL_GROUP)
        member.failures = member.failures.concat([test]);
      if (verdict === 'pass' && isExit(test)) member.exitsPassed += 1;
      if (named?.has(member.name)) {
        member.condemned = true;
        member.namedIn ??= test;
      } else if (absent?.has(member.name)) {
        member.absentFrom ??= test;
      } else if (outcome.verdict === 'pass') {
        if (member.passes++ === 0) this.passed.push(member);
        member.suspectedIn = undefined;
      }
    }
    if (outcome.verdict === 'pass') prove(members.filter(isTestable));
    this.tests.push(test);
    if (isSample(test) && verdict === 'fail') this.#samples.failed.push(test);
    if (isSample(test) && verdict === 'pass') this.#samples.passed += 1;
    const ended = this.streaks.add(test);
    // A review reads every failed sample, so a large fleet gets one less often.
    if (test.id - this.#reviewedAt > test.id / (test.id < MANY_TESTS ? 16 : 3)) this.review();
    return { test, ended };
  }

  /** Looks for outages that passed before a control could show them, and estimates the spurious rate. */
  review(): void {
    this.#reviewedAt = this.tests.length;
    const { failed, passed } = this.#samples;
    const cleared = failed.filter(
      (test) =>
        hasControl(test) && test.members.every((each) => hasPassedSince(each, test)) && isFair(test.members),
    );
    for (const [streak, { length }] of Streaks.of(cleared)) {
      const elsewhere = rateOf({ failed: cleared.length - length, passed });
      streak.isOutage ||= length > failuresNeeded(elsewhere) + 1 && this.streaks.isDense(streak);
    }
    const stride = Math.ceil(this.#tested.length / MOST_TALLIED);
    const tallies = this.#tested
      .filter((_, index) => index % stride === 0)
      .map((each) => this.#tallyOf(each));
    this.#healthy = tallyOfHealthy(tallies);
    this.#deadShare = deadShareOf(tallies);
  }

  /**
   * Leaves out a node's turns as a suspect's partner, and failures that another node or an uplink may explain. A partner
   * is judged by its earlier retests alone, since only a failure leads to later ones.
   */
  #tallyOf(member: Member): Tally {
    const tally = { failed: 0, passed: 0 };
    for (const test of member.tests) {
      const { members, purpose } = test;
      // A large group counts no more than a pair.
      const isOwn =
        member === members[0]
          ? purpose === 'retest' || isSample(test)
          : member === members[1] && isSample(test);
      if (!isOwn || members.some((each) => each !== member && failedRetestBefore(each, test))) continue;
      if (test.verdict === 'pass') tally.passed += 1;
      else if (
        hasControl(test) &&
        members.every((each) => each === member || isProven(each)) &&
        isFair(test.members)
      )
        tally.failed += 1;
    }
    return tally;
  }

  /** The share of its tests that a healthy node fails in this run. */
  get spuriousRate(): number {
    return rateOf(this.#healthy);
  }

  /** A node stays condemned, so its verdict allows for a higher rate in the screenings that are still due. */
  get cautiousRate(): number {
    const { failed, passed } = this.#healthy;
    return rateOf({ failed: failed + Math.min(this.screeningsDue, 6 + 3 * Math.sqrt(failed)), passed });
  }

  /** Tests fail so often that one failure of a node that works is no lead, and following each would never end. */
  get isNoisy(): boolean {
    return this.spuriousRate > NOISY_RATE;
  }

  /** Whether its failures, with `more` added, are enough to condemn it. */
  wouldCondemn(member: Member, more = 0): boolean {
    return this.#verdictWith(member, more) === 'enough';
  }

  /** One more failure would condemn it only if it came inside its rack, since its uplink may have caused the others. */
  needsTestInside(member: Member): boolean {
    return this.#verdictWith(member, 1) === 'may-be-uplink';
  }

  #verdictWith(member: Member, more: number): 'too-few' | 'may-be-uplink' | 'enough' {
    const neededAt = (rate: number): number => failuresNeeded(rate, member.passes, this.#deadShare) - more;
    const needed = neededAt(this.cautiousRate);
    if (member.failures.length < needed) return 'too-few';
    const failures = this.failuresOf(member);
    const weight = weightOf(member, failures);
    if (weight < needed) return 'too-few';
    const isInDoubt =
      weight < needed + MOST_FOR_UPLINK &&
      failures.every(isExit) &&
      weight < neededAt(exitRateBeside(member));
    return isInDoubt ? 'may-be-uplink' : 'enough';
  }

  /** The failures that count against a node: one per streak, with a control, proven partners and no uplink in doubt. */
  failuresOf(member: Member): GroupTest[] {
    const isPartner = (other: Member): boolean =>
      other === member || (isProven(other) && reaches(member, other) && reaches(other, member));
    const failures: GroupTest[] = [];
    for (const test of member.failures) {
      const isNew = hasControl(test) && test.streak !== failures.at(-1)?.streak;
      if (isNew && test.members.every(isPartner)) failures.push(test);
    }
    return failures;
  }

  /** It failed more often than chance suggests, and not always with one partner, so no single link explains it. */
  isImplicated(member: Member): boolean {
    return member.failures.length >= 2 && this.#implicate(member, this.failuresOf(member));
  }

  #implicate(member: Member, [first, ...others]: readonly GroupTest[]): boolean {
    if (!first || others.length === 0) return false;
    const isInAll = (partner: Member): boolean =>
      partner !== member && others.every(({ members }) => members.includes(partner));
    const needed = this.isNoisy ? failuresNeeded(this.spuriousRate) / 2 : 2;
    return !first.members.some(isInAll) && others.length + 1 >= needed;
  }

  /** It is implicated even without its failures beside partners that have done worse than it has. */
  isFlaky(member: Member): boolean {
    if (member.failures.length < 2) return false;
    const own = this.failuresOf(member);
    if (!this.#implicate(member, own)) return false;
    // With as many failures, a difference of one pass is too little to tell two nodes apart.
    const isWorse = (other: Member): boolean =>
      other !== member &&
      other.failures.length >= own.length &&
      (this.failuresOf(other).length - own.length || member.passes - other.passes - 1) > 0;
    return own.filter(({ members }) => !members.some(isWorse)).length >= 2;
  }

  /** Condemns a node if the evidence is enough. */
  weigh(member: Member): void {
    if (member.condemned || !this.wouldCondemn(member) || !this.isImplicated(member)) return;
    member.condemned = true;
    for (const test of member.failures) {
      for (const other of test.members)
        if (other !== member) other.failures = other.failures.filter((each) => each !== test);
    }
  }

  /** Known to be good, and so fit to be a suspect's partner. */
  isGood(member: Member): boolean {
    return (
      isProven(member) &&
      member.investigations === 0 &&
      !member.suspectedIn &&
      !member.suspicion &&
      !member.absentFrom &&
      !this.isImplicated(member)
    );
  }
}
