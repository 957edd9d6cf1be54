// Drops what follows a question, and gives it new content if there is any. Returns the parameters of the next run.
export function rewind(agent, question, content = question.content) {
  const head = agent.messages.findLast(message => message.role !== 'tool').id;
  const before = agent.messages.slice(0, agent.messages.findIndex(message => message.id === question.id));
  agent.setMessages([...before, { ...question, content }]);
  return { forwardedProps: { head } };
}
