// Only compiled. It holds the client's declarations against those of the AI SDK.
import type { UseChatHelpers } from '@ai-sdk/react';
import type { ChatStatus, UIMessage } from 'ai';
import { ChatError, LiveChat, awaitsPage, listChats, newId, runningAnswer } from 'workflow-stream-chat';
import { useLiveChat } from 'workflow-stream-chat/react';

export async function withoutReact(file: File) {
  const chat = new LiveChat(newId(), { headers: async () => ({ Authorization: 'Bearer x' }), credentials: 'include' });
  const messages: readonly UIMessage[] = chat.state.messages;
  const tokens: number | undefined = runningAnswer(chat.state.messages)?.metadata?.usage?.outputTokens;
  await chat.send({ text: 'Look', files: [await chat.upload(file)] }, { body: { model: 'small' } });
  await chat.send(chat.state.messages[0], { replacing: messages[0].id });
  await chat.reply(messages[1].id, chat.state.messages[1].parts.filter(awaitsPage));
  await listChats({ before: chat.state.info?.updatedAt }).catch(error => error instanceof ChatError && error.status);
  // @ts-expect-error A decision says yes or no.
  await chat.decide({ id: 'a' });
  return tokens;
}

type Own = UIMessage<{ topic: string }, { progress: number }, { locate: { input: { exact: boolean }; output: string } }>;

export function useOwnMessages() {
  const chat = useLiveChat<Own>({ id: 'a', onData: part => part.data.toFixed() });
  const status: ChatStatus = chat.status;
  const send: UseChatHelpers<Own>['sendMessage'] = chat.sendMessage;
  chat.addToolOutput({ tool: 'locate', toolCallId: 'c', output: 'Paris' });
  // @ts-expect-error The hook has its own transport.
  useLiveChat({ id: 'a', transport: undefined });
  return { status, send };
}
