import { HttpAgent } from '@ag-ui/client';

export function openChat(threadId, api = '/api') {
  const agent = new HttpAgent({ url: `${api}/ag-ui`, threadId });
  const ready = agent.runAgent(); // With no messages, a run brings the history and any running answer.
  return { agent, ready, stop: () => fetch(`${api}/chat/${threadId}/stop`, { method: 'POST' }) };
}
