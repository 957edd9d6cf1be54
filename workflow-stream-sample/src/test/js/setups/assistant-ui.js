import { useChat } from '@ai-sdk/react';
import { useAISDKRuntime } from '@assistant-ui/react-ai-sdk';
import { lastAssistantMessageIsCompleteWithToolCalls } from 'ai';
import { stopAnswer } from './ai-sdk.js';

export function useServerRuntime(loaded, api) {
  const chat = useChat({
    ...loaded,
    resume: true,
    sendAutomaticallyWhen: lastAssistantMessageIsCompleteWithToolCalls,
    onFinish({ message, messages }) {
      loaded.onFinish({ message, messages });
      // A stop before the first word puts the question back into the composer, so its answer must go too.
      const lostQuestion = message.metadata?.state === 'CANCELLED' && messages.at(-2)?.role !== 'user';
      if (lostQuestion) chat.setMessages(messages.filter(each => each.id !== message.id));
    },
  });
  return useAISDKRuntime({ ...chat, stop: () => stopAnswer(loaded.id, api) });
}
