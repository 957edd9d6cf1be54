import assert from 'node:assert/strict';
import { AbstractChat, DefaultChatTransport } from 'ai';
import { withRetries } from './setups/older-ai-sdk.js';
import { eventually, majorOf } from './support.js';

/** What useChat wraps, with a plain object where React's state would be. */
export class Chat extends (majorOf('ai') < 7 ? withRetries(AbstractChat) : AbstractChat) {
  constructor(api, id, messages = [], options = {}, transport = {}) {
    const statuses = [];
    const state = {
      status: 'ready',
      error: undefined,
      messages,
      pushMessage: message => (state.messages = [...state.messages, structuredClone(message)]),
      popMessage: () => (state.messages = state.messages.slice(0, -1)),
      replaceMessage: (index, message) => (state.messages = state.messages.with(index, structuredClone(message))),
      snapshot: value => structuredClone(value),
    };
    super({
      transport: new DefaultChatTransport({
        ...transport,
        api,
        fetch: async (...request) => {
          const response = await fetch(...request);
          statuses.push(response.status);
          return response;
        },
      }),
      ...options,
      id,
      state,
    });
    this.statuses = statuses;
  }

  /** The text of each answer. */
  get answers() {
    return this.messages
      .filter(message => message.role === 'assistant')
      .map(message => message.parts.map(part => (part.type === 'text' ? part.text : '')).join(''));
  }

  shows(...answers) {
    return eventually(() => assert.deepEqual(this.answers, answers));
  }

  assertReady(...answers) {
    assert.equal(this.error, undefined);
    assert.equal(this.status, 'ready');
    assert.deepEqual(this.answers, answers);
  }
}
