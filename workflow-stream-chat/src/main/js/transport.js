import { ChatError, awaitsPage, runningAnswer } from './chat.js';

const REPLIED = ['approval-responded', 'output-available', 'output-error'];
const UNSEEN_MILLIS = 10_000;

/**
 * The AI SDK's ChatTransport for a LiveChat.
 *
 * The SDK would write the chunks of a response into its messages, beside what the events bring. So the streams here
 * have none: each only lasts as long as its answer, and fails with it. `merge` gives the messages, and this class makes
 * the calls that the chunks would have caused.
 */
export class LiveTransport {
  #live;
  #callbacks;
  /** By id, the questions that the page shows and the events have not: { question, replacing, isRefused }. */
  #pending = new Map();
  #hasSent = false;
  #claimed;
  #areRepliesDue = false;
  /** The approvals whose decision did not get through. They are asked for again. */
  #undecided = new WeakSet();

  /** The callbacks are useChat's onToolCall, onData and onFinish, and onMerge, for when `merge` has another result. */
  constructor(live, callbacks) {
    this.#live = live;
    this.#callbacks = callbacks;
  }

  /** The server's messages, with what the SDK's messages have that is still to reach it. */
  merge(local) {
    let messages = this.#live.state.messages.map(message => this.#withReplies(message, local));
    for (const { question, replacing } of this.#pending.values()) {
      const cut = messages.findIndex(({ id }) => id === replacing);
      if (cut >= 0) messages = [...messages.slice(0, cut), question];
      else if (!messages.some(({ id }) => id === question.id)) messages.push(question);
    }
    return messages;
  }

  /** Whether an answer has got all the replies that it waits for. It says so once, and they must be sent next. */
  claimReplies(local) {
    const { answer, replies } = this.#replied(local) ?? {};
    const key = answer && JSON.stringify([answer.id, answer.parts.length, replies]);
    if (!answer || key === this.#claimed) return false;
    this.#claimed = key;
    return (this.#areRepliesDue = true);
  }

  /** A refused question stays on the page with its error, so that regenerate() can send it again. */
  forgetRefused() {
    for (const [id, { isRefused }] of this.#pending) if (isRefused) this.#forget(id);
  }

  async sendMessages({ trigger, messages, body, headers, abortSignal }) {
    const isQuestion = !this.#areRepliesDue && messages.at(-1)?.role === 'user';
    this.#areRepliesDue = false;
    this.#hasSent = true;
    const options = { body: { ...body, trigger }, headers };
    if (isQuestion) return this.#streamOf(await this.#ask(messages, options, abortSignal), abortSignal);
    const answer = await this.#reply(messages, options, abortSignal);
    return this.#streamOf(answer, abortSignal, answer.parts);
  }

  /** As with the SDK's own transport, a page that loads during an answer takes the place of the one that asked. */
  async reconnectToStream({ abortSignal }) {
    await this.#until(({ connection }) => connection === 'live', abortSignal);
    const answer = runningAnswer(this.#live.state.messages);
    return answer && !this.#hasSent ? this.#streamOf(answer, abortSignal) : null;
  }

  /** Resolves to the question's answer, once the events have brought it. */
  async #ask(local, options, signal) {
    const question = local.at(-1);
    const stored = this.#live.state.messages;
    const seen = new Set(stored.map(({ id }) => id));
    const kept = new Set(local.map(({ id }) => id));
    // Some pages edit by cutting their list, and then send the text under a new id.
    const isCut = this.#pending.size === 0 && !kept.has(stored.at(-1)?.id);
    const firstCut = isCut ? stored[stored.findLastIndex(({ id }) => kept.has(id)) + 1] : undefined;
    const replacing = seen.has(question.id) ? question.id : firstCut?.id;

    this.#pending.set(question.id, { question, replacing });
    try {
      await this.#live.send(question, { ...options, replacing });
    } catch (error) {
      if (replacing) this.#forget(question.id);
      else this.#pending.set(question.id, { question, isRefused: true });
      throw error;
    }
    const answer = await this.#untilShown(({ messages }) => {
      const next = messages.find((_, index) => messages[index - 1]?.id === question.id);
      return next?.role === 'assistant' && !seen.has(next.id) && next;
    }, signal);
    this.#forget(question.id);
    return answer;
  }

  /** Resolves to the answer as it was, once the events show that it has the replies. */
  async #reply(local, options, signal) {
    const { answer, replies } = this.#replied(local) ?? {};
    if (!answer) throw new ChatError('No answer waits for these replies.', { status: 409 });
    try {
      await this.#live.reply(answer.id, replies, options);
    } catch (error) {
      for (const { state, approval } of replies) {
        if (state !== 'approval-responded') continue;
        this.#undecided.add(approval);
        this.#claimed = undefined;
      }
      this.#callbacks.onMerge();
      throw error;
    }
    const isWaiting = part => awaitsPage(part) && replies.some(({ toolCallId }) => toolCallId === part.toolCallId);
    await this.#until(({ messages }) => !messages.find(({ id }) => id === answer.id)?.parts.some(isWaiting), signal);
    return answer;
  }

