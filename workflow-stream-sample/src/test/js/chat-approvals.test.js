// Approvals with the stock clients. The sample's tool "refund" needs one.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { HttpAgent } from '@ag-ui/client';
import { validateUIMessages } from 'ai';
import { Chat } from './ai-sdk-chat.js';
import { decide } from './approvals/ag-ui.js';
import { sendAutomaticallyWhen } from './approvals/ai-sdk.js';
import { AWKWARD, call, clientCall, gate, histories, question, text } from './script.js';
import { APP_URL, OTHER_NODE_URL, asJson, eventually, forbidComplaints, getJson } from './support.js';

forbidComplaints();

const refund = id => call(id, 'refund', { order: AWKWARD });
const history = id => getJson(`${OTHER_NODE_URL}/api/chat/${id}/messages`);

/** The results that the agent was given when it was last asked. */
const results = async prompt => (await histories(prompt)).at(-1).at(-1).parts.filter(part => 'output' in part);

test("the manual's code is what these tests run", () => {
  const manual = readFileSync('../../../../docs/tools.md', 'utf8');

  for (const file of ['ai-sdk.js', 'ag-ui.js']) assert.ok(manual.includes(readFileSync(`approvals/${file}`, 'utf8')));
});

describe('the AI SDK', () => {
  const open = (url, id, messages, options) => new Chat(`${url}/api/chat`, id, messages, { sendAutomaticallyWhen, ...options });
  const tools = chat => chat.messages.at(-1).parts.filter(part => part.toolCallId);
  const states = chat => tools(chat).map(part => part.state);
  const respond = (chat, index, approved, reason) => chat.addToolApprovalResponse({ id: tools(chat)[index].approval.id, approved, reason });
  const ready = (chat, answer) => eventually(() => chat.assertReady(answer));

  async function waiting(plays, options) {
    const prompt = await question(...plays);
    const chat = open(APP_URL, randomUUID(), [], options);
    await chat.sendMessage({ text: prompt });
    return { chat, prompt };
  }

  test('one call is approved and one denied, and the same message goes on', async () => {
    const { chat, prompt } = await waiting([[text('May I? '), refund('a'), refund('b')], [text('Done')]]);
    assert.deepEqual(states(chat), ['approval-requested', 'approval-requested']);

    await respond(chat, 0, true);
    await respond(chat, 1, false, AWKWARD);

    await ready(chat, 'May I? Done');
    assert.deepEqual(states(chat), ['output-available', 'output-denied']);
    assert.deepEqual(chat.statuses, [200, 200]);
    const stored = await history(chat.id);
    assert.deepEqual(stored[1].parts, asJson(chat.messages[1].parts));
    await validateUIMessages({ messages: stored });
    assert.ok((await results(prompt)).find(result => result.failed).output.endsWith(AWKWARD));
  });

  test('a request is decided after a reload on another node', async () => {
    const { chat } = await waiting([[refund('a')], [text('Done')]]);
    const reloaded = open(OTHER_NODE_URL, chat.id, await history(chat.id));
    await reloaded.resumeStream();

    await respond(reloaded, 0, true);

    await ready(reloaded, 'Done');
    assert.deepEqual(tools(reloaded)[0].output, { refunded: true });
  });

  test('a reload after the decision shows no request again', async () => {
    const held = gate();
    const { chat } = await waiting([[refund('a'), refund('b')], [text('Half'), held.wait, text(' done')]]);
    await respond(chat, 0, true);
    await respond(chat, 1, false);
    await chat.shows('Half');
    const reloaded = open(OTHER_NODE_URL, chat.id, []);

    const resumed = reloaded.resumeStream();
    await reloaded.shows('Half');
    await held.open();
    await resumed;

    reloaded.assertReady('Half done');
    assert.deepEqual(states(reloaded), ['output-available', 'output-denied']);
  });

  test('two tabs approve at once, and the agent goes on once', async () => {
    const { chat, prompt } = await waiting([[refund('a')], [text('Done')]]);
    const tabs = [chat, open(OTHER_NODE_URL, chat.id, await history(chat.id))];

    await Promise.all(tabs.map(tab => respond(tab, 0, true)));

    for (const tab of tabs) await ready(tab, 'Done');
    assert.equal((await histories(prompt)).length, 2);
  });

  test("a page's tool and an approval of one step are sent together", async () => {
    const { chat, prompt } = await waiting([[clientCall('p', 'locate', {}), refund('a')], [text('Done')]]);

    await chat.addToolOutput({ tool: 'locate', toolCallId: 'p', output: 'Oslo' });
    await respond(chat, 1, true);

    await ready(chat, 'Done');
    assert.deepEqual(chat.statuses, [200, 200]);
    assert.equal((await results(prompt)).length, 2);
  });
});

describe('AG-UI', () => {
  const open = (url, threadId) => new HttpAgent({ url: `${url}/api/ag-ui`, threadId });
  const contents = agent => agent.messages.slice(1).flatMap(message => message.content || []);

  async function waiting(...plays) {
    const agent = open(APP_URL, randomUUID());
    const prompt = await question(...plays);
    agent.addMessage({ id: randomUUID(), role: 'user', content: prompt });
    await agent.runAgent();
    return { agent, prompt };
  }

  test('a run is interrupted, and resumed with the approval', async () => {
    const { agent } = await waiting([refund('a')], [text('Done')]);
    assert.deepEqual(agent.pendingInterrupts.map(each => [each.reason, each.toolCallId]), [['tool_call', 'a']]);

    await decide(agent, true);

    assert.deepEqual(contents(agent), ['{"refunded":true}', 'Done']);
    assert.deepEqual(agent.pendingInterrupts, []);
  });

  test('after a reload on another node the interrupt is there, and can be denied', async () => {
    const { agent } = await waiting([refund('a')], [text('Then not')]);
    const reloaded = open(OTHER_NODE_URL, agent.threadId);
    await reloaded.runAgent();

    await decide(reloaded, false);

    assert.deepEqual(contents(reloaded), ['The user denied the call, so the tool was not run.', 'Then not']);
  });

  test('a tab that approves second catches up, and shows nothing twice', async () => {
    const { agent, prompt } = await waiting([refund('a')], [text('Done')]);
    const other = open(OTHER_NODE_URL, agent.threadId);
    await other.runAgent();
    await decide(other, true);

    await decide(agent, true);

    assert.deepEqual(contents(agent), ['{"refunded":true}', 'Done']);
    assert.equal((await histories(prompt)).length, 2);
  });

  test('a new question that cancels the interrupt is answered, and the tool does not run', async () => {
    const { agent } = await waiting([refund('a')]);
    agent.addMessage({ id: randomUUID(), role: 'user', content: await question([text('Fine')]) });

    await agent.runAgent({ resume: agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: 'cancelled' })) });

    assert.equal(contents(agent).at(-1), 'Fine');
    assert.equal((await history(agent.threadId))[1].parts[1].state, 'output-denied');
  });
});
