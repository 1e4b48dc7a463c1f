import { hasControl, isProven, MAX_SMALL_GROUP, type GroupTest, type Member } from './group-test.ts';
import { rateOf } from './spurious-rate.ts';
import { isFair, spans, type Zone } from './zones.ts';

export const isExit = ({ members }: GroupTest): boolean =>
  members.length <= MAX_SMALL_GROUP && spans(members, 'rack');

/** The small tests between each rack and others, which show an uplink that fails on and off. */
export class RackExits {
  readonly #byRack = new Map<Zone<Member>, { failed: GroupTest[]; passed: number }>();

  add(test: GroupTest): void {
    for (const { rack } of isExit(test) ? test.members : []) {
      if (rack.name === undefined) continue;
      const exits = this.#byRack.get(rack) ?? { failed: [], passed: 0 };
      this.#byRack.set(rack, exits);
      if (test.verdict === 'pass') exits.passed += 1;
      else if (test.verdict === 'fail') exits.failed.push(test);
    }
  }

  /** How often the node's rack-mates have failed to get out, where no other node or uplink explains it. */
  rateBeside(member: Member): number {
    const exits = this.#byRack.get(member.rack);
    if (!exits) return 0;
    const isWorking = (each: Member): boolean => each !== member && isProven(each);
    const failed = exits.failed.filter(
      (test) => test.members.every(isWorking) && hasControl(test) && isFair(test.members),
    );
    const own = member.tests.filter((test) => test.verdict === 'pass' && isExit(test));
    return rateOf({ failed: failed.length, passed: exits.passed - own.length });
  }
}