  /** The last answer that has ended, and for which the SDK's messages have every reply that it waits for. */
  #replied(local) {
    for (const answer of this.#live.state.messages.toReversed()) {
      const { parts } = this.#withReplies(answer, local);
      if (parts === answer.parts || parts.some(awaitsPage) || answer.metadata.state !== 'COMPLETED') continue;
      return { answer, replies: parts.filter((part, index) => part !== answer.parts[index]) };
    }
    return undefined;
  }

  /** A stored message, with the results and decisions that the page has for the calls that wait. */
  #withReplies(message, local) {
    if (!message.parts.some(awaitsPage)) return message;
    const own = local.findLast(({ id }) => id === message.id)?.parts ?? [];
    const isReply = (reply, call) =>
      reply?.toolCallId === call.toolCallId && REPLIED.includes(reply.state) && !this.#undecided.has(reply.approval);
    const parts = message.parts.map((part, index) => (awaitsPage(part) && isReply(own[index], part) ? own[index] : part));
    return { ...message, parts };
  }

  #forget(id) {
    this.#pending.delete(id);
    this.#callbacks.onMerge();
  }

  #streamOf(answer, signal, earlierParts = []) {
    return new ReadableStream({
      start: async stream => {
        const failure = answer && (await this.#accompany(answer.id, earlierParts, signal));
        if (signal?.aborted) return;
        if (failure) stream.error(failure);
        else stream.close();
      },
    });
  }

  /** Calls the page's callbacks until an answer has ended or is gone. Resolves to an error if it failed. */
  async #accompany(id, earlierParts, signal) {
    const reported = new Set(dataIn(earlierParts).keys());
    let message;
    await this.#until(({ messages }) => {
      message = messages.find(each => each.id === id);
      for (const [key, part] of dataIn(message?.parts ?? [])) {
        if (!reported.has(key) && reported.add(key)) this.#callbacks.onData(part);
      }
      return message?.metadata.state !== 'OPEN';
    }, signal);
    if (!message || signal?.aborted) return undefined;

    const { state, failure } = message.metadata;
    // Only now is it sure that no retry takes a call back.
    const calls = state === 'COMPLETED' ? message.parts.filter(part => awaitsPage(part) && !part.approval) : [];
    for (const { type, toolCallId, input } of calls) {
      await this.#callbacks.onToolCall({ toolCall: { toolName: type.slice('tool-'.length), toolCallId, input } });
    }
    const { messages } = this.#live.state;
    this.#callbacks.onFinish({
      message,
      messages,
      isAbort: state === 'CANCELLED',
      isDisconnect: false,
      isError: state === 'FAILED',
    });
    return state === 'FAILED' ? new ChatError(`The answer failed: ${failure}.`) : undefined;
  }

  /** The events never show a question that was withdrawn or replaced while they were interrupted. */
  async #untilShown(find, signal) {
    for (;;) {
      const wasLive = this.#live.state.connection === 'live';
      const found = await this.#until(find, signal, UNSEEN_MILLIS);
      if (found || signal?.aborted || isOver(this.#live.state)) return found;
      if (wasLive && this.#live.state.connection === 'live') return undefined;
    }
  }

  /** Resolves to what `find` finds in the chat's state, or to nothing if it is too late for that. */
  #until(find, signal, millis) {
    return new Promise(resolve => {
      const end = found => {
        unsubscribe();
        clearTimeout(timer);
        signal?.removeEventListener('abort', check);
        resolve(found || undefined);
      };
      const check = () => {
        const found = find(this.#live.state);
        if (found || signal?.aborted || isOver(this.#live.state)) end(found);
      };
      const unsubscribe = this.#live.subscribe(check);
      const timer = millis && setTimeout(end, millis);
      signal?.addEventListener('abort', check);
      check();
    });
  }
}

const isOver = ({ connection }) => connection === 'refused' || connection === 'deleted';

/** A message's data parts, by a key that changes with the part. */
const dataIn = parts =>
  new Map(parts.flatMap((part, index) => (part.type.startsWith('data-') ? [[index + JSON.stringify(part), part]] : [])));
