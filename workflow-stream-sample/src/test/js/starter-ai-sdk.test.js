import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { describe, test } from 'node:test';
import { Chat } from './ai-sdk-chat.js';
import { APP_URL, OTHER_NODE_URL, control, eventually } from './support.js';

/** Sends a message and returns once the agent has fallen silent in the middle of its answer. */
async function halfAnswered(path) {
  const prompt = `Line one\n\ndata: "two" 🙂 ${randomUUID()}`;
  const answer = await control('answer', prompt);
  const chat = new Chat(APP_URL + path, randomUUID());
  const sent = chat.sendMessage({ text: prompt });
  await chat.shows(answer.half);
  assert.equal(chat.status, 'streaming');
  return { chat, sent, prompt, ...answer };
}

/** A page that has loaded this history, and resumes as the manual shows. */
function pageWith(history, url, id) {
  const messages = history.map(({ text }) => ({ id: randomUUID(), role: 'assistant', parts: [{ type: 'text', text }] }));
  return new Chat(url, id, messages, {}, {
    prepareReconnectToStreamRequest: ({ api, id }) => ({
      api: `${api}/${id}/stream?afterStream=${history.at(-1)?.streamId ?? 0}`,
    }),
  });
}

const KINDS = [
  ['text tokens', '/starter/api/chat', ['text']],
  ['UI message parts', '/starter/api/agent', ['tool-measure', 'text']],
];

for (const [kind, path, partTypes] of KINDS) {
  describe(kind, () => {
    test('an answer arrives whole, and so does the next', async () => {
      const { chat, sent, prompt, whole } = await halfAnswered(path);
      await control('continue', prompt);
      await sent;
      chat.assertReady(whole);
      assert.deepEqual(chat.lastMessage.parts.map(part => part.type), partTypes);
      assert.equal(chat.lastMessage.parts.at(-1).state, 'done');

      await control('continue', 'And then?');
      await chat.sendMessage({ text: 'And then?' });
      chat.assertReady(whole, (await control('answer', 'And then?')).whole);
    });

    test('a reloaded page resumes mid-answer on another node', async () => {
      const { chat, sent, prompt, half, whole } = await halfAnswered(path);
      await chat.stop();
      await sent;

      const reloaded = new Chat(OTHER_NODE_URL + path, chat.id, chat.messages.slice(0, 1));
      const resumed = reloaded.resumeStream();
      await reloaded.shows(half);
      await control('continue', prompt);
      await resumed;
      reloaded.assertReady(whole);
    });

    test('a resume replaces the half that is on screen', async () => {
      const { chat, sent, prompt, whole } = await halfAnswered(path);
      await chat.stop();
      await sent;

      const resumed = chat.resumeStream();
      await eventually(() => assert.equal(chat.status, 'streaming'));
      await control('continue', prompt);
      await resumed;
      chat.assertReady(whole);
      assert.deepEqual(chat.lastMessage.parts.map(part => part.type), partTypes);
    });

    test('a new chat and a finished one have nothing to resume', async () => {
      const chat = new Chat(APP_URL + path, randomUUID());
      await chat.resumeStream();
      chat.assertReady();

      await control('continue', 'Quick');
      await chat.sendMessage({ text: 'Quick' });
      await chat.resumeStream();
      chat.assertReady((await control('answer', 'Quick')).whole);
      assert.deepEqual(chat.statuses, [204, 200, 204]);
    });

    test('an answer that ends between loading the history and resuming is shown once', async () => {
      const { chat, sent, prompt, whole } = await halfAnswered(path);
      const reloaded = pageWith([], OTHER_NODE_URL + path, chat.id);
      await control('continue', prompt);
      await sent;

      await reloaded.resumeStream();
      reloaded.assertReady(whole);
      await reloaded.resumeStream();
      reloaded.assertReady(whole);
    });

    test('a failure is an error that keeps the text and hides the reason', async () => {
      const { chat, sent, prompt, half } = await halfAnswered(path);
      await control('throw', prompt);
      await sent;
      assert.equal(chat.status, 'error');
      assert.equal(chat.error.message, 'The answer failed.');
      assert.deepEqual(chat.answers, [half]);
    });

    test('a stop on another node cuts off the agent and keeps the text', async () => {
      const { chat, sent, prompt, half } = await halfAnswered(path);
      const stop = await fetch(`${OTHER_NODE_URL}${path}/${chat.id}/stop`, { method: 'POST' });
      assert.equal(stop.status, 204);
      await sent;
      chat.assertReady(half);
      await eventually(async () => assert.ok(await control('isCutOff', prompt)));
    });

    test('a second message is refused while the chat is answering', async () => {
      const { chat, sent, prompt, whole } = await halfAnswered(path);
      const secondTab = new Chat(OTHER_NODE_URL + path, chat.id);
      await secondTab.sendMessage({ text: 'Me too' });
      assert.equal(secondTab.status, 'error');
      assert.deepEqual(secondTab.statuses, [409]);

      await control('continue', prompt);
      await sent;
      chat.assertReady(whole);
    });
  });
}

test('an answer is shown once, whether or not the history has it', async () => {
  const url = `${APP_URL}/starter/api/chat`;
  const chat = new Chat(url, randomUUID());
  const histories = [];
  for (const prompt of ['First', 'Second']) {
    await control('continue', prompt);
    await chat.sendMessage({ text: prompt });
    histories.push(await (await fetch(`${url}/${chat.id}/history`)).json());
  }

  for (const history of histories) {
    const reloaded = pageWith(history, url, chat.id);
    await reloaded.resumeStream();
    reloaded.assertReady(...chat.answers);
  }
});

test('a shutdown is an error on the node that goes and on the one that stays', async t => {
  t.after(() => control('startUp'));
  const followers = [];
  for (const [, path] of KINDS) {
    const { chat, sent, half } = await halfAnswered(path);
    const elsewhere = new Chat(OTHER_NODE_URL + path, chat.id);
    followers.push([chat, sent, half], [elsewhere, elsewhere.resumeStream(), half]);
    await elsewhere.shows(half);
  }

  await control('shutDown');

  for (const [chat, request, half] of followers) {
    await request;
    assert.equal(chat.status, 'error');
    assert.deepEqual(chat.answers, [half]);
  }
});
