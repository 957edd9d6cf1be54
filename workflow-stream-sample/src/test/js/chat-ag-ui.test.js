import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { before, describe, test } from 'node:test';
import { HttpAgent } from '@ag-ui/client';
import { Chat } from './ai-sdk-chat.js';
import { IMAGE, REPORT, assertAgentRead, assertDownloads, uploadTo } from './files.js';
import { pageOf } from './ag-ui-page.js';
import { testJourneys } from './journeys.js';
import { reloadAroundTheEnd } from './reloads.js';
import { AWKWARD, EVERY_PART, TWO_CALLS, call, clientCall, fail, failWith, file, gate, histories, opaque, question, reasoning, result, text } from './script.js';
import { openChat } from './setups/ag-ui.js';
import { APP_URL, OTHER_NODE_URL, asJson, control, eventually, forbidComplaints, getJson, majorOf } from './support.js';

/** The stock agent, which also keeps the events that it gets. */
class Agent extends HttpAgent {
  events = [];

  constructor(url = APP_URL, threadId = randomUUID()) {
    super({ url: `${url}/api/ag-ui`, threadId });
    this.subscribe({ onEvent: ({ event }) => void this.events.push(event) });
  }

  ask(content, parameters) {
    this.addMessage({ id: randomUUID(), role: 'user', content });
    return this.runAgent(parameters);
  }

  /** The text of each assistant's message that has one. */
  get answers() {
    return this.messages.filter(message => message.role === 'assistant' && message.content).map(message => message.content);
  }

  shows(...answers) {
    return eventually(() => assert.deepEqual(this.answers, answers));
  }

  assertFinished(...answers) {
    assert.equal(this.events.at(-1).type, 'RUN_FINISHED');
    assert.deepEqual(this.answers, answers);
  }
}

const history = agent => getJson(`${OTHER_NODE_URL}/api/ag-ui/${agent.threadId}/messages`);
const roles = agent => onScreen(agent.messages).map(message => message.role);

/**
 * What a user sees of some messages. The client never drops its last reasoning message, so a retry can only empty that.
 * The id of a result from the page is the page's own, and only the history has metadata.
 */
function onScreen(messages) {
  return messages
    .filter(message => message.role !== 'reasoning' || message.content !== '')
    .map(({ metadata, ...message }) => asJson(message.toolCallId === 'page' ? { ...message, id: undefined } : message));
}

/** Only a message from the history has a time, and a state if it is COMPLETED. */
function asLive(messages) {
  return asJson(messages).map(({ metadata: { createdAt, ...metadata } = {}, ...message }) => {
    if (metadata.state === 'COMPLETED') delete metadata.state;
    return { ...message, metadata };
  });
}

/** The page as it comes back, on the other node. */
async function reload({ threadId }) {
  const agent = new Agent(OTHER_NODE_URL, threadId);
  await agent.runAgent();
  return agent;
}

function regenerate(agent, kept, parameters) {
  agent.setMessages(agent.messages.slice(0, kept));
  return agent.runAgent(parameters);
}

/** The client also logs the error of a run that is refused. */
function assertRefused(run, status) {
  return assert.rejects(run, error => {
    expectComplaint(error);
    assert.equal(error.status, status);
    return true;
  });
}

async function assertHistoryIsOnScreen(agent) {
  assert.deepEqual(onScreen(await history(agent)), onScreen(agent.messages));
}

/** A chat in which each of these has been asked, and answered with its own text. */
async function chatOf(...plays) {
  const agent = new Agent();
  for (const answers of plays) await agent.ask(await question(...answers.map(answer => [text(answer)])));
  return agent;
}

/** Returns once the agent has said "Half" and fallen silent. When the gate opens it says " and half". */
async function halfAnswered() {
  const { wait, ...controls } = gate();
  const agent = new Agent();
  const sent = agent.ask(await question([call('c', 'look', {}), result('c', 1), text('Half'), wait, text(' and half')]));
  await agent.shows('Half');
  return { agent, sent, ...controls };
}

// The client only warns of a field or an event that is not in the protocol, and leaves it out.
const expectComplaint = forbidComplaints();

before(() => control('startUp'));

