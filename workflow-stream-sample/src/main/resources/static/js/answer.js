const GATHER_MILLIS = 30;

/** Builds a UI message from the events of the AI SDK's stream, as far as this page shows it. */
function apply(message, event) {
  const { parts } = message;
  const toolCall = () => parts.findLast(part => part.toolCallId === event.toolCallId);
  switch (event.type) {
    case 'start':
      message.id = event.messageId;
      break;
    case 'start-step':
      parts.push({ type: 'step-start' });
      break;
    case 'reset-step':
      parts.length = parts.findLastIndex(part => part.type === 'step-start') + 1;
      break;
    case 'text-start':
    case 'reasoning-start':
      parts.push({ type: event.type.replace('-start', ''), id: event.id, text: '' });
      break;
    case 'text-delta':
    case 'reasoning-delta':
      parts.findLast(part => part.id === event.id).text += event.delta;
      break;
    case 'tool-input-available':
      parts.push({ type: `tool-${event.toolName}`, toolCallId: event.toolCallId, input: event.input });
      break;
    case 'tool-output-available':
      Object.assign(toolCall(), { state: 'output-available', output: event.output });
      break;
    case 'tool-output-error':
      Object.assign(toolCall(), { state: 'output-error', errorText: event.errorText });
      break;
  }
}

/** Follows an answer from its beginning, and calls onChange with the message so far, until the response is over. */
export async function followAnswer(url, onChange, signal) {
  if (signal.aborted) return;
  const message = { parts: [] };
  const source = new EventSource(url);
  const { promise: over, resolve: finish } = Promise.withResolvers();
  let showing;

  source.onmessage = ({ data }) => {
    if (data === '[DONE]') return finish();
    apply(message, JSON.parse(data));
    // What is already on screen comes again in a burst, which is shown only once it has passed.
    showing ??= setTimeout(() => {
      showing = undefined;
      onChange(structuredClone(message));
    }, GATHER_MILLIS);
  };
  source.onerror = finish;
  signal.addEventListener('abort', finish);

  await over;
  source.close();
  clearTimeout(showing);
  signal.removeEventListener('abort', finish);
}
