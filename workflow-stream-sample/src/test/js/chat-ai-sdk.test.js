import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { before, describe, test } from 'node:test';
import { lastAssistantMessageIsCompleteWithToolCalls, validateUIMessages } from 'ai';
import { Chat } from './ai-sdk-chat.js';
import { IMAGE, REPORT, assertAgentRead, assertDownloads, uploadTo } from './files.js';
import { testJourneys } from './journeys.js';
import { reloadAroundTheEnd } from './reloads.js';
import { AWKWARD, EVERY_PART, TWO_CALLS, call, clientCall, fail, failWith, file, gate, histories, opaque, question, reasoning, result, text } from './script.js';
import { loadChat, stopAnswer } from './setups/ai-sdk.js';
import { APP_URL, OTHER_NODE_URL, asJson, control, eventually, forbidComplaints, getJson, majorOf } from './support.js';

const newChat = options => new Chat(`${APP_URL}/api/chat`, randomUUID(), [], options);
const history = chat => getJson(`${OTHER_NODE_URL}/api/chat/${chat.id}/messages`);
const stop = chat => stopAnswer(chat.id, `${OTHER_NODE_URL}/api/chat`);
const types = message => message.parts.map(part => part.type);
const files = message => message.parts.filter(part => part.type === 'file');
const remove = chat => fetch(`${OTHER_NODE_URL}/api/chat/${chat.id}`, { method: 'DELETE' });

/** Only a message from the history has a time. */
const untimed = messages => asJson(messages).map(({ createdAt, ...message }) => message);

/** The page as it comes back, on the other node, before it resumes. */
const reload = async (chat, options) => new Chat(`${OTHER_NODE_URL}/api/chat`, chat.id, await history(chat), options);

