// The client of a workflow-stream chat. It imports nothing, so a page can load it as it is. chat.d.ts documents it.
//
// Messages come only from the chat's events. The response to a question says whether the server took it, and its body
// is dropped. So there is one order of changes, and it does not matter which of the two connections is ahead.

const RETRIES = 4;
/** A body may go up as slowly as this before its request counts as lost. */
const BYTES_PER_MILLI = 10;
/** Over HTTP/1.1 a browser opens six connections to a host, for all of its tabs together. */
const LASTING_CONNECTIONS = 4;
const TURN_MILLIS = 250;

export class ChatError extends Error {
  name = 'ChatError';

  constructor(message, { status, retryAfter, cause } = {}) {
    super(message, { cause });
    this.status = status;
    this.retryAfter = retryAfter;
  }
}

/** crypto.randomUUID is missing on a page that is served without TLS. */
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), byte => byte.toString(16).padStart(2, '0')).join('');

export const runningAnswer = messages =>
  messages.find(({ role, metadata }) => role === 'assistant' && metadata?.state === 'OPEN' && !metadata.queued);

export const awaitsPage = part =>
  part.state === 'approval-requested' || (part.state === 'input-available' && !part.providerExecuted);

export const listChats = ({ before, limit, ...options } = {}) => new Server(options).json(query({ before, limit }));

export class LiveChat {
  #server;
  #path;
  #state = { info: null, messages: [], hasEarlier: false, connection: 'connecting', error: undefined };
  #listeners = new Set();
  #following;
  #lastEventId;
  #submitting = new Set();
  /** By id, what the events since the last snapshot have made of messages that are not loaded. Undefined is removed. */
  #earlier = new Map();

  constructor(id, options) {
    // A URL would take the dots for a step in its path.
    if (typeof id !== 'string' || /^\.{0,2}$/.test(id)) throw new ChatError('No chat can have this id.', { status: 400 });
    this.id = id;
    this.#server = new Server(options);
    this.#path = `/${encodeURIComponent(id)}`;
  }

  get state() {
    return this.#state;
  }

