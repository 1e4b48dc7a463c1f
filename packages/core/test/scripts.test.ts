import { createScanner, defineCheck, type PlainCheckDefinition, type Result } from '@clustervet/core';
import { local } from '@clustervet/plugin-local';
import { describe, expect, test } from 'vitest';
import { bench, outcomes, plain, speedRule } from './fixtures.ts';
import { BASH_SCRIPTS, SCRIPTS } from './script-cases.ts';

async function runHere(definition: Omit<PlainCheckDefinition, 'name'>): Promise<Result | undefined> {
  const scanner = await createScanner({ plugins: [local({ accelerators: 0 })] });
  const checks = [defineCheck({ name: 'a', ...definition })];
  return (await scanner.run({ checks }).finally(() => scanner.close())).results[0];
}

const nagios = { 1: 'warn', 2: 'fail', 3: 'inconclusive' } as const;

describe('a script', () => {
  test.each([...SCRIPTS, ...BASH_SCRIPTS])('%j exits with %i', async (script, exitCode) => {
    expect((await runHere({ script }))?.evidence?.exitCode).toBe(exitCode);
  });

  test('never exits with the code of a writer that failed while the pipe was being started', async () => {
    const script = `if false${' | cat'.repeat(30)} | grep -q Xid; then exit 2; fi`;
    expect((await runHere({ script }))?.evidence?.exitCode).toBe(126);
  });

  test('may be for another interpreter, and have CRLF', async () => {
    const script = `#!${process.execPath}\r\nconsole.log('too hot');\r\nprocess.exitCode = 2;\r\n`;
    expect(await runHere({ script, exitCodes: nagios })).toMatchObject({
      verdict: 'fail',
      message: 'too hot',
    });
  });

  test.each([
    ['if true; then', 'syntax error'],
    ['no-such-program-here', 'not found'],
  ])('that cannot run, as %j, blames no node by its exit code', async (script, text) => {
    expect(await runHere({ script, exitCodes: nagios })).toMatchObject({
      verdict: 'inconclusive',
      message: expect.stringContaining(text),
    });
  });

  test('replaces a command in an override, and the other way round', async () => {
    const { run, fleet } = await bench();
    const scripted = plain.with({ script: 'echo new' });
    await run([scripted, scripted.with({ id: 'back', command: ['date'] })]);
    expect(fleet.launches.map(({ workload }) => workload.command?.at(-1))).toEqual(['echo new', 'date']);
    expect(() => plain.with({ script: 'a', command: ['b'] })).toThrow('takes the place of "command"');
  });
});

describe('a check that would test nothing', () => {
  test.each<[object, string]>([
    [{ command: ['sh', '-c', 'echo name', 'memory | grep H100'] }, 'YAML splits a list at each comma'],
    [
      { command: ['/bin/bash', '-euo', 'pipefail', '-c', 'nvidia-smi --query-gpu=name', 'uuid'] },
      'in quotes',
    ],
    [{ command: ['sh', '-c', 'echo $1 a', 'b | grep c'] }, 'in quotes'],
    [{ command: ['python3', '-c', 'import torch', 'os; assert False'] }, 'in quotes'],
    [{ command: ['timeout', '5', 'env', 'A=1', 'bash', '-lc', 'echo a', 'b'] }, 'in quotes'],
    [{ image: 'x', setup: [{ name: 'a', image: 'x', command: ['sh', '-c', 'echo a', 'b'] }] }, 'in quotes'],
    [{ command: ['sh', '-c', ''] }, 'gives sh nothing to run'],
    [{ command: ['sh', '-c', ' # later\n'] }, 'nothing to run'],
    [{ command: ['sh', '-c'] }, 'nothing to run'],
    [{ command: ['sh', '-c', 'bash'] }, 'gives bash nothing to run'],
    [{ command: ['bash'] }, 'nothing to run'],
    [{ command: ['bash', '-e', '-o', 'pipefail'] }, 'nothing to run'],
    [{ command: ['busybox', 'sh'] }, 'nothing to run'],
    [{ command: ['chroot', '/host', '/bin/bash'] }, 'nothing to run'],
    [{ command: ['python3.11', '-u', '-'] }, 'nothing to run'],
    [{ command: ['node'] }, 'nothing to run'],
    [{ script: '' }, 'expected a script with a command in it'],
    [{ script: '#!/bin/sh\r\n# later\r\n' }, 'expected a script with a command in it'],
    [{ script: '#!/bin/csh\necho' }, 'expected a shebang of'],
    [{ script: 'a', command: ['b'] }, 'takes the place of "command"'],
    [{ script: 'a', exitCodes: { 127: 'pass' } }, 'could not be started'],
    [{ script: 'a', exitCodes: { 256: 'pass' } }, 'from 0 to 255'],
    [{ script: 'a', exitCodes: { 1: 'warning' } }, 'expected one of'],
  ])('%j is refused', (definition, text) => {
    expect(() => defineCheck({ name: 'a', ...definition })).toThrow(text);
  });

  test('a script whose functions nest too deeply to be guarded is refused', () => {
    const nested = (depth: number) => {
      const calls = Array.from({ length: depth - 1 }, (_, level) => `f${level}() { f${level + 1}; }\n`);
      return `${calls.join('')}f${depth - 1}() { dmesg | grep -q Xid; }\nif f0; then exit 2; fi`;
    };
    expect(() => defineCheck({ name: 'a', script: nested(32) })).not.toThrow();
    expect(() => defineCheck({ name: 'a', script: nested(33) })).toThrow('at most 32 deep');
  });

  test.each([
    ['sh', '-c', 'test "$1" = a', 'name', 'a b'],
    ['sh', '-c', 'exec "$@"', 'sh', 'date'],
    ['bash', '-c', 'date', '_'],
    ['bash', '-c', '-e', 'date'],
    ['bash', '-e', 'check.sh', 'a', 'b'],
    ['bash', '--version'],
    ['python3', '-m', 'torch.utils.collect_env'],
    ['python3', '-c', 'import sys; print(sys.argv)', 'a'],
    ['timeout', '5', 'which', 'bash'],
  ])('is not what %s %s %s is', async (...command) => {
    const { run, fleet } = await bench();
    await run(plain.with({ command }));
    expect(fleet.launches[0]?.workload.command).toEqual(command);
  });
});

