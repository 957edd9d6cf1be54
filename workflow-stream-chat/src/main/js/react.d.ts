import type { UseChatHelpers } from '@ai-sdk/react';
import type { ChatInit, UIMessage } from 'ai';
import type { ChatState, LiveChat, Message, ServerOptions } from './chat.js';

export interface LiveChatOptions<M extends UIMessage>
  extends ServerOptions, Pick<ChatInit<M>, 'generateId' | 'onToolCall' | 'onData' | 'onFinish' | 'onError'> {
  id: string;
  /** The least number of milliseconds between two renders of a growing answer. */
  throttle?: number;
}

export type LiveChatHelpers<M extends UIMessage> = Omit<UseChatHelpers<M>, 'resumeStream' | `experimental_${string}`> &
  Pick<LiveChat, 'withdraw' | 'loadEarlier' | 'upload'> &
  Pick<ChatState, 'connection' | 'info' | 'hasEarlier'>;

/**
 * The AI SDK's `useChat`, on a transport that keeps it as the server has the chat. Its `stop` stops the answer on the
 * server, and its `status` also tells of an answer that another device asked for. Results and decisions are sent as
 * soon as an answer has all that it waits for. Only `upload` rejects when its request fails: the others set `error`.
 */
export function useLiveChat<M extends UIMessage = Message>(options: LiveChatOptions<M>): LiveChatHelpers<M>;