describe('the chat, with the AG-UI client', { concurrency: true }, () => {
  test('every kind of part arrives, and the history has the same', async () => {
    const agent = new Agent();
    const prompt = await question(EVERY_PART);

    await agent.ask(prompt);

    agent.assertFinished('Looking it up.', AWKWARD, 'Done.');
    assert.deepEqual(agent.messages.map(({ role, content, toolCallId }) => asJson([role, toolCallId, content])), [
      ['user', null, prompt],
      ['reasoning', null, 'Let me see.'],
      ['assistant', null, 'Looking it up.'],
      ['tool', 'c2', 'No such page'],
      ['tool', 'c1', '{"hits":[1,null]}'],
      ['assistant', null, AWKWARD],
      ['assistant', null, 'Done.'],
    ]);
    assert.deepEqual(agent.messages[2].toolCalls.map(({ id, function: tool }) => [id, tool.name, JSON.parse(tool.arguments)]), [
      ['c1', 'search', { query: AWKWARD }],
      ['c2', 'fetch', { page: 2 }],
    ]);
    assert.deepEqual(agent.events.filter(event => event.type === 'CUSTOM').map(event => [event.name, event.value]), [
      ['progress', { done: 1 }],
      ['source', { url: 'https://example.com/?a=1&b=2', title: 'An example' }],
      ['source', { url: 'document:d1', title: 'A handbook' }],
      ['progress', { done: 2 }],
      ['note', 'plain'],
    ]);
    assert.equal(agent.events.filter(event => event.type === 'STEP_FINISHED').length, 3);
    await assertHistoryIsOnScreen(agent);
  });

  test('an opaque part is in no event and no snapshot', async () => {
    const agent = new Agent();

    await agent.ask(await question([opaque('a signature'), text('Signed')]));

    for (const received of [agent.events, (await reload(agent)).events, await history(agent)]) {
      assert.deepEqual(JSON.stringify(received).match(/Signed|signature/g), ['Signed']);
    }
  });

  test('a retry takes the failed attempt off the screen, and keeps the finished tool call', async () => {
    const { wait, open } = gate();
    const agent = await chatOf(['Earlier']);
    const sent = agent.ask(
      await question(
        [text('First.'), call('c', 'look', {}), result('c', 1), reasoning('Hm'), text('Bad'), wait, fail],
        [text('Good')],
      ),
    );
    await agent.shows('Earlier', 'First.', 'Bad');

    await open();
    await sent;

    agent.assertFinished('Earlier', 'First.', 'Good');
    assert.deepEqual(roles(agent), ['user', 'assistant', 'user', 'assistant', 'tool', 'assistant']);
    await assertHistoryIsOnScreen(agent);
  });

  test('when every attempt fails, the last stays, the cause is hidden, and the chat goes on', async () => {
    const agent = new Agent();

    await agent.ask(await question([text('1'), fail], [text('2'), fail], [text('3'), fail]));

    const { type, message } = agent.events.at(-1);
    assert.deepEqual([type, message], ['RUN_ERROR', 'The answer failed.']);
    assert.equal((await history(agent)).at(-1).metadata.state, 'FAILED');
    await agent.ask(await question([text('Fine')]));
    agent.assertFinished('3', 'Fine');
    await assertHistoryIsOnScreen(agent);
  });

  test('a failed answer has its code, live and in the history', async () => {
    const agent = new Agent();

    await agent.ask(await question([text('Half'), failWith('FILTERED')]));

    const { type, code } = agent.events.at(-1);
    assert.deepEqual([type, code], ['RUN_ERROR', 'FILTERED']);
    assert.equal((await reload(agent)).messages.at(-1).metadata.failure, 'FILTERED');
  });

  test("the result of the page's tool continues the same answer", async () => {
    const prompt = await question([text('Where? '), clientCall('page', 'locate', {})], [text('There.')]);
    const tools = [{ name: 'locate', description: 'Finds the user', parameters: { type: 'object' } }];
    const agent = new Agent();
    await agent.ask(prompt, { tools });

    agent.addMessage({ id: randomUUID(), role: 'tool', toolCallId: 'page', content: 'Zürich' });
    await agent.runAgent({ tools });

    agent.assertFinished('Where? ', 'There.');
    assert.deepEqual(roles(agent), ['user', 'assistant', 'tool', 'assistant']);
    const [, continued] = await control('turns', prompt);
    assert.equal(continued.history.at(-1).parts.at(-1).output, 'Zürich');
    assert.deepEqual(continued.request.tools, tools);
    await assertHistoryIsOnScreen(agent);
    const messages = await getJson(`${APP_URL}/api/chat/${agent.threadId}/messages`);
    assert.deepEqual(new Chat('', agent.threadId, messages).answers, ['Where? There.']);
  });

  test('regenerating replaces the last answer, or with head an earlier one and all that follows', async () => {
    const agent = await chatOf(['A', 'A again'], ['B', 'B again']);

    await regenerate(agent, 3);
    agent.assertFinished('A', 'B again');
    await assertHistoryIsOnScreen(agent);

    await regenerate(agent, 1, { forwardedProps: { head: agent.messages.at(-1).id } });
    agent.assertFinished('A again');
    await assertHistoryIsOnScreen(agent);
  });

  test('an edit replaces the question and all that follows', async () => {
    const agent = await chatOf(['A'], ['B'], ['C']);
    const forwardedProps = { head: agent.messages.at(-1).id };

    agent.setMessages([...agent.messages.slice(0, 2), { ...agent.messages[2], content: await question([text('Edited')]) }]);
    await agent.runAgent({ forwardedProps });

    agent.assertFinished('A', 'Edited');
    await assertHistoryIsOnScreen(agent);
  });

  test('one run that is sent to two nodes at once is answered once, for both', async () => {
    const { wait, open } = gate();
    const content = await question([text('Once'), wait]);
    const threadId = randomUUID();
    const tabs = [APP_URL, OTHER_NODE_URL].map(url => new Agent(url, threadId));
    for (const tab of tabs) tab.addMessage({ id: 'q', role: 'user', content });

    const sent = tabs.map(tab => tab.runAgent({ runId: 'r' }));
    for (const tab of tabs) await tab.shows('Once');
    await open();
    await Promise.all(sent);

    assert.equal((await histories(content)).length, 1);
    for (const tab of tabs) {
      tab.assertFinished('Once');
      await assertHistoryIsOnScreen(tab);
    }
  });

  test('a stop on another node cuts off the agent, keeps the text, and the chat goes on', async () => {
    const { agent, sent, isCutOff } = await halfAnswered();

    await fetch(`${OTHER_NODE_URL}/api/chat/${agent.threadId}/stop`, { method: 'POST' });

    await sent;
    agent.assertFinished('Half');
    assert.equal(agent.events.at(-1).outcome?.type, majorOf('@ag-ui/client') < 1 ? undefined : 'cancelled');
    await eventually(async () => assert.ok(await isCutOff()));
    assert.equal((await history(agent)).at(-1).metadata.state, 'CANCELLED');
    await agent.ask(await question([text('Next')]));
    agent.assertFinished('Half', 'Next');
    await assertHistoryIsOnScreen(agent);
  });

  test('a chat that began with the AI SDK goes on in AG-UI', async () => {
    const chat = new Chat(`${APP_URL}/api/chat`, randomUUID());
    await chat.sendMessage({ text: await question(EVERY_PART) });
    const agent = new Agent(OTHER_NODE_URL, chat.id);

    await agent.runAgent();
    await agent.ask(await question([text('Next')]));

    agent.assertFinished('Looking it up.', AWKWARD, 'Done.', 'Next');
    await assertHistoryIsOnScreen(agent);
  });

  test("a question's files reach the agent, and outlast a regenerate, a reload and the next question", async () => {
    const agent = new Agent();
    const prompt = await question([text('A')], [text('A again')], [text('A once more')]);
    const next = await question([text('B')]);
    const base64 = IMAGE.bytes.toString('base64');
    const image = source => ({ type: 'image', source: { ...source, mimeType: IMAGE.type }, metadata: { filename: IMAGE.name } });
    const { url, mediaType } = await uploadTo(agent.threadId, REPORT);
    const all = [IMAGE, IMAGE, REPORT];

    await agent.ask([
      { type: 'text', text: prompt },
      image({ type: 'url', value: `data:${IMAGE.type};base64,${base64}` }),
      image({ type: 'data', value: base64 }),
      { type: 'document', source: { type: 'url', value: url, mimeType: mediaType } },
    ]);
    const [asked] = await history(agent);
    await regenerate(agent, 1);
    agent.assertFinished('A again');
    const reloaded = await reload(agent);
    await regenerate(reloaded, 1);
    await reloaded.ask(next);

    reloaded.assertFinished('A once more', 'B');
    await assertAgentRead(prompt, all, all, all);
    await assertAgentRead(next, all);
    await assertHistoryIsOnScreen(reloaded);
    assert.deepEqual(reloaded.messages[0], asked);
    assert.deepEqual(asked.content.map(part => part.type), ['text', 'image', 'image', 'document']);
    const parts = asked.content.slice(1).map(({ source, metadata }) => ({ url: source.value, mediaType: source.mimeType, ...metadata }));
    await assertDownloads(parts, all);
  });

  test("an answer's file can be downloaded while the answer runs, and is there after a reload", async () => {
    const { wait, open } = gate();
    const agent = new Agent();
    const sent = agent.ask(await question([file(IMAGE), text('Here'), wait]));
    await agent.shows('Here');

    const live = agent.events.filter(event => event.type === 'CUSTOM' && event.name === 'file').map(event => event.value);
    await assertDownloads(live, [IMAGE]).finally(open);
    await sent;

    const reloaded = await reload(agent);
    assert.deepEqual(reloaded.messages[1].metadata.files, live);
    await assertDownloads(live, [IMAGE]);
    await reloaded.ask(await question([text('Next')]));
    reloaded.assertFinished('Here', 'Next');
  });

  test("an answer's usage is the sum of its model calls, live and in the history", async () => {
    const agent = new Agent();

    await agent.ask(await question(TWO_CALLS));

    const { usage } = (await reload(agent)).messages.at(-1).metadata;
    assert.deepEqual(usage, { inputTokens: 30, outputTokens: 7 });
    const sum = field => agent.events.at(-1).usage?.reduce((total, each) => total + each[field], 0);
    assert.deepEqual({ inputTokens: sum('inputTokens'), outputTokens: sum('outputTokens') }, usage);
  });

  test("a question's metadata reaches the agent, and is in the history with the question's time", async () => {
    const metadata = { page: AWKWARD, tags: [1, null] };
    const content = await question([text('A')]);
    const agent = new Agent();

    agent.addMessage({ id: 'q', role: 'user', content, metadata });
    await agent.runAgent();
    const reloaded = await reload(agent);
    await regenerate(reloaded, 1);

    const { createdAt, ...kept } = reloaded.messages[0].metadata;
    assert.deepEqual(kept, metadata);
    assert.ok(Math.abs(Date.now() - Date.parse(createdAt)) < 600_000);
    assert.deepEqual((await histories(content)).map(([asked]) => asked.metadata), [metadata, metadata]);
  });

  test('with parentId and head, a question under a new id is an edit', async () => {
    const agent = await chatOf(['A']);
    await agent.ask(await question(TWO_CALLS));
    const forwardedProps = { parentId: agent.messages[1].id, head: agent.messages.at(-1).id };
    const edited = await question([text('Edited')]);

    agent.setMessages(agent.messages.slice(0, 2));
    await agent.ask(edited, { forwardedProps });

    agent.assertFinished('A', 'Edited');
    assert.equal((await histories(edited))[0].length, 3);
    await assertHistoryIsOnScreen(agent);
  });

  test('a stale tab is refused, and nothing is lost', async () => {
    const agent = await chatOf(['A']);
    const stale = await reload(agent);
    const seen = stale.messages[1].id;
    await agent.ask(await question([text('B')]));
    const prompt = await question([text('Stale')]);

    await assertRefused(stale.ask(prompt, { forwardedProps: { parentId: seen, head: seen } }), 409);
    // Its last message is now the question that was refused.
    await assertRefused(stale.runAgent({ forwardedProps: { parentId: seen, head: stale.messages.at(-1).id } }), 409);
    await assertRefused(regenerate(stale, 1), 409);

    await assertHistoryIsOnScreen(agent);
  });

  test('a regenerate does not bring back a deleted chat', async () => {
    const agent = await chatOf(['A']);
    await fetch(`${OTHER_NODE_URL}/api/chat/${agent.threadId}`, { method: 'DELETE' });

    await assertRefused(regenerate(agent, 1), 404);

    assert.deepEqual(await history(agent), []);
  });
});

testJourneys((id, url) => {
  const { agent, stop } = openChat(id, `${url}/api`);
  return pageOf(agent, parameters => agent.runAgent(parameters), stop);
});

test('100 reloads around the end of an answer each show all of it, once', async () => {
  await reloadAroundTheEnd(['before the run', 'during the run'], async at => {
    const { agent, sent, open } = await halfAnswered();
    const end = () => open().then(() => sent);
    const reloaded = new Agent(OTHER_NODE_URL, agent.threadId);

    await at('before the run', end);
    const resumed = reloaded.runAgent();
    await eventually(() => assert.ok(reloaded.events.length > 0));
    await at('during the run', end);
    await Promise.all([sent, resumed]);

    reloaded.assertFinished('Half and half');
    assert.deepEqual(asLive(reloaded.messages), asLive(agent.messages));
  });
});
