import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';

const read = path => readFileSync(path, 'utf8');
const manual = read('../../../../docs/chat-clients.md');

test("the manual's code is that of the set-ups that the tests run", () => {
  const blocks = [...manual.matchAll(/```jsx?\n(.*?)```/gs)].map(([, code]) => code);

  assert.deepEqual(blocks.sort(), readdirSync('setups').map(file => read(`setups/${file}`)).sort());
});

test('the manual names the versions that the tests run', () => {
  const installed = Object.entries(JSON.parse(read('package.json')).devDependencies)
    .map(([name, version]) => (version.startsWith('npm:') ? version.slice('npm:'.length) : `${name}@${version}`))
    .filter(each => /^(ai@|@ai-sdk|@ag-ui|@assistant-ui|@copilotkit)/.test(each));

  const named = [...manual.matchAll(/`(\S+@\d\S+)`/g)].map(([, each]) => each);

  assert.deepEqual(new Set(named), new Set(installed));
});
