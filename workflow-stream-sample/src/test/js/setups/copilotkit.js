import { CopilotKitCore } from '@copilotkit/core';

export async function openChat(threadId, runtimeUrl = '/api/copilotkit') {
  const copilotkit = new CopilotKitCore({ runtimeUrl });
  await new Promise((onAgentsChanged, onError) => copilotkit.subscribe({ onAgentsChanged, onError }));
  const agent = copilotkit.getAgent('default');
  agent.threadId = threadId;
  return { copilotkit, agent, ready: copilotkit.connectAgent({ agent }) };
}
