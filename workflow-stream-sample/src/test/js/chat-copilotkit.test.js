import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { before, test } from 'node:test';
import { z } from 'zod';
import { pageOf } from './ag-ui-page.js';
import { endsWith, testJourneys } from './journeys.js';
import { clientCall, question, text } from './script.js';
import { openChat } from './setups/copilotkit.js';
import { APP_URL, control, forbidComplaints } from './support.js';

async function open(id, url) {
  const { copilotkit, agent } = await openChat(id, `${url}/api/copilotkit`);
  const run = parameters => copilotkit.runAgent({ agent, ...parameters });
  return { copilotkit, agent, ...pageOf(agent, run, () => copilotkit.stopAgent({ agent })) };
}

/** A page on which one question has been answered, so that it has connected. */
async function usedPage() {
  const page = await open(randomUUID(), APP_URL);
  const first = await question([text('A')]);
  await endsWith(page);
  await page.ask(first);
  return [page, first];
}

forbidComplaints();
before(() => control('startUp'));

testJourneys(open);

test("the page's context and state reach the agent", async () => {
  const [page] = await usedPage();
  const context = { description: 'The open order', value: '{"id":7}' };
  page.copilotkit.addContext(context);
  page.agent.setState({ basket: ['tea'] });
  const prompt = await question([text('B')]);

  await page.ask(prompt);

  const [{ request }] = await control('turns', prompt);
  assert.deepEqual([request.context, request.state], [[context], { basket: ['tea'] }]);
});

test("the page's tool is declared and run, and the answer goes on with its result", async () => {
  const [page, first] = await usedPage();
  page.copilotkit.addTool({ name: 'locate', description: 'Finds the user', parameters: z.object({}), handler: () => 'Bern' });
  const prompt = await question([text('Where?'), clientCall('page', 'locate', {})], [text('There.')]);

  await page.ask(prompt);

  await endsWith(page, first, 'A', prompt, 'Where?', 'There.');
  const [asked, continued] = await control('turns', prompt);
  assert.deepEqual(asked.request.tools.map(tool => tool.name), ['locate']);
  assert.equal(continued.history.at(-1).parts.at(-1).output, 'Bern');
});

test('connecting again does not ask a question that the page has not sent', async () => {
  const [page, first] = await usedPage();
  page.agent.addMessage({ id: 'unsent', role: 'user', content: await question([text('B')]) });

  await page.copilotkit.connectAgent({ agent: page.agent });

  await endsWith(page, first, 'A');
});
