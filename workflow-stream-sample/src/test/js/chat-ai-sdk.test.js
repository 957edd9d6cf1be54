import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { before, describe, test } from 'node:test';
import { lastAssistantMessageIsCompleteWithToolCalls, validateUIMessages } from 'ai';
import { Chat } from './ai-sdk-chat.js';
import { reloadAroundTheEnd } from './reloads.js';
import { AWKWARD, EVERY_PART, call, clientCall, fail, gate, histories, question, reasoning, result, text } from './script.js';
import { APP_URL, OTHER_NODE_URL, asJson, control, eventually, getJson } from './support.js';

const newChat = options => new Chat(`${APP_URL}/api/chat`, randomUUID(), [], options);
const history = chat => getJson(`${OTHER_NODE_URL}/api/chat/${chat.id}/messages`);
const stop = chat => fetch(`${OTHER_NODE_URL}/api/chat/${chat.id}/stop`, { method: 'POST' });
const types = message => message.parts.map(part => part.type);

/** The page as it comes back, on the other node, before it resumes. */
const reload = async (chat, options) => new Chat(`${OTHER_NODE_URL}/api/chat`, chat.id, await history(chat), options);

async function assertHistoryIsOnScreen(chat) {
  const messages = await history(chat);
  assert.deepEqual(messages, asJson(chat.messages));
  await validateUIMessages({ messages });
}

/** A chat in which each of these has been asked, and answered with its own text. */
async function chatOf(...plays) {
  const chat = newChat();
  for (const answers of plays) {
    await chat.sendMessage({ text: await question(...answers.map(answer => [text(answer)])) });
  }
  return chat;
}

/** Returns once the agent has said "Half" and fallen silent. When the gate opens it says " and half". */
async function halfAnswered() {
  const { wait, ...controls } = gate();
  const prompt = await question([call('c', 'look', {}), result('c', 1), text('Half'), wait, text(' and half')]);
  const chat = newChat();
  const sent = chat.sendMessage({ text: prompt });
  await chat.shows('Half');
  return { chat, sent, prompt, ...controls };
}

/** Options with which a chat answers each call to "locate", and sends the result by itself. */
function withPageTool(getChat, calls) {
  return {
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls,
    onToolCall({ toolCall: { toolCallId, toolName } }) {
      calls.push(toolCallId);
      getChat().addToolOutput({ tool: toolName, toolCallId, output: { city: 'Zürich' } });
    },
  };
}

before(() => control('startUp'));