  subscribe(listener) {
    const entry = { listener };
    this.#listeners.add(entry);
    if (!this.#following && this.#state.connection !== 'deleted') {
      this.#following = new AbortController();
      this.#follow(this.#following.signal);
    }
    return () => {
      this.#listeners.delete(entry);
      if (this.#listeners.size === 0) this.#stopFollowing();
    };
  }

  async loadEarlier() {
    const first = this.#state.messages[0];
    if (!first) return;
    const told = this.#earlier;
    const page = await this.#before(first);
    const hasEarlier = page.length > 0 && (await this.#before(page[0], 1)).length > 0;
    if (this.#state.messages[0]?.id !== first.id || told !== this.#earlier) return;
    // The page is of another moment than the events, which go on from their own version of a message.
    const loaded = page.flatMap(message => (told.has(message.id) ? (told.get(message.id) ?? []) : message));
    this.#set({ messages: [...loaded, ...this.#state.messages], hasEarlier });
  }

  async send({ id = newId(), text, files = [], parts, metadata }, { replacing, ...options } = {}) {
    parts ??= [...files, ...(text ? [{ type: 'text', text }] : [])];
    const message = { id, role: 'user', parts, metadata };
    // A new question names no head, so that it goes at the end whatever others have posted meanwhile.
    if (!replacing) return this.#submit({ message }, () => this.#indexOf(id) >= 0, options);

    // The head also makes a repeat harmless: it is gone once the first request has been carried out.
    const seen = new Set(this.#state.messages.map(each => each.id));
    const place = { head: this.#state.messages.at(-1)?.id, ...(await this.#placeOf(replacing, id)) };
    const isAnswered = () => {
      const answer = this.#state.messages[this.#indexOf(id) + 1];
      return sameText(this.#find(id), message) && answer?.role === 'assistant' && !seen.has(answer.id);
    };
    return this.#submit({ message, ...place }, isAnswered, options);
  }

  async reply(answerId, parts, options) {
    const isStored = ({ toolCallId, approval }) => {
      const stored = this.#find(answerId)?.parts.findLast(part => part.toolCallId === toolCallId);
      return stored && !awaitsPage(stored) && stored.approval?.approved === approval?.approved;
    };
    const message = { id: answerId, role: 'assistant', parts };
    return this.#submit({ message, messageId: answerId }, () => parts.every(isStored), options);
  }

  async decide({ id, approved, reason }, options) {
    const asks = part => part.approval?.id === id;
    const answer = this.#state.messages.findLast(message => message.parts.some(asks));
    if (!answer) throw new ChatError('The chat has no such approval.', { status: 404 });
    const part = { ...answer.parts.findLast(asks), state: 'approval-responded', approval: { id, approved, reason } };
    return this.reply(answer.id, [part], options);
  }

  async stop() {
    if (!runningAnswer(this.#state.messages)) await Promise.allSettled(this.#submitting);
    const answerId = runningAnswer(this.#state.messages)?.id;
    // A stop that names no answer is not repeated, since it could hit the next one in the queue.
    await this.#server.request(`${this.#path}/stop${query({ answerId })}`, {
      method: 'POST',
      retries: answerId ? RETRIES : 0,
    });
  }

  async withdraw(questionId) {
    await this.#server.request(`${this.#path}/queue/${encodeURIComponent(questionId)}`, { method: 'DELETE' });
  }

  upload(file) {
    return this.#server.json(`${this.#path}/files${query({ filename: file.name })}`, { method: 'POST', body: file });
  }

  rename(title) {
    return this.#server.json(this.#path, { method: 'PATCH', json: { title } });
  }

  async delete() {
    await this.#server.request(this.#path, { method: 'DELETE' });
  }

  #indexOf(id) {
    return this.#state.messages.findLastIndex(message => message.id === id);
  }

  #find(id) {
    return this.#state.messages[this.#indexOf(id)];
  }

  #before(message, limit) {
    return this.#server.json(`${this.#path}/messages${query({ before: message.id, limit })}`);
  }

  /** The fields that put a question in the place of a stored message. */
  async #placeOf(replacedId, questionId) {
    const { messages } = this.#state;
    const index = this.#indexOf(replacedId);
    if (index < 0) throw new ChatError('The message to replace is not in the chat.', { status: 409 });
    if (replacedId === questionId) return { messageId: (messages[index + 1] ?? messages[index]).id };
    const parent = messages[index - 1] ?? (await this.#before(messages[0], 1))[0];
    return { parentId: parent?.id ?? null };
  }

  /** Posts until the response or the events show that the server has the request. */
  async #submit(fields, isStored, { body, headers } = {}) {
    if (this.#state.connection === 'deleted') throw new ChatError('The chat has been deleted.', { status: 404 });
    if (isStored()) return;
    const done = new AbortController();
    const { signal } = done;
    const shown = new Promise(resolve => {
      const unsubscribe = this.subscribe(() => isStored() && resolve());
      signal.addEventListener('abort', unsubscribe);
    });
    const json = { ...body, id: this.id, ...fields };
    // An earlier question may be waiting to be repeated, and must not be overtaken.
    const posted = Promise.allSettled(this.#submitting)
      .then(() => this.#server.request('', { method: 'POST', json, headers, signal }))
      .catch(async error => {
        // A repeat can be in conflict with its own first request, which the events will show.
        if (error.status === 409 && error.wasRepeated) await pause(this.#server.timeout, signal);
        throw error;
      });
    const taken = Promise.race([shown, posted]);
    this.#submitting.add(taken);
    try {
      await taken;
    } finally {
      this.#submitting.delete(taken);
      done.abort();
    }
  }

  async #follow(signal) {
    for (let failures = 0; !signal.aborted;) {
      try {
        await withConnection(mayLast => this.#read(mayLast, signal));
        failures = 0;
        // The server ends a response now and then, which is no fault.
        await pause(backoff(0, {}), signal);
      } catch (error) {
        if (signal.aborted) return;
        // The route itself has no 404, but a proxy may have while it is between two nodes.
        if (!isPassing(error) && !(error.status === 404 && this.#lastEventId)) {
          this.#stopFollowing();
          return this.#set({ connection: 'refused', error });
        }
        failures = this.#state.connection === 'live' ? 0 : failures + 1;
        this.#set({ connection: 'reconnecting', error });
        await pause(backoff(failures, error), signal);
      }
    }
  }

  #stopFollowing() {
    this.#following?.abort();
    this.#following = undefined;
  }

  async #read(mayLast, signal) {
    const path = `${this.#path}/events${query({ lastEventId: this.#lastEventId })}`;
    const read = (response, touch) =>
      readEvents(response, !mayLast, events => {
        touch();
        if (!signal.aborted) this.#take(events);
        return this.#lastEventId !== undefined;
      });
    await this.#server.request(path, { headers: { Accept: 'text/event-stream' }, retries: 0, signal, read });
  }

  /** Listeners hear once of all the events that have come together. */
  #take(events) {
    let state = this.#state;
    for (const { id, data } of events) {
      if (data) {
        this.#noteIfEarlier(data, state.messages);
        state = apply(state, data);
      }
      this.#lastEventId = id ?? this.#lastEventId;
    }
    if (state.connection === 'deleted') this.#stopFollowing();
    else if (state.connection !== 'live' && this.#lastEventId) state = { ...state, connection: 'live', error: undefined };
    if (state !== this.#state) this.#set(state);
    if (events.some(({ data }) => data?.type === 'snapshot')) this.#lookForEarlier();
  }

  #noteIfEarlier(event, loaded) {
    if (event.type === 'snapshot') this.#earlier = new Map();
    const id = event.type === 'changed' ? event.message.id : event.id;
    if (id === undefined || loaded.some(message => message.id === id)) return;
    const known = event.message ?? this.#earlier.get(id);
    this.#earlier.set(id, known && apply({ messages: [known] }, event).messages[0]);
  }

  /** A page of large messages is short, so its length does not tell. In doubt, let the user try. */
  async #lookForEarlier() {
    const first = this.#state.messages[0];
    const hasEarlier =
      first &&
      (await this.#before(first, 1).then(
        page => page.length > 0,
        () => true,
      ));
    if (hasEarlier && this.#state.messages[0]?.id === first.id) this.#set({ hasEarlier });
  }

  #set(changes) {
    this.#state = { ...this.#state, ...changes };
    for (const { listener } of [...this.#listeners]) {
      try {
        listener(this.#state);
      } catch (error) {
        // The page's own fault must be seen, and must not pass for a lost connection.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}

/** The state after an event. What the event leaves alone stays the same object. */
function apply(state, event) {
  const withMessages = messages => ({ ...state, messages });
  const change = (id, how) => withMessages(state.messages.map(message => (message.id === id ? how(message) : message)));
  const changeParts = how => change(event.id, message => ({ ...message, parts: how(message.parts) }));
  switch (event.type) {
    case 'snapshot':
      return { ...state, info: event.chat, messages: event.messages, hasEarlier: false };
    case 'added':
      return withMessages([...state.messages, event.message]);
    case 'changed':
      return change(event.message.id, () => event.message);
    case 'removed':
      return withMessages(state.messages.filter(message => message.id !== event.id));
    case 'delta':
      return changeParts(parts =>
        parts.map((part, at) => (at === event.index ? { ...part, text: part.text + event.text } : part)),
      );
    case 'part':
      return changeParts(parts => [...parts.slice(0, event.index), event.part, ...parts.slice(event.index + 1)]);
    case 'cut':
      return changeParts(parts => parts.slice(0, event.length));
    case 'chat':
      return { ...state, info: event.chat };
    case 'deleted':
      return { info: null, messages: [], hasEarlier: false, connection: 'deleted', error: undefined };
    default:
      return state;
  }
}

function sameText(one, other) {
  const textOf = message => JSON.stringify(message?.parts.flatMap(part => part.text ?? []));
  return textOf(one) === textOf(other);
}

/**
 * Reads server-sent events, which EventSource cannot do with headers, and it hides heartbeats. It calls `take` with the
 * events that each piece of the response completes, and `take` says whether they can be resumed from. A brief reading
 * returns when it has caught up.
 */
async function readEvents(response, isBrief, take) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  let canResume = false;
  const leave = () => canResume && rest === '' && reader.cancel().catch(() => {});
  const timer = isBrief ? setInterval(leave, TURN_MILLIS) : undefined;
  try {
    let event = {};
    for (let piece; !(piece = await reader.read()).done;) {
      const lines = piece.value.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop();
      const events = [];
      for (const line of lines) {
        if (line.startsWith('id:')) event.id = line.slice('id:'.length).trim();
        else if (line.startsWith('data:')) event.data = JSON.parse(line.slice('data:'.length));
        else if (line === 'event: interrupted') throw new ChatError('The server is unavailable for now.', { status: 503 });
        else if (line === '') event = (events.push(event), {});
      }
      canResume = take(events);
    }
  } finally {
    clearInterval(timer);
  }
}

/** Tells a task whether it may keep its connection. If every tab did, the next request would wait for ever. */
async function withConnection(task) {
  const protocol = globalThis.performance?.getEntriesByType?.('navigation')[0]?.nextHopProtocol;
  const locks = globalThis.document && navigator.locks;
  // A sandboxed frame has locks that it may not use.
  if (/^h[23]/.test(protocol) || !(await locks?.query().catch(() => null))) return task(true);
  for (let slot = 0; slot < LASTING_CONNECTIONS; slot++) {
    const ran = await locks.request(`workflow-stream-${slot}`, { ifAvailable: true }, async lock => {
      if (lock) await task(true);
      return lock !== null;
    });
    if (ran) return;
  }
  return task(false);
}

/** The chat's routes, with the app's headers, a time limit and retries. */
class Server {
  #api;
  #headers;
  #credentials;

  constructor({ api = '/api/chat', headers, credentials, timeout = 10_000 } = {}) {
    this.#api = api.replace(/\/$/, '');
    this.#headers = headers;
    this.#credentials = credentials;
    this.timeout = timeout;
  }

  json(path, options) {
    const read = (response, touch) => {
      const transform = (bytes, out) => (touch(), out.enqueue(bytes));
      return new Response(response.body.pipeThrough(new TransformStream({ transform }))).json();
    };
    return this.request(path, { ...options, read });
  }

  /** Resolves to what `read` makes of the response. It must call its second argument whenever bytes come. */
  async request(path, { retries = RETRIES, ...options }) {
    for (let failures = 0; ; failures++) {
      try {
        return await this.#attempt(path, options);
      } catch (error) {
        error.wasRepeated = failures > 0;
        if (failures === retries || !isOutage(error) || options.signal?.aborted) throw error;
        await pause(backoff(failures, error), options.signal);
      }
    }
  }

  async #attempt(path, { method, json, body = json && JSON.stringify(json), headers: own, signal, read }) {
    const connection = new AbortController();
    const close = () => connection.abort();
    let timer;
    const touch = (extra = 0) => {
      clearTimeout(timer);
      timer = setTimeout(close, this.timeout + extra);
    };
    signal?.addEventListener('abort', close);
    try {
      const headers = new Headers(await (typeof this.#headers === 'function' ? this.#headers() : this.#headers));
      new Headers(own).forEach((value, name) => headers.set(name, value));
      if (json) headers.set('Content-Type', 'application/json');
      signal?.throwIfAborted();
      touch((body?.size ?? body?.length ?? 0) / BYTES_PER_MILLI);
      // A browser holds a request back while another tab's, for the same URL, might still fill its cache.
      const options = {
        method,
        headers,
        body,
        cache: 'no-store',
        credentials: this.#credentials,
        signal: connection.signal,
      };
      const response = await fetch(this.#api + path, options);
      await requireSuccess(response);
      return await read?.(response, touch);
    } catch (cause) {
      throw cause instanceof ChatError ? cause : new ChatError('The server is not answering.', { cause });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', close);
      close();
    }
  }
}

async function requireSuccess(response) {
  const { ok, status, headers } = response;
  if (!ok) {
    const problem = await response.json().catch(() => null);
    const retryAfter = Number(headers.get('Retry-After')) || undefined;
    throw new ChatError(problem?.detail ?? `The server answered ${status}.`, { status, retryAfter });
  }
  if (headers.get('Content-Type')?.startsWith('text/html')) {
    throw new ChatError('The server answered with a page. Sign in again, or check the address of the chat.', { status });
  }
}

const isOutage = ({ status }) => [undefined, 502, 503, 504].includes(status);
const isPassing = error => isOutage(error) || error.status >= 500 || [408, 429].includes(error.status);

/** Pages that have lost the same node do not all come back at once. */
const backoff = (failures, { retryAfter = 0 }) =>
  Math.max(retryAfter * 1000, Math.min(500 * 2 ** failures, 5000) * (0.5 + Math.random() / 2));

function pause(millis, signal) {
  return new Promise(resolve => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : millis);
    signal?.addEventListener('abort', end);
  });
}

function query(fields) {
  const text = String(new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined)));
  return text && `?${text}`;
}
