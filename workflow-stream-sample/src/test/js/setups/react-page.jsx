import { useLiveChat } from 'workflow-stream-chat/react';

export function Chat({ id }) {
  const { messages, status, error, sendMessage, stop, hasEarlier, loadEarlier } = useLiveChat({ id });
  const edit = (messageId, text = prompt('New text')) => text && sendMessage({ text, messageId });
  return <form action={form => void sendMessage({ text: String(form.get('text')) })}>
    {hasEarlier && <button type="button" onClick={loadEarlier}>Earlier</button>}
    {messages.map(({ id, role, parts }) => <p key={id} className={role} onDoubleClick={() => role === 'user' && edit(id)}>
      {parts.map(part => (part.type === 'text' ? part.text : ''))}
    </p>)}
    <input name="text" required /> <output>{error?.message}</output>
    {['submitted', 'streaming'].includes(status) && <button type="button" onClick={stop}>Stop</button>}
  </form>;
}
