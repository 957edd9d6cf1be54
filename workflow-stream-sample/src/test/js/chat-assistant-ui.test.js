import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before, mock, test } from 'node:test';
import { AssistantRuntimeProvider, MessagePrimitive, ThreadPrimitive } from '@assistant-ui/react';
import { createElement as h } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { endsWith, shows, testJourneys } from './journeys.js';
import { clientCall, gate, histories, question, text } from './script.js';
import { loadChat } from './setups/ai-sdk.js';
import { useServerRuntime } from './setups/assistant-ui.js';
import { APP_URL, OTHER_NODE_URL, control, eventually, forbidComplaints } from './support.js';

const roots = [];

const Text = ({ text }) => h('p', null, text);
const Fallback = ({ args, result }) => h('output', { 'data-city': args.city, 'data-result': result?.error ?? result });
const Message = () => h(MessagePrimitive.Parts, { components: { Text, tools: { Fallback } } });

async function open(id, url, tools = {}) {
  const api = `${url}/api/chat`;
  const loaded = await loadChat(id, api);
  const screen = document.createElement('div');
  const all = selector => [...screen.querySelectorAll(selector)];
  const resumes = mock.method(loaded.transport, 'reconnectToStream').mock;
  let runtime;

  function Page() {
    runtime = useServerRuntime(loaded, api);
    return h(AssistantRuntimeProvider, { runtime }, h(ThreadPrimitive.Messages, null, () => h(Message)));
  }

  function send(composer, text) {
    composer.setText(text);
    composer.send();
  }

  roots.push(createRoot(screen));
  flushSync(() => roots.at(-1).render(h(Page)));
  runtime.registerModelContextProvider({ getModelContext: () => ({ tools }) });
  await eventually(() => resumes.calls[0].result);
  const { thread } = runtime;
  return {
    thread,
    ask: text => send(thread.composer, text),
    edit(turn, text) {
      const { composer } = thread.getMessageByIndex(2 * turn);
      composer.beginEdit();
      send(composer, text);
    },
    regenerate: turn => thread.getMessageByIndex(2 * turn + 1).reload(),
    async stop() {
      // React may not have rendered the running answer yet, and a user would then have no button.
      await eventually(() => assert.equal(thread.getState().extras.chat.messages.at(-1).metadata.state, 'OPEN'));
      thread.cancelRun();
    },
    texts: () => all('p').map(element => element.textContent).filter(Boolean),
    tools: () => all('output').map(({ dataset }) => [dataset.city, dataset.result]),
    isRunning: () => thread.getState().isRunning,
    error: () => thread.getState().messages.at(-1)?.status?.error?.message,
  };
}

// In development it warns of a tool's input that a stop or a retry has taken back.
const expectComplaint = forbidComplaints();
expectComplaint('[ToolInvocationTracker] argsText regressed mid-stream; not restarting (see EDGE_CASES.md A.2)');
expectComplaint('[ToolInvocationTracker] argsText changed after first completion; not re-firing streamCall (see EDGE_CASES.md A.4)');

before(() => control('startUp'));
after(() => roots.forEach(root => root.unmount()));

testJourneys(open, { takesQuestionBack: true });

test("the page's tool continues the answer, and a reload does not run it again", async () => {
  const rest = gate();
  const prompt = await question([text('Where?'), clientCall('page', 'locate', {})], [text('There'), rest.wait, text('.')]);
  const tools = { locate: { parameters: { type: 'object' }, execute: mock.fn(() => 'Bern') } };
  const id = randomUUID();
  const page = await open(id, APP_URL, tools);
  page.ask(prompt);
  await shows(page, prompt, 'Where?', 'There');

  const reloaded = await open(id, OTHER_NODE_URL, tools);
  await rest.open();

  await endsWith(reloaded, prompt, 'Where?', 'There.');
  assert.equal(tools.locate.execute.mock.callCount(), 1);
  assert.equal((await histories(prompt))[1].at(-1).parts.at(-1).output, 'Bern');
});

test('a question on a branch that an edit has replaced is refused, and nothing is lost', async () => {
  const id = randomUUID();
  const page = await open(id, APP_URL);
  const [first, edited] = [await question([text('A')]), await question([text('Edited')])];
  page.ask(first);
  await endsWith(page, first, 'A');
  page.edit(0, edited);
  await endsWith(page, edited, 'Edited');
  page.thread.getMessageByIndex(0).switchToBranch({ position: 'previous' });
  await endsWith(page, first, 'A');

  page.ask('More');

  await eventually(() => assert.match(page.error(), /The chat has moved on/));
  await endsWith(await open(id, OTHER_NODE_URL), edited, 'Edited');
});
