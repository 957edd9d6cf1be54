export const decide = (agent, approved) =>
  agent.runAgent({
    resume: agent.pendingInterrupts.map(({ id }) => ({ interruptId: id, status: 'resolved', payload: { approved } })),
  });
