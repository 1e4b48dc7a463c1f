import type { Random } from '../../base/random.ts';
import { Partners, type TestRequest } from './partners.ts';
import { isProven, isTestable, type Member } from './group-test.ts';
import type { TestHistory } from './test-history.ts';

/** A screening's pass, and how many of its nodes, from the first on, were not borrowed as partners. */
export interface Seat {
  readonly pass: number;
  readonly subjects: number;
}

/** The tests with this first node that an earlier part of the run has finished, and that have not been asked for again. */
export type EarlierTests = (
  leader: string,
) => readonly { readonly purpose: string; readonly seat?: Seat; readonly nodes: readonly string[] }[];

/**
 * The same nodes, seed and outcomes give the same choices, so a resumed run asks for its earlier tests by itself. Once a
 * node has changed, its choices drift. This then steers them back to the tests that need not be run.
 */
export class Recall extends Partners {
  readonly #earlier: EarlierTests;
  readonly #everyone: readonly Member[];
  #byName: ReadonlyMap<string, Member> | undefined;
  #pass = 0;

  constructor(history: TestHistory, random: Random, earlier: EarlierTests = () => []) {
    super(history, random);
    this.#earlier = earlier;
    this.#everyone = history.members;
  }

  /** The groups of a pass: those that were tested, the formed ones that are still whole, and new ones for the rest. */
  groups(pass: number, formed: Member[][], regroup?: (left: Member[]) => Member[][]): Member[][] {
    const isResumed = formed.some((group) => group.some(({ name }) => this.#earlier(name).length > 0));
    const groups = regroup && isResumed ? this.#mend(pass, formed, regroup) : formed;
    this.#pass = pass;
    return groups;
  }

  seatOf({ purpose, members }: TestRequest): Seat | undefined {
    return purpose === 'screening' ? { pass: this.#pass, subjects: members.length } : undefined;
  }

  override choose(request: TestRequest, stalled: boolean): ReturnType<Partners['choose']> {
    // It draws in any case, so that the random numbers stay in step with the earlier part's.
    const drawn = super.choose(request, stalled);
    const { members, partners = 0, purpose } = request;
    if (!Array.isArray(drawn) || partners === 0) return drawn;
    const known = this.#earlier(members[0].name).flatMap((test) => {
      const group = this.#find(test.nodes);
      const fits =
        test.purpose === purpose &&
        (test.seat?.pass ?? this.#pass) === this.#pass &&
        group?.length === members.length + partners &&
        members.every((member, rank) => group[rank] === member);
      return fits ? [group.slice(members.length)] : [];
    });
    if (known.some((group) => group.every((member, rank) => drawn[rank] === member))) return drawn;
    return (
      known.find((group) => group.every((each) => !each.busy && isTestable(each) && isProven(each))) ?? drawn
    );
  }

  #mend(pass: number, formed: Member[][], regroup: (left: Member[]) => Member[][]): Member[][] {
    const left = new Set(formed.flat());
    const take = (group: readonly Member[] | undefined): group is Member[] =>
      group !== undefined &&
      group.every((each) => left.has(each)) &&
      group.every((each) => left.delete(each));
    const tested = new Map<Member | undefined, Member[]>();
    for (const leader of formed.flat()) {
      for (const { seat, nodes } of this.#earlier(leader.name)) {
        const group = seat?.pass === pass ? this.#find(nodes.slice(0, seat.subjects)) : undefined;
        if (take(group)) tested.set(leader, group);
      }
    }
    // They keep their order, in which they draw their partners.
    const kept: Member[][] = [];
    for (const group of formed) {
      const led = group.flatMap((each) => (tested.has(each) ? [tested.get(each) ?? []] : []));
      kept.push(...(take(group) ? [group] : led));
    }
    return left.size > 0 ? [...kept, ...regroup([...left])] : kept;
  }

  #find(names: readonly string[]): Member[] | undefined {
    const byName = (this.#byName ??= new Map(this.#everyone.map((member) => [member.name, member])));
    const members = names.flatMap((name) => byName.get(name) ?? []);
    return members.length === names.length ? members : undefined;
  }
}
