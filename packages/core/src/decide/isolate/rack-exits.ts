import { hasControl, isProven, MAX_SMALL_GROUP, type GroupTest, type Member } from './group-test.ts';
import { rateOf } from './spurious-rate.ts';
import { isFair, spans } from './zones.ts';

/** A small test between racks. These show an uplink that fails on and off. */
export const isExit = ({ members }: GroupTest): boolean =>
  members.length <= MAX_SMALL_GROUP && spans(members, 'rack');

/** How often the node's rack-mates have failed to get out, where no other node or uplink explains it. */
export function exitRateBeside(member: Member): number {
  if (member.rack.name === undefined) return 0;
  const isWorking = (each: Member): boolean => each !== member && isProven(each);
  const counts = (test: GroupTest): boolean =>
    test.members.every(isWorking) && isExit(test) && hasControl(test) && isFair(test.members);
  const tally = { failed: 0, passed: 0 };
  for (const mate of member.rack.members) {
    if (mate !== member) tally.passed += mate.exitsPassed;
    if (isWorking(mate)) for (const test of mate.failures) tally.failed += Number(counts(test));
  }
  return rateOf(tally);
}
