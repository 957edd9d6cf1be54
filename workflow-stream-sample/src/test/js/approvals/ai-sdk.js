import { lastAssistantMessageIsCompleteWithApprovalResponses, lastAssistantMessageIsCompleteWithToolCalls } from 'ai';

export const sendAutomaticallyWhen = chat =>
  !chat.messages.at(-1).parts.some(part => part.state === 'approval-requested') &&
  (lastAssistantMessageIsCompleteWithApprovalResponses(chat) || lastAssistantMessageIsCompleteWithToolCalls(chat));
