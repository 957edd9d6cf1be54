import { DefaultChatTransport } from 'ai';

async function json(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export async function loadChat(id, api = '/api/chat') {
  const history = await json(`${api}/${id}/messages`);
  // A long chat has older messages that are not loaded. An edit of the first loaded one must keep them.
  const [above] = history.length ? await json(`${api}/${id}/messages?limit=1&before=${encodeURIComponent(history[0].id)}`) : [];
  const stored = history.map(message => message.id); // The page also shows questions that were refused.

  function prepareSendMessagesRequest({ messages, body, trigger, messageId }) {
    const parent = messages.slice(0, -1).findLast(message => stored.includes(message.id)) ?? above;
    const place = { parentId: parent?.id ?? null, head: stored.at(-1) ?? null };
    return { body: { ...body, id, trigger, messageId, message: messages.at(-1), ...place } };
  }

  function onFinish({ message, messages }) {
    // It is also called if no answer came.
    if (messages.at(-1)?.id === message.id) stored.push(...messages.slice(-2).map(each => each.id));
  }

  return { id, messages: history, onFinish, transport: new DefaultChatTransport({ api, prepareSendMessagesRequest }) };
}

export const stopAnswer = (id, api = '/api/chat') => fetch(`${api}/${id}/stop`, { method: 'POST' });
