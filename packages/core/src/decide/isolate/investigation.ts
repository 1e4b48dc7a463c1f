import type { Grouping } from '../../model/topology.ts';
import type { Dispatcher, Steps } from './dispatcher.ts';
import { failuresNeeded } from './spurious-rate.ts';
import {
  hasControl,
  isInOutage,
  hasPassedSince,
  isTestable,
  isProven,
  MAX_SMALL_GROUP,
  type Member,
  type GroupTest,
} from './group-test.ts';
import type { TestHistory } from './test-history.ts';
import { lastRetest, nextRetest } from './next-retest.ts';
import type { TestRequest } from './partners.ts';
import { isFair } from './zones.ts';

/** A failure that no node of its group was found to have caused. */
export interface GroupFailure {
  /** `link`: it fails every time, but only among these nodes. `transient`: it did not happen again. */
  readonly kind: 'link' | 'transient' | 'unexplained';
  readonly test: GroupTest;
  readonly repeats: readonly GroupTest[];
}

/** Bounds the retests of one failure, beyond those that condemn a node which never passes. */
const SPARE_ROUNDS = 6;
/** For a group from which members keep dropping out. */
const TRIES = 3;

export const PARTNERS_FROM: Record<Grouping, TestRequest['where']> = {
  random: undefined,
  'within-racks': 'same-rack',
  'across-racks': 'other-rack',
  'across-blocks': 'other-block',
};

type Group = readonly [Member, ...Member[]];
const isGroup = (members: readonly Member[]): members is Group => members.length > 0;

const isPassedRetest = ({ purpose, verdict }: GroupTest): boolean =>
  purpose === 'retest' && verdict === 'pass';

/** The same for the same nodes, in any order. */
export const groupKey = ({ members }: GroupTest): string =>
  members
    .map(({ name }) => name)
    .sort()
    .join(' ');

/** The ways to get from a failed group to its cause. */
export class Investigation {
  readonly groupFailures: GroupFailure[] = [];
  readonly #history: TestHistory;
  readonly #dispatcher: Dispatcher;
  readonly #investigatedPairs = new Set<string>();

  constructor(history: TestHistory, dispatcher: Dispatcher) {
    this.#history = history;
    this.#dispatcher = dispatcher;
  }

  /** Tests a group, filled up to `size` with partners. If some cannot take part, the rest try again without them. */
  *screen(group: readonly Member[], size: number, grouping: Grouping): Steps {
    for (let tries = 0, members = group; tries < TRIES && isGroup(members); tries += 1) {
      const partners = Math.max(0, size - members.length);
      const [test] = yield [{ purpose: 'screening', members, partners, where: PARTNERS_FROM[grouping] }];
      if (test?.verdict === 'fail') this.open(test);
      if (test?.verdict !== 'inconclusive' || test.members.every(isTestable)) return;
      members = members.filter(isTestable);
    }
  }

  /** After the last pass, retests a node that is still in doubt until it is clear or fails again. */
  *lookAgain(member: Member): Steps {
    const history = this.#history;
    for (let request; (request = lastRetest(history, member));) {
      const [test] = yield [request];
      if (test?.verdict === 'fail') this.open(test);
      if (test?.verdict !== 'pass') return;
    }
  }

  /** Starts to look for the cause of a failure. */
  open(test: GroupTest): void {
    if (test.members.length === 2) this.#investigatedPairs.add(groupKey(test));
    for (const member of test.members)
      if (!hasPassedSince(member, test) && !(member.suspectedIn && isInOutage(test)))
        member.suspectedIn = test;
    this.#dispatcher.start(this.#investigate(test));
  }

  *#investigate(test: GroupTest): Steps {
    const { members } = test;
    const retests: GroupTest[] = [];
    for (const member of members) member.investigations += 1;
    const handedOn =
      members.length > MAX_SMALL_GROUP ? yield* this.#split(test) : yield* this.#retestEach(test, retests);
    if (!handedOn && !isInOutage(test)) yield* this.#testLinks(test);
    // A member may yet be cleared, as the spurious rate becomes known, and the failure must not vanish then.
    else if (members.length <= MAX_SMALL_GROUP)
      this.groupFailures.push({ kind: 'transient', test, repeats: [] });
    for (const member of members) member.investigations -= 1;
    // A cleared node's failed retest is a fault of its own: in the partner, or in the link to it.
    for (const retest of retests) if (this.#isNewFault(retest)) this.open(retest);
  }

