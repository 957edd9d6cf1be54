import { useChat } from '@ai-sdk/react';
import { useEffect, useMemo, useRef, useState, useSyncExternalStore } from 'react';
import { LiveChat, runningAnswer } from './chat.js';
import { LiveTransport } from './transport.js';

export function useLiveChat({ id, api, headers, credentials, timeout, onToolCall, onData, onFinish, ...options }) {
  const [failure, setFailure] = useState();
  // The chat outlives a render, and must call the newest of these.
  const latest = useRef();
  const { live, transport, merge, subscribe, actions } = useMemo(() => {
    const newestHeaders = () =>
      typeof latest.current.headers === 'function' ? latest.current.headers() : latest.current.headers;
    const live = new LiveChat(id, { api, credentials, timeout, headers: newestHeaders });
    // A request can end after the page has gone on to another chat.
    const current = () => (latest.current.live === live ? latest.current : {});
    const merge = () => current().setMessages?.(messages => transport.merge(messages));
    const transport = new LiveTransport(live, {
      onMerge: merge,
      onToolCall: call => current().onToolCall?.(call),
      onData: part => current().onData?.(part),
      onFinish: end => current().onFinish?.(end),
    });
    // Like useChat's own functions these never reject, so they can be a button's handler.
    const attempt = action => {
      setFailure(undefined);
      return action.catch(error => current().fail?.(error));
    };
    const actions = {
      stop: () => attempt(live.stop()),
      withdraw: questionId => attempt(live.withdraw(questionId)),
      loadEarlier: () => attempt(live.loadEarlier()),
      upload: file => live.upload(file),
    };
    return { live, transport, merge, subscribe: listener => live.subscribe(listener), actions };
  }, [id, api, credentials, timeout]);

  const chat = useChat({
    ...options,
    id,
    transport,
    resume: true,
    sendAutomaticallyWhen: ({ messages }) => transport.claimReplies(messages),
  });
  const fail = error => (setFailure(error), options.onError?.(error));
  latest.current = { live, headers, onToolCall, onData, onFinish, fail, setMessages: chat.setMessages };

  useEffect(() => (merge(), subscribe(merge)), [merge, subscribe]);
  // The SDK does not look for replies during a request of its own, nor when another device's answer ends.
  useEffect(() => void (transport.claimReplies(chat.messages) && chat.sendMessage()), [chat.messages, transport]);
  useEffect(() => void (chat.error || transport.forgetRefused()), [chat.error, transport]);
  useEffect(() => setFailure(undefined), [chat.status, live]);

  // Field by field, so that a token renders only through useChat, which can throttle.
  const useField = name =>
    useSyncExternalStore(
      subscribe,
      () => live.state[name],
      () => live.state[name],
    );
  const connection = useField('connection');
  const connectionError = useField('error');
  return {
    ...chat,
    ...actions,
    status: statusOf(chat),
    error: connection === 'refused' ? connectionError : (failure ?? chat.error),
    clearError: () => (setFailure(undefined), chat.clearError()),
    connection,
    info: useField('info'),
    hasEarlier: useField('hasEarlier'),
  };
}

/** The SDK knows only of this page's requests, and an answer may have been asked for anywhere. */
function statusOf({ messages, status }) {
  const running = runningAnswer(messages);
  if (!running) return status;
  return running.parts.some(part => part.type !== 'step-start') ? 'streaming' : 'submitted';
}