describe('exitCodes', () => {
  const check = defineCheck({ name: 'a', image: 'x', exitCodes: { ...nagios, 4: 'pass' } });

  test.each([
    [0, 'pass passed', 'The workload exited with code 0.'],
    [1, 'warn reported-warning', 'DISK - 9% free'],
    [2, 'fail reported-fail', 'DISK - 9% free'],
    [3, 'inconclusive reported-unknown', 'DISK - 9% free'],
    [4, 'pass passed', 'DISK - 9% free'],
    [5, 'fail exit-code', 'The workload exited with code 5. See its log.'],
  ])('gives code %i the result %s', async (exitCode, outcome, message) => {
    const output = 'looking\nDISK - 9% free | /=91%;80;90\n/boot=68MB;88;93\n\n';
    const report = await (await bench({ workload: () => ({ exitCode, output }) })).run(check);
    expect([outcomes(report), report.results[0]?.message]).toEqual([[outcome], message]);
  });

  test('needs no control, as a code with no meaning does', async () => {
    const { run, fleet } = await bench({ nodes: 3, workload: () => ({ exitCode: 2 }) });
    expect(outcomes(await run(plain))).toContain('inconclusive no-control');
    expect(outcomes(await run(plain.with({ exitCodes: nagios })))).toEqual(
      Array(3).fill('fail reported-fail'),
    );
    expect(fleet.node('node-3').labels).toMatchObject({ 'aiinfra/plain-healthcheck-result': 'fail' });
  });

  test.each([
    [1, 'speed 400', [], 'warn reported-warning'],
    [1, 'speed 4', [], 'fail limit-exceeded'],
    [1, 'oops', [], 'inconclusive missing-measurement'],
    [1, 'speed 400', ['lost-output'], 'inconclusive output-lost'],
    [2, 'speed 400', ['lost-output'], 'fail reported-fail'],
    [3, 'oops', [], 'inconclusive reported-unknown'],
  ] as const)('with a metric, code %i and %j %j give %s', async (exitCode, output, faults, outcome) => {
    const { run } = await bench({ workload: () => ({ exitCode, output }), faults: { 'node-1': faults } });
    const metrics = [{ ...speedRule, min: 100 }];
    expect(outcomes(await run(defineCheck({ name: 'a', image: 'x', exitCodes: nagios, metrics })))).toEqual([
      outcome,
    ]);
  });

  test.each([
    [1, 'warn reported-warning'],
    [2, 'fail bad-node'],
    [3, 'inconclusive reported-unknown'],
  ])('in a group, an early code %i gives %s to its node alone', async (exitCode, outcome) => {
    const { run } = await bench({
      nodes: 6,
      workload: ({ node }) => (node.name === 'node-1' ? { exitCode, duration: '1s' } : { duration: '1m' }),
    });
    const [first, ...others] = outcomes(await run(check.with({ groupSize: 2 })));
    expect([first, others.map((each) => each.split(' ')[0])]).toEqual([outcome, Array(5).fill('pass')]);
  });

  test('ends the reuse of a pass that other codes gave', async () => {
    const { run } = await bench({ workload: () => ({ exitCode: 4 }) });
    await run(check);
    expect(outcomes(await run(check, { olderThan: '1h' }))).toEqual(['pass reused']);
    expect(outcomes(await run(check.with({ exitCodes: {} }), { olderThan: '1h' }))).toEqual([
      'fail exit-code',
    ]);
  });
});