  #isNewFault(test: GroupTest): boolean {
    const history = this.#history;
    // A node with just two failures among several passes may have met two flaky partners.
    const mayBeHealthy = (each: Member): boolean =>
      !history.isFlaky(each) ||
      (history.isLastPass &&
        each.tests.filter(isPassedRetest).length >= 3 &&
        history.failuresOf(each).length <= 2);
    return (
      hasControl(test) &&
      !history.isNoisy &&
      !this.#investigatedPairs.has(groupKey(test)) &&
      test.members.every((each) => isProven(each) && mayBeHealthy(each)) &&
      isFair(test.members)
    );
  }

  /** Tests the halves, with rack-mates together. True if one failed, and so is investigated in its turn. */
  *#split({ members }: GroupTest): Steps<boolean> {
    let halves = partsOf(members.filter(isTestable), 2).filter(isGroup);
    let failed = false;
    for (let tries = 0; tries < TRIES && halves.length > 0; tries += 1) {
      const tests = yield halves.map((half) => ({
        purpose: 'split',
        members: half,
        partners: half.length === 1 ? 1 : 0,
      }));
      for (const test of tests) {
        if (test?.verdict !== 'fail') continue;
        failed = true;
        this.open(test);
      }
      halves = halves.flatMap((half, index) => {
        const rest = half.filter(isTestable);
        return tests[index]?.verdict === 'inconclusive' && isGroup(rest) ? [rest] : [];
      });
    }
    return failed;
  }

  /** Tests each member against other partners, and adds those tests to `retests`. True if they point at a member. */
  *#retestEach(failure: GroupTest, retests: GroupTest[]): Steps<boolean> {
    const history = this.#history;
    const { members } = failure;
    for (let round = 0; round < failuresNeeded(history.cautiousRate) + SPARE_ROUNDS; round += 1) {
      const given = yield members.flatMap((member) => nextRetest(history, member, failure) ?? []);
      const tests = given.filter((test) => test !== undefined);
      for (const member of members) history.weigh(member);
      if (tests.length === 0) break;
      retests.push(...tests);
    }
    return members.some((member) => member.condemned || history.isImplicated(member));
  }

  /** Each node passed with other partners. Reruns the original group to test the links between them. */
  *#testLinks(test: GroupTest): Steps {
    const end = yield* this.#repeat(test);
    const least = end.kind === 'link' ? yield* this.#narrow(test) : test;
    const again = end.repeats.find(hasControl);
    // It failed twice and also passed, so one of its nodes may be flaky after all.
    if (end.kind === 'transient' && again && !this.#history.isNoisy) this.open(again);
    else if (least === test) this.groupFailures.push(end);
    else if (least.members.length === 2) this.open(least);
    else this.groupFailures.push({ kind: 'link', test: least, repeats: [test, ...end.repeats] });
  }

  *#repeat(test: GroupTest): Steps<GroupFailure> {
    const { members } = test;
    const repeats: GroupTest[] = [];
    const worthwhile =
      (members.length > MAX_SMALL_GROUP || isFair(members)) &&
      members.every((each) => hasPassedSince(each, test));
    while (worthwhile && isGroup(members) && members.every(isTestable)) {
      const [again] = yield [{ purpose: 'repeat', members }];
      if (!again || again.verdict === 'inconclusive') break;
      if (again.verdict === 'fail' && !again.streak?.isOver) break;
      if (isInOutage(again)) continue;
      repeats.push(again);
      // One repeat tests both nodes, so it is the cheapest last look for a flaky one.
      const least = this.#history.isLastPass && members.length <= MAX_SMALL_GROUP ? 2 : 1;
      if (repeats.some(({ verdict }) => verdict === 'pass')) {
        if (repeats.length >= least) break;
        continue;
      }
      // The nodes have been cleared, so a link needs one failure fewer than a node, the first included.
      // In a small fleet the group may have met in retests too, and those failures count as well.
      const together = members[0].tests.filter((each) => groupKey(each) === groupKey(test));
      const failures =
        repeats.length >= 2 && together.every(hasControl) ? together.length : repeats.length + 1;
      if (failures + 1 >= failuresNeeded(this.#history.spuriousRate)) return { kind: 'link', test, repeats };
    }
    const kind = repeats.some(({ verdict }) => verdict === 'pass') ? 'transient' : 'unexplained';
    return { kind, test, repeats };
  }

  /** The smallest part of a group that is found to fail too. A link has two ends, so one third can always go. */
  *#narrow(test: GroupTest): Steps<GroupTest> {
    if (test.members.length <= 2) return test;
    const thirds = partsOf(test.members, 3);
    for (const dropped of thirds) {
      const members = thirds.filter((third) => third !== dropped).flat();
      const [part] = isGroup(members) ? yield [{ purpose: 'split', members }] : [];
      if (part && hasControl(part)) return yield* this.#narrow(part);
    }
    return test;
  }
}

/** Parts of nearly equal size, with rack-mates together. */
function partsOf(members: readonly Member[], count: number): (readonly Member[])[] {
  const sorted = members.toSorted(
    ({ rack: { name: a = '' } }, { rack: { name: b = '' } }) => Number(a > b) - Number(a < b),
  );
  const edge = (index: number): number => Math.ceil((sorted.length * index) / count);
  return Array.from({ length: count }, (_, index) => sorted.slice(edge(index), edge(index + 1)));
}
