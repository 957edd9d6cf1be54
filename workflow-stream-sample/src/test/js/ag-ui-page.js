import { randomUUID } from 'node:crypto';
import { rewind } from './setups/rewind.js';

/** The page of journeys.js, for an AG-UI agent. `run` takes the parameters of a run. */
export function pageOf(agent, run, stop) {
  const withRole = (...roles) => agent.messages.filter(message => roles.includes(message.role));
  let error;
  agent.subscribe({
    onRunStartedEvent: () => void (error = undefined),
    onRunErrorEvent: ({ event }) => void (error = event.message),
  });
  return {
    ask(content) {
      agent.addMessage({ id: randomUUID(), role: 'user', content });
      return run();
    },
    edit: (turn, content) => run(rewind(agent, withRole('user')[turn], content)),
    regenerate: turn => run(rewind(agent, withRole('user')[turn])),
    stop,
    texts: () => withRole('user', 'assistant').map(message => message.content).filter(Boolean),
    tools: () =>
      withRole('assistant')
        .flatMap(message => message.toolCalls ?? [])
        .map(({ id, function: tool }) => [
          tool.arguments.match(/^\{"city":"(\w+)("\})?$/)?.[1],
          withRole('tool').find(message => message.toolCallId === id)?.content,
        ]),
    isRunning: () => agent.isRunning,
    error: () => error,
  };
}
