// The actions of a scripted agent, which Script.java performs.
import { randomUUID } from 'node:crypto';
import { control } from './support.js';

export const text = token => ['text', token];
export const reasoning = token => ['reasoning', token];
export const step = ['step'];
export const source = (url, title) => ['source', url, title];
export const sourceDocument = (id, title) => ['document', id, title];
export const opaque = value => ['opaque', 'test', null, value];
export const data = (name, id, value) => ['data', name, id, value];
export const input = (id, name, delta) => ['input', id, name, delta];
export const clientInput = (id, name, delta) => ['clientInput', id, name, delta];
export const call = (id, name, input) => ['call', id, name, input];
export const clientCall = (id, name, input) => ['clientCall', id, name, input];
export const result = (id, output) => ['result', id, null, output];
export const toolError = (id, message) => ['toolError', id, message];
export const file = ({ type, name, bytes }) => ['file', type, name, bytes.toString('base64')];
export const usage = (inputTokens, outputTokens) => ['usage', null, null, { inputTokens, outputTokens }];
export const fail = ['fail'];
export const failWith = code => ['failWith', code];

/** Text that a careless frame or parser would damage. */
export const AWKWARD = '<b>日本語</b> 🙂\r\n\ndata: [DONE]\n\n"\\\u2028\0';

export const EVERY_PART = [
  reasoning('Let me '),
  reasoning('see.'),
  opaque('a signature'),
  text('Looking'),
  text(' it up.'),
  call('c1', 'search', { query: AWKWARD }),
  call('c2', 'fetch', { page: 2 }),
  data('progress', 'p', { done: 1 }),
  toolError('c2', 'No such page'),
  result('c1', { hits: [1, null] }),
  source('https://example.com/?a=1&b=2', 'An example'),
  sourceDocument('d1', 'A handbook'),
  data('progress', 'p', { done: 2 }),
  data('note', null, 'plain'),
  text(AWKWARD),
  step,
  text('Done.'),
];

/** Two model calls, which use 30 tokens of input and 7 of output. */
export const TWO_CALLS = [call('c', 'look', {}), usage(10, 3), result('c', 1), text('Seen'), usage(20, 4)];

/** The agent falls silent at `wait` until the test calls `open`. */
export function gate() {
  const name = randomUUID();
  return { wait: ['wait', name], open: () => control('continue', name), isCutOff: () => control('isCutOff', name) };
}

/** Resolves to a new question, which the agent answers with one list of actions each time that it is asked. */
export async function question(...plays) {
  const prompt = `${AWKWARD} ${randomUUID()}`;
  await control('script', prompt, plays);
  return prompt;
}

/** The history that the agent was given each time that it was asked a question. */
export const histories = async prompt => (await control('turns', prompt)).map(turn => turn.history);
