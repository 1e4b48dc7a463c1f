import type { Suspicion } from '../history/suspicion-stored.ts';
import type { Grouping } from '../../model/topology.ts';
import { afterRun, convinces, followUpsDue, lacksSample } from '../history/suspicion.ts';
import type { Dispatcher, Steps } from './dispatcher.ts';
import { PARTNERS_FROM, type Investigation } from './investigation.ts';
import type { Observations } from './observations.ts';
import type { TestRequest } from './partners.ts';
import { hasControl, hasFailed, isProven, isTestable, type GroupTest, type Member } from './group-test.ts';
import type { TestHistory } from './test-history.ts';
import { getsOut } from './zones.ts';

interface Context {
  readonly dispatcher: Dispatcher;
  readonly investigation: Investigation;
  readonly seen: Observations;
}

/** Gives a node that earlier runs suspect a few more tests beside known-good partners, and condemns it if they add up. */
export function* followUp(member: Member, grouping: Grouping, context: Context): Steps {
  const { dispatcher, investigation, seen } = context;
  const where = getsOut(member) && !seen.crowdedZone(member) ? PARTNERS_FROM[grouping] : 'same-rack';
  if (seen.isVoid || !isProven(member)) return;

  // A failure that the node has not passed since. It may have broken for good.
  let open: GroupTest | undefined;
  for (let done = 0; isTestable(member); done += 1) {
    const observation = seen.of(member);
    member.condemned = convinces(member.suspicion, observation);
    if (member.condemned || (!open && done >= followUpsDue(member.suspicion, observation))) return;
    const [test] = yield [{ purpose: 'follow-up', members: [member], partners: 1, where }];
    const partner = test?.members[1];
    if (!partner || test.verdict === 'inconclusive') break;
    if (test.verdict === 'pass') {
      if (open) investigation.groupFailures.push({ kind: 'transient', test: open, repeats: [] });
      open = undefined;
      if (lacksSample(member.suspicion, observation)) dispatcher.start(control(partner, where, context));
      continue;
    }
    // The partner may have broken since it passed. If that is not ruled out, the failure is isolated like any other.
    const isPlain = !open && hasControl(test);
    open = test;
    if (!isPlain || !(yield* control(partner, where, context))) break;
  }
  if (open) investigation.open(open);
}

/** Tests a good node with another, which shows how often tests fail without the suspect. True if they pass. */
function* control(
  member: Member,
  where: TestRequest['where'],
  { investigation, seen }: Context,
): Steps<boolean> {
  const [test] = yield [{ purpose: 'control', members: [member], partners: 1, where }];
  if (test) seen.add(test);
  if (test && hasControl(test)) investigation.open(test);
  return test?.verdict === 'pass';
}

/** The suspicion of each node about which the run had something to say. No suspicion means that it is clear. */
export function suspicionsAfter(
  { members }: TestHistory,
  seen: Observations,
): Map<string, Suspicion | undefined> {
  const isConcerned = (member: Member): boolean =>
    // A node that never passed, or that the judge named, has a plain fault. After its repair, one pass will do.
    member.passes > 0 &&
    !member.namedIn &&
    // The follow-ups may have condemned it before an outage began.
    (!seen.isVoid || (member.condemned && member.suspicion !== undefined)) &&
    (member.suspicion !== undefined || hasFailed(member));
  return new Map(
    members
      .filter(isConcerned)
      .map((member) => [member.name, afterRun(member.suspicion, seen.of(member), member.condemned)]),
  );
}
