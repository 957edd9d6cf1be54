import { LiveChat } from '/workflow-stream/chat.js';

export function openChat(id, render) {
  const chat = new LiveChat(id);
  const close = chat.subscribe(({ messages }) => render(messages));
  return { ask: text => chat.send({ text }), stop: () => chat.stop(), close };
}
