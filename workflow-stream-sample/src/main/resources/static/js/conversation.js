import { followAnswer } from './answer.js';
import { ifConnectionIsFree } from './connections.js';
import { pause, poll } from './poll.js';
import { get, post } from './server.js';

const PAGE = 50;

export const newId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/** A chat's messages, kept as the server has them. Sending, reloading and a second tab all take the same way. */
export class Conversation {
  /** UI messages, oldest first. Undefined until they have been loaded. */
  messages;
  hasEarlier = false;
  /** Why the messages are not up to date, if they are not. */
  error;

  #url;
  #onChange;
  #closing = new AbortController();
  #refresh = () => {};
  #unsent;

  constructor(id, onChange) {
    this.id = id;
    this.#url = `api/chat/${encodeURIComponent(id)}`;
    this.#onChange = () => this.#closing.signal.aborted || onChange();
  }

  /** How the last answer stands. */
  get state() {
    return this.messages?.at(-1)?.metadata?.state;
  }

  /** Loads the messages, and keeps them up to date until this is closed. */
  watch() {
    const onError = error => {
      this.error = error;
      this.#onChange();
    };
    this.#refresh = poll(() => this.#catchUp(), { onError, signal: this.#closing.signal });
  }

  close() {
    this.#closing.abort();
  }

  /** A text that is sent again after an error keeps its id, so the server answers it once. */
  async send(text) {
    if (this.#unsent?.parts[0].text !== text) {
      this.#unsent = { id: newId(), role: 'user', parts: [{ type: 'text', text }] };
    }
    await post('api/chat', { json: { id: this.id, trigger: 'submit-message', messages: [this.#unsent] } });
    this.#unsent = undefined;
    this.#refresh();
  }

  async stop() {
    await post(`${this.#url}/stop`);
    this.#refresh();
  }

  async loadEarlier() {
    const first = this.messages[0].id;
    const page = await get(`${this.#url}/messages?${new URLSearchParams({ limit: PAGE, before: first })}`);
    if (this.messages[0]?.id !== first) return;
    this.messages = [...page, ...this.messages];
    this.hasEarlier = page.length === PAGE;
    this.#onChange();
  }

  /** Resolves to the pause before the next time. A tab that gets no connection sees an answer grow by asking often. */
  async #catchUp() {
    this.#takeLatest(await get(`${this.#url}/messages?limit=${PAGE}`));
    if (this.state !== 'OPEN') return 1000;
    const follow = () => followAnswer(`${this.#url}/stream`, answer => this.#takeAnswer(answer), this.#closing.signal);
    await Promise.all([ifConnectionIsFree(follow), pause(200)]);
    return 0;
  }

  #takeLatest(page) {
    const overlap = this.messages?.findIndex(message => message.id === page[0]?.id) ?? -1;
    if (overlap < 0) this.hasEarlier = page.length === PAGE;
    this.messages = overlap < 0 ? page : [...this.messages.slice(0, overlap), ...page];
    this.error = undefined;
    this.#onChange();
  }

  /** If another tab has begun a later answer meanwhile, the next page of messages brings that with its question. */
  #takeAnswer(answer) {
    const index = this.messages.findIndex(message => message.id === answer.id);
    if (index < 0) return;
    this.messages[index] = { ...this.messages[index], parts: answer.parts };
    this.#onChange();
  }
}