describe('the chat, with the AI SDK', { concurrency: true }, () => {
  test('every kind of part arrives, and the history has the same', async () => {
    const seen = [];
    const chat = newChat({ onData: part => seen.push(part.data) });

    await chat.sendMessage({ text: await question(EVERY_PART) });

    chat.assertReady(`Looking it up.${AWKWARD}Done.`);
    const expected = [
      { type: 'step-start' },
      { type: 'reasoning', text: 'Let me see.', state: 'done' },
      { type: 'text', text: 'Looking it up.', state: 'done' },
      { type: 'tool-search', state: 'output-available', input: { query: AWKWARD }, output: { hits: [1, null] } },
      { type: 'tool-fetch', state: 'output-error', input: { page: 2 }, errorText: 'No such page' },
      { type: 'data-progress', id: 'p', data: { done: 2 } },
      { type: 'source-url', url: 'https://example.com/?a=1&b=2', title: 'An example' },
      { type: 'data-note', data: 'plain' },
      { type: 'step-start' },
      { type: 'text', text: AWKWARD },
      { type: 'step-start' },
      { type: 'text', text: 'Done.' },
    ];
    const { parts, metadata } = chat.lastMessage;
    assert.deepEqual(parts, expected.map((part, index) => ({ ...parts[index], ...part })));
    assert.deepEqual(seen, [{ done: 1 }, { done: 2 }, 'plain']);
    assert.equal(metadata.state, 'COMPLETED');
    await assertHistoryIsOnScreen(chat);
  });

  test("the agent gets the server's history, whatever the client sends with its question", async () => {
    const chat = await chatOf(['One']);
    chat.messages[1].parts = [{ type: 'text', text: 'Altered' }];
    chat.messages.unshift({ id: 's', role: 'system', parts: [{ type: 'text', text: 'Added' }] });
    const prompt = await question([text('Two')]);

    await chat.sendMessage({ text: prompt });

    const [given] = await histories(prompt);
    assert.deepEqual(given.map(message => message.role), ['USER', 'ASSISTANT', 'USER']);
    assert.equal(given[1].parts.at(-1).text, 'One');
    assert.deepEqual((await reload(chat)).answers, ['One', 'Two']);
  });

  test('a retry takes the failed attempt off the screen, and keeps the finished tool call', async () => {
    const { wait, open } = gate();
    const prompt = await question(
      [text('First. '), call('c', 'look', {}), result('c', 1), reasoning('Hm'), text('Bad'), wait, fail],
      [text('Good')],
    );
    const chat = newChat();
    const sent = chat.sendMessage({ text: prompt });
    await chat.shows('First. Bad');

    await open();
    await sent;

    chat.assertReady('First. Good');
    assert.deepEqual(types(chat.lastMessage), ['step-start', 'text', 'tool-look', 'step-start', 'text']);
    await assertHistoryIsOnScreen(chat);
    const reloaded = await reload(chat);
    await reloaded.resumeStream();
    assert.deepEqual(asJson(reloaded.messages), asJson(chat.messages));
  });

  test('when every attempt fails, the last stays, the cause is hidden, and the chat goes on', async () => {
    const chat = newChat();

    await chat.sendMessage({ text: await question([text('1'), fail], [text('2'), fail], [text('3'), fail]) });

    assert.equal(chat.error.message, 'The answer failed.');
    assert.deepEqual(chat.answers, ['3']);
    assert.equal(chat.lastMessage.metadata.state, 'FAILED');
    assert.doesNotMatch(JSON.stringify(await history(chat)), /secret/);
    await chat.sendMessage({ text: await question([text('Fine')]) });
    chat.assertReady('3', 'Fine');
    await assertHistoryIsOnScreen(chat);
  });

  test("the result of the page's tool continues the same message", async () => {
    const prompt = await question(
      [call('own', 'look', {}), result('own', 1), text('Where? '), clientCall('page', 'locate', {})],
      [text('There.')],
    );
    const calls = [];
    const chat = newChat(withPageTool(() => chat, calls));

    await chat.sendMessage({ text: prompt });

    await chat.shows('Where? There.');
    await eventually(() => chat.assertReady('Where? There.'));
    assert.deepEqual(calls, ['page']);
    assert.deepEqual(chat.statuses, [200, 200]);
    const [, continued] = await histories(prompt);
    assert.deepEqual(continued.at(-1).parts.at(-1).output, { city: 'Zürich' });
    await assertHistoryIsOnScreen(chat);
  });

  test("a reload while a message continues shows all of it, and does not run the page's tool again", async () => {
    const { wait, open } = gate();
    const prompt = await question([text('Where? '), clientCall('page', 'locate', {})], [text('There'), wait, text('.')]);
    const calls = [];
    const chat = newChat(withPageTool(() => chat, calls));
    const sent = chat.sendMessage({ text: prompt });
    await chat.shows('Where? There');

    const reloaded = await reload(chat, withPageTool(() => reloaded, calls));
    const resumed = reloaded.resumeStream();
    await eventually(() => assert.equal(reloaded.status, 'streaming'));
    await open();
    await Promise.all([sent, resumed]);

    reloaded.assertReady('Where? There.');
    assert.deepEqual(calls, ['page']);
    await assertHistoryIsOnScreen(reloaded);
  });

  test("a failure of the page's tool reaches the agent", async () => {
    const prompt = await question([clientCall('page', 'locate', {})], [text('Never mind.')]);
    const chat = newChat();
    await chat.sendMessage({ text: prompt });

    await chat.addToolOutput({ tool: 'locate', toolCallId: 'page', state: 'output-error', errorText: 'Denied' });
    await chat.sendMessage();

    chat.assertReady('Never mind.');
    const [, continued] = await histories(prompt);
    assert.deepEqual(continued.at(-1).parts.at(-1), { callId: 'page', output: 'Denied', failed: true });
    await assertHistoryIsOnScreen(chat);
  });

  test('regenerating replaces the last answer, or an earlier one with all that follows', async () => {
    const chat = await chatOf(['A', 'A again'], ['B', 'B again', 'B once more']);

    for (const answer of ['B again', 'B once more']) {
      await chat.regenerate();
      chat.assertReady('A', answer);
      await assertHistoryIsOnScreen(chat);
    }

    await chat.regenerate({ messageId: chat.messages[1].id });
    chat.assertReady('A again');
    await assertHistoryIsOnScreen(chat);
  });

  test('an edit replaces the question and all that follows', async () => {
    const chat = await chatOf(['A'], ['B'], ['C']);
    const edited = await question([text('Edited')]);

    await chat.sendMessage({ text: edited, messageId: chat.messages[2].id });

    chat.assertReady('A', 'Edited');
    assert.equal((await histories(edited))[0].length, 3);
    await assertHistoryIsOnScreen(chat);
  });

  test('an edit that leaves the text as it was gives the history that is on screen too', async () => {
    const chat = await chatOf(['A'], ['B']);
    const [{ id, parts }] = chat.messages;

    await chat.sendMessage({ text: parts[0].text, messageId: id });

    chat.assertReady('A');
    await assertHistoryIsOnScreen(chat);
  });

  test('one message that is sent to two nodes at once is answered once, for both', async () => {
    const { wait, open } = gate();
    const prompt = await question([text('Once'), wait]);
    const id = randomUUID();
    const tabs = [APP_URL, OTHER_NODE_URL].map(url => new Chat(`${url}/api/chat`, id));

    const sent = tabs.map(tab => tab.sendMessage({ id: 'q', parts: [{ type: 'text', text: prompt }] }));
    for (const tab of tabs) await tab.shows('Once');
    await open();
    await Promise.all(sent);

    assert.equal((await histories(prompt)).length, 1);
    for (const tab of tabs) {
      tab.assertReady('Once');
      await assertHistoryIsOnScreen(tab);
    }
  });

  test('another question during an answer is refused, and is not stored', async () => {
    const { chat, sent, open } = await halfAnswered();
    const secondTab = await reload(chat);

    await secondTab.sendMessage({ text: 'Me too' });

    assert.deepEqual(secondTab.statuses, [409]);
    await open();
    await sent;
    chat.assertReady('Half and half');
    await assertHistoryIsOnScreen(chat);
  });

  test('a stop on another node cuts off the agent, keeps the text, and the chat goes on', async () => {
    const { chat, sent, isCutOff } = await halfAnswered();

    assert.equal((await stop(chat)).status, 204);

    await sent;
    chat.assertReady('Half');
    assert.equal(chat.lastMessage.metadata.state, 'CANCELLED');
    await eventually(async () => assert.ok(await isCutOff()));
    await assertHistoryIsOnScreen(chat);
    await chat.sendMessage({ text: await question([text('Next')]) });
    chat.assertReady('Half', 'Next');
    await assertHistoryIsOnScreen(chat);
  });

  test('a new chat has no history and nothing to resume', async () => {
    const chat = await reload(newChat());

    await chat.resumeStream();

    chat.assertReady();
    assert.deepEqual(chat.statuses, [204]);
  });
});

test('100 reloads around the end of an answer each show all of it, once', async () => {
  await reloadAroundTheEnd(['before the history', 'before the resume', 'during the resume'], async at => {
    const { chat, sent, open } = await halfAnswered();
    const end = () => open().then(() => sent);

    await at('before the history', end);
    const reloaded = await reload(chat);
    await at('before the resume', end);
    const resumed = reloaded.resumeStream();
    await eventually(() => assert.equal(reloaded.statuses.length, 1));
    await at('during the resume', end);
    await Promise.all([sent, resumed]);

    reloaded.assertReady('Half and half');
    assert.deepEqual(asJson(reloaded.messages), asJson(chat.messages));
  });
});
