import { isTestable, isProven, isInOutage, type Member, type GroupTest } from './group-test.ts';
import type { TestHistory } from './test-history.ts';
import type { TestRequest } from './partners.ts';
import { failedExits, partOf } from './uplinks.ts';
import { isFair, LEVELS, spans, type Level } from './zones.ts';

/** With two repeats of its group, a node that fails half of its tests gets through one time in sixty-four. */
const PASSES_TO_CLEAR = 4;
/** For a node that has been found flaky, and might yet be condemned. */
const MAX_RETESTS = 4;
/** For a node whose uplink is in doubt. */
const MAX_PROBES = 5;

const retest = (member: Member, where: TestRequest['where']): TestRequest => ({
  purpose: 'retest',
  members: [member],
  partners: 1,
  where,
});

const crossedIn = ({ members }: GroupTest, member: Member): Level[] =>
  LEVELS.filter((level) => member[level].name !== undefined && spans(members, level));

/** Where a partner must stand, for a test that takes the same way as the failed one. */
function placeLike(failure: GroupTest, member: Member): TestRequest['where'] {
  const [widest] = crossedIn(failure, member);
  return widest ? `other-${widest}` : member.rack.name === undefined ? undefined : 'same-rack';
}

/**
 * A further test for a node with a failure that no partner explains, and too few passes to outweigh it. Its retests
 * ended early if the partner looked guilty at the time, and it had none if it was the partner itself.
 */
export function lastRetest(history: TestHistory, member: Member): TestRequest | undefined {
  if (member.failures.length === 0) return undefined;
  // By then, its passes are as unlikely for a flaky node as its failure is for a healthy one.
  const enough = Math.min(history.passes + PASSES_TO_CLEAR, -Math.log2(history.spuriousRate));
  const isOpen = isProven(member) && isTestable(member) && member.passes < enough;
  if (!isOpen || history.isNoisy) return undefined;
  const failure = history
    .failuresOf(member)
    .findLast(({ members }) => !members.some((each) => history.isFlaky(each)));
  return failure && retest(member, placeLike(failure, member));
}

/** The test that would say most about one member of a small group that failed. Nothing, once enough is known. */
export function nextRetest(
  history: TestHistory,
  member: Member,
  failure: GroupTest,
): TestRequest | undefined {
  if (!isTestable(member)) return undefined;
  const retests = member.tests.filter(
    (test) => test.id > failure.id && test.verdict !== 'inconclusive' && !isInOutage(test),
  );
  if (isInOutage(failure) && retests.every(({ verdict }) => verdict === 'pass') && retests.length > 0)
    return undefined;
  const doubted = crossedIn(failure, member).find((level) => !member[level].isReachable);
  if (doubted) return probeUplink(member, doubted, retests);

  const where = placeLike(failure, member);
  const passes = retests.filter(({ verdict }) => verdict === 'pass').length;
  if (passes === 0) return retest(member, history.needsTestInside(member) ? 'same-rack' : where);
  const isAccused = (each: Member): boolean =>
    each.condemned || history.failuresOf(each).some(({ id }) => id > failure.id);
  if (isAccused(member)) {
    // Its first failure may not count, as beside a dead partner, and one failure alone decides nothing.
    const mayBeLink = history.failuresOf(member).length > 1 && !history.isImplicated(member);
    const isUndecided =
      passes < PASSES_TO_CLEAR && !mayBeLink && !history.isNoisy && !history.isFlaky(member);
    const isWorthIt = isUndecided || history.wouldCondemn(member, MAX_RETESTS - retests.length);
    return isWorthIt ? retest(member, where) : undefined;
  }
  const explained = failure.members.some(
    (other) => other !== member && (isAccused(other) || history.isFlaky(other)),
  );
  // A group that crosses an uplink in doubt is not repeated.
  const enough = PASSES_TO_CLEAR + Number(!isFair(failure.members));
  return explained || passes >= enough ? undefined : retest(member, where);
}

/** No node of the zone has got out yet: try to, then try inside, then see whether another part of it gets out. */
function probeUplink(member: Member, level: Level, retests: readonly GroupTest[]): TestRequest | undefined {
  const outward = `other-${level}` as const;
  if (retests.length === 0) return retest(member, outward);
  if (!retests.some(({ verdict }) => verdict === 'pass')) return retest(member, 'same-rack');
  if (failedExits(member, level).length === 0 && retests.length < MAX_PROBES) return retest(member, outward);
  const isMate = (each: Member): boolean =>
    partOf(each, level) !== partOf(member, level) && isProven(each) && isTestable(each);
  const zone = member[level].members;
  if (zone.some((each) => isMate(each) && failedExits(each, level).length > 0)) return undefined;
  const mate = zone.find(isMate);
  return mate && retests.length < MAX_PROBES ? retest(mate, outward) : undefined;
}
