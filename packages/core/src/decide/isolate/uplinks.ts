import { hasControl, isProven, type Member, type GroupTest } from './group-test.ts';
import type { TestHistory } from './test-history.ts';
import { reaches, spans, type Level } from './zones.ts';

/** Zones whose nodes work with each other and not with the rest. */
export interface BadUplink {
  readonly level: Level;
  /** Several where they failed only each other, since either uplink may then be the bad one. */
  readonly zones: readonly string[];
  readonly members: readonly Member[];
  readonly tests: readonly GroupTest[];
}

/** The tests in which a node failed to get out of its zone, although it and its one partner work. */
export const failedExits = (member: Member, level: Level): GroupTest[] =>
  member.tests.filter(
    (test) =>
      hasControl(test) &&
      test.members.length === 2 &&
      spans(test.members, level) &&
      test.members.every(isProven),
  );

/** What a zone is made of: two parts must fail to get out before the zone is blamed. */
export const partOf = ({ name, rack }: Member, level: Level): string =>
  level === 'block' ? (rack.name ?? name) : name;

export function badUplinks(history: TestHistory): BadUplink[] {
  const blocks = badUplinksAt(history, 'block', new Set());
  return [...blocks, ...badUplinksAt(history, 'rack', new Set(blocks.flatMap(({ members }) => members)))];
}

function badUplinksAt(history: TestHistory, level: Level, explained: ReadonlySet<Member>): BadUplink[] {
  const doubted = new Set(history.members.map((each) => each[level]).filter((each) => !each.isReachable));
  const found = [...doubted].flatMap(({ name: zone, members }) => {
    const [first] = members;
    if (!first || zone === undefined || explained.has(first)) return [];
    const exits = (member: Member): GroupTest[] =>
      failedExits(member, level).filter((test) => !test.members.some((each) => explained.has(each)));
    const witnesses = members.filter((member) => exits(member).length > 0);
    if (new Set(witnesses.map((member) => partOf(member, level))).size < 2) return [];
    const tests = witnesses.flatMap(exits);
    const proven = tests.some((test) => test.members.every((each) => reaches(first, each)));
    return { zone, members, tests, proven };
  });
  const mutual = found.filter(({ proven }) => !proven);
  return [
    ...found.flatMap((each) => (each.proven ? [[each]] : [])),
    ...(mutual.length > 1 ? [mutual] : []),
  ].map((set) => ({
    level,
    zones: set.map(({ zone }) => zone),
    members: set.flatMap(({ members }) => members),
    tests: [...new Set(set.flatMap(({ tests }) => tests))],
  }));
}
