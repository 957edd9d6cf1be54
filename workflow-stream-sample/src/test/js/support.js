import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, mock } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

export const { APP_URL, OTHER_NODE_URL, CONTROL_URL } = process.env;

/** Runs one of the commands in Stage.java. */
export async function control(command, ...args) {
  const response = await fetch(`${CONTROL_URL}/${command}`, { method: 'POST', body: JSON.stringify(args) });
  return response.json();
}

/** The major version that a package's name stands for in this run. See alias.js. */
export function majorOf(name) {
  const directory = import.meta.resolve(name).replace(/\/dist\/.*/, '');
  return parseInt(JSON.parse(readFileSync(new URL(`${directory}/package.json`))).version);
}

/** Repeats an assertion until it holds. */
export async function eventually(check, millis = 30_000) {
  for (const deadline = Date.now() + millis; ; await pause(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** A value as it would come over the wire, without the properties that are undefined. */
export const asJson = value => JSON.parse(JSON.stringify(value));

/** Fails the file's tests if a client logs a warning or an error. The function that it returns takes one that is expected. */
export function forbidComplaints() {
  const logs = ['warn', 'error'].map(level => mock.method(console, level, () => {}).mock);
  const expected = new Set();
  const complaints = () => logs.flatMap(log => log.calls.map(call => call.arguments));
  after(() => assert.deepEqual(complaints().filter(logged => !logged.some(each => expected.has(each))), []));
  return error => expected.add(error);
}

export async function getJson(url) {
  const response = await fetch(url);
  assert.equal(response.status, 200);
  return response.json();
}