async function assertHistoryIsOnScreen(chat) {
  const messages = await history(chat);
  assert.deepEqual(untimed(messages), untimed(chat.messages));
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

forbidComplaints();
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
      { type: 'source-document', sourceId: 'document:d1', title: 'A handbook' },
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

  test('an opaque part is in no response', async () => {
    const { wait, open } = gate();
    const chat = newChat();
    const sent = chat.sendMessage({ text: await question([opaque('a signature'), text('Signed'), wait]) });
    await chat.shows('Signed');
    const get = route => fetch(`${OTHER_NODE_URL}/api/chat/${chat.id}/${route}`);

    const during = [await get('stream'), await get('messages')];
    await Promise.all([open(), sent]);

    for (const response of [...during, await get('stream'), await get('messages')]) {
      assert.deepEqual((await response.text()).match(/Signed|signature/g), ['Signed']);
    }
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
    assert.deepEqual(untimed(reloaded.messages), untimed(chat.messages));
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

  test('a failed answer has its code, live and in the history', async () => {
    const chat = newChat();

    await chat.sendMessage({ text: await question([text('Half'), failWith('FILTERED')]) });

    assert.equal(chat.lastMessage.metadata.failure, 'FILTERED');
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

  test('a question during an answer is queued, and its response streams its own answer', async () => {
    const { chat, sent, open } = await halfAnswered();
    const secondTab = await reload(chat);

    const queued = secondTab.sendMessage({ text: await question([text('Next')]) });
    await eventually(async () => assert.equal((await history(chat)).at(-1).metadata.queued, true));
    await open();
    await Promise.all([sent, queued]);

    chat.assertReady('Half and half');
    secondTab.assertReady('Half', 'Next');
    assert.equal((await history(chat)).length, 4);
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

  test("a question's files reach the agent, and outlast a regenerate, a reload and the next question", async () => {
    const chat = newChat();
    const prompt = await question([text('A')], [text('A again')], [text('A once more')]);
    const next = await question([text('B')]);
    const image = { type: 'file', mediaType: IMAGE.type, filename: IMAGE.name, url: `data:${IMAGE.type};base64,${IMAGE.bytes.toString('base64')}` };
    const both = [IMAGE, REPORT];

    await chat.sendMessage({ text: prompt, files: [image, await uploadTo(chat.id, REPORT)] });
    const [asked] = await history(chat);
    await chat.regenerate();
    chat.assertReady('A again');
    const reloaded = await reload(chat);
    await reloaded.regenerate();
    await reloaded.sendMessage({ text: next });

    reloaded.assertReady('A once more', 'B');
    await assertAgentRead(prompt, both, both, both);
    await assertAgentRead(next, both);
    await assertHistoryIsOnScreen(reloaded);
    assert.deepEqual(reloaded.messages[0], asked);
    await assertDownloads(files(asked), both);
  });

  test("an answer's file can be downloaded while the answer runs, and is there after a reload", async () => {
    const { wait, open } = gate();
    const chat = newChat();
    const sent = chat.sendMessage({ text: await question([file(IMAGE), text('Here'), wait]) });
    await chat.shows('Here');

    const reloaded = await reload(chat);
    const resumed = reloaded.resumeStream();
    // Before version 7 the SDK drops the name of a file that is streamed.
    const live = majorOf('ai') < 7 ? { ...IMAGE, name: undefined } : IMAGE;
    await assertDownloads(files(chat.lastMessage), [live]).finally(open);
    await Promise.all([sent, resumed]);

    for (const tab of [chat, reloaded]) {
      tab.assertReady('Here');
      await assertDownloads(files(tab.lastMessage), [live]);
    }
    await assertDownloads(files((await history(chat))[1]), [IMAGE]);
  });

  test("an answer's usage is the sum of its model calls, live and in the history", async () => {
    const chat = newChat();

    await chat.sendMessage({ text: await question(TWO_CALLS) });

    assert.deepEqual(chat.lastMessage.metadata.usage, { inputTokens: 30, outputTokens: 7 });
    await assertHistoryIsOnScreen(chat);
  });

  test("a question's metadata reaches the agent, and is in the history with the question's time", async () => {
    const metadata = { page: AWKWARD, tags: [1, null] };
    const prompt = await question([text('A')]);
    const chat = newChat();

    await chat.sendMessage({ text: prompt, metadata });

    const [asked] = await history(chat);
    assert.deepEqual(asked.metadata, metadata);
    assert.ok(Math.abs(Date.now() - Date.parse(asked.createdAt)) < 600_000);
    assert.deepEqual((await histories(prompt))[0][0].metadata, metadata);
  });

  test('a stale tab that regenerates is refused, and nothing is lost', async () => {
    const chat = await chatOf(['A']);
    const stale = await reload(chat);
    await chat.sendMessage({ text: await question([text('B')]) });

    await stale.regenerate();

    assert.deepEqual(stale.statuses, [409]);
    await assertHistoryIsOnScreen(chat);
  });

  test('a regenerate does not bring back a deleted chat', async () => {
    const chat = await chatOf(['A']);
    await remove(chat);

    await chat.regenerate();

    assert.deepEqual(chat.statuses, [200, 404]);
    assert.deepEqual(await history(chat), []);
  });
});

describe("the manual's set-up, which sends only the last message", { concurrency: true }, () => {
  /** A page that has been asked these. Its `trouble`, if it is set, takes the place of its next POST. */
  async function openPage(id, answers = [], options = {}) {
    const posts = [];
    const { messages, ...setUp } = await loadChat(id, `${APP_URL}/api/chat`);
    setUp.transport.fetch = async (url, request) => {
      if (request.method !== 'POST') return fetch(url, request);
      const { trouble = fetch } = page;
      page.trouble = undefined;
      posts.push(JSON.parse(request.body));
      const response = await trouble(url, request);
      page.statuses.push(response.status);
      return response;
    };
    const page = Object.assign(new Chat('', id, messages, { ...setUp, ...options }), { posts });
    for (const answer of answers) await ask(page, answer);
    return page;
  }

  const newPage = (...answers) => openPage(randomUUID(), answers);

  /** Resolves to the question. */
  async function ask(page, ...answers) {
    const prompt = await question(...answers.map(answer => [text(answer)]));
    await page.sendMessage({ text: prompt });
    return prompt;
  }

  /** As assistant-ui edits: it cuts the list, and sends the text as a new message. */
  function edit(page, index, ...answers) {
    page.messages = page.messages.slice(0, index);
    return ask(page, ...answers);
  }

  /** As assistant-ui regenerates: it cuts the list after the answer, and names no message. */
  function regenerate(page, index) {
    page.messages = page.messages.slice(0, index + 1);
    return page.regenerate();
  }

  const given = async prompt => (await histories(prompt)).at(-1).map(message => message.parts.at(-1).text);
  const storedAnswers = async page => (await reload(page)).answers;

  const offline = () => Promise.reject(new TypeError('fetch failed'));
  const refused = (url, request) => fetch(url, { ...request, body: '{}' });
  const responseLost = (...request) => fetch(...request).then(response => response.text()).then(offline);

  /** A page with these answers, on which this action has just met this trouble. */
  async function troubled(trouble, answers, action) {
    const page = await newPage(...answers);
    page.trouble = trouble;
    await action(page);
    assert.equal(page.status, 'error');
    return page;
  }

  test('a request has one message, and the extra fields of the page', async () => {
    const page = await newPage('A');
    const prompt = await question([text('B')]);

    await page.sendMessage({ text: prompt }, { body: { model: 'small' } });

    const [, { id: answerId }, message] = asJson(page.messages);
    assert.deepEqual(page.posts[1], { model: 'small', id: page.id, trigger: 'submit-message', message, parentId: answerId, head: answerId });
    assert.equal((await given(prompt)).length, 3);
  });

  test('an edit under a new id replaces the question and all that follows', async () => {
    const page = await newPage();
    const first = await ask(page, 'A');
    await ask(page, 'B');
    await ask(page, 'C');

    const second = await edit(page, 2, 'B edited');
    assert.deepEqual(await given(second), [first, 'A', second]);
    await assertHistoryIsOnScreen(page);

    const only = await edit(page, 0, 'A edited');
    assert.deepEqual(await given(only), [only]);
    await assertHistoryIsOnScreen(page);
  });

  test('an edit of the first message on the page keeps those that the page has not loaded', async () => {
    const id = randomUUID();
    await control('addQuestions', id, 53);
    const page = await openPage(id);

    const prompt = await edit(page, 0, 'Edited');

    assert.deepEqual(await given(prompt), ['Question 0', 'Question 1', 'Question 2', prompt]);
  });

  test("the SDK's own edit, and a regenerate of any answer, work before and after a reload", async () => {
    const page = await newPage('A', 'B');
    await page.regenerate();
    await page.sendMessage({ text: await question([text('Edited')]), messageId: page.messages[2].id });
    const reloaded = await openPage(page.id, ['C']);
    await reloaded.regenerate({ messageId: reloaded.messages[3].id });
    reloaded.assertReady('A', 'Edited');
    await regenerate(reloaded, 1);
    await ask(reloaded, 'Next');

    assert.deepEqual([...page.statuses, ...reloaded.statuses], Array(8).fill(200));
    reloaded.assertReady('A', 'Next');
    await assertHistoryIsOnScreen(reloaded);
  });

  test('a stale tab is refused whatever it tries, until it reloads', async () => {
    const page = await newPage('A');
    const stale = await openPage(page.id);
    await ask(page, 'B');

    await ask(stale, 'Stale');
    await ask(stale, 'Stale again');
    await stale.regenerate();
    await regenerate(stale, 1);
    await edit(stale, 0, 'Stale edit');

    assert.deepEqual(stale.statuses, Array(5).fill(409));
    await assertHistoryIsOnScreen(page);
    (await openPage(page.id, ['C'])).assertReady('A', 'B', 'C');
  });

  test('a tab that has seen an empty chat is refused once another has begun it', async () => {
    const stale = await newPage();
    const page = await openPage(stale.id, ['A']);

    await ask(stale, 'Stale');

    assert.deepEqual(stale.statuses, [409]);
    await assertHistoryIsOnScreen(page);
  });

  for (const [name, trouble] of [['never arrives', offline], ['is refused', refused]]) {
    for (const earlier of [[], ['A']]) {
      test(`if question ${earlier.length + 1} ${name}, it can be retried, edited or followed by another`, async () => {
        for (const next of [page => page.regenerate(), page => edit(page, -1, 'B'), page => ask(page, 'B')]) {
          const page = await troubled(trouble, earlier, page => ask(page, 'B'));

          await next(page);

          page.assertReady(...earlier, 'B');
          assert.deepEqual(await storedAnswers(page), page.answers);
        }
      });
    }

    test(`if an edit ${name}, the next question still leaves the old text out`, async () => {
      const page = await troubled(trouble, ['A', 'B'], page => edit(page, 2, 'Edited'));

      await ask(page, 'C');

      page.assertReady('A', 'C');
      assert.deepEqual(await storedAnswers(page), page.answers);
    });

    test(`if a regenerate ${name}, the next question keeps the one before it`, async () => {
      const page = await troubled(trouble, ['A', 'B'], page => page.regenerate());

      await ask(page, 'C');

      page.assertReady('A', 'C');
      await assertHistoryIsOnScreen(page);
    });
  }

  for (const earlier of [[], ['A']]) {
    test(`a page that never got answer ${earlier.length + 1} is refused, and has that answer after a reload`, async () => {
      const page = await troubled(responseLost, earlier, page => ask(page, 'Unseen'));

      await page.regenerate();
      await ask(page, 'Stale');
      await edit(page, 0, 'Stale edit');

      assert.deepEqual(page.statuses.slice(earlier.length), [409, 409, 409]);
      (await openPage(page.id, ['Next'])).assertReady(...earlier, 'Unseen', 'Next');
    });
  }

  test('the chat goes on after an answer that failed', async () => {
    const page = await newPage('A');
    await page.sendMessage({ text: await question([text('Bad'), fail]) });

    await ask(page, 'B');

    page.assertReady('A', 'Bad', 'B');
    await assertHistoryIsOnScreen(page);
  });

  test('the chat goes on after a stop, also if the page has closed the connection', async () => {
    const page = await newPage();
    for (const closes of [false, true]) {
      const sent = page.sendMessage({ text: await question([text(`Half ${closes}`), gate().wait]) });
      await eventually(() => assert.equal(page.answers.at(-1), `Half ${closes}`));
      if (closes) await page.stop();
      await stop(page);
      await sent;
    }

    await ask(page, 'Next');

    page.assertReady('Half false', 'Half true', 'Next');
    assert.deepEqual(await storedAnswers(page), page.answers);
  });

  test('the chat goes on after a reload during an answer', async () => {
    const { chat, sent, open } = await halfAnswered();
    const page = await openPage(chat.id);
    await Promise.all([page.resumeStream(), open(), sent]);

    await ask(page, 'Next');

    page.assertReady('Half and half', 'Next');
    await assertHistoryIsOnScreen(page);
  });

  test("the chat goes on after the page's tool", async () => {
    const page = await openPage(randomUUID(), ['A'], withPageTool(() => page, []));
    await page.sendMessage({ text: await question([text('Where? '), clientCall('page', 'locate', {})], [text('There.')]) });
    await eventually(() => page.assertReady('A', 'Where? There.'));

    await ask(page, 'Next');

    assert.deepEqual(page.statuses, [200, 200, 200, 200]);
    await assertHistoryIsOnScreen(page);
  });

  test('a question does not bring back a deleted chat', async () => {
    const page = await newPage('A');
    await remove(page);

    await ask(page, 'B');

    assert.deepEqual(page.statuses, [200, 404]);
    assert.deepEqual(await history(page), []);
  });
});

testJourneys(async (id, url) => {
  const api = `${url}/api/chat`;
  const { messages, ...setUp } = await loadChat(id, api);
  const chat = new Chat(api, id, messages, { ...setUp, sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls });
  const parts = () => chat.messages.flatMap(message => message.parts);
  const resumed = chat.resumeStream();
  if (messages.length === 0) await resumed; // Its 204 would end the status of a question that is sent meanwhile.
  return {
    ask: text => chat.sendMessage({ text }),
    edit: (turn, text) => chat.sendMessage({ text, messageId: chat.messages[2 * turn].id }),
    regenerate: turn => chat.regenerate({ messageId: chat.messages[2 * turn + 1].id }),
    stop: () => stopAnswer(id, api),
    texts: () => parts().filter(part => part.type === 'text').map(part => part.text),
    tools: () => parts().filter(part => part.toolCallId).map(part => [part.input?.city, part.output ?? part.errorText]),
    isRunning: () => chat.status === 'submitted' || chat.status === 'streaming',
    error: () => chat.error?.message,
  };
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
    assert.deepEqual(untimed(reloaded.messages), untimed(chat.messages));
  });
});
