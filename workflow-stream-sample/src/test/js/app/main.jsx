// Shows the manual's page, or with "?bare" gives a test the hook itself, as window.chat.
import { StrictMode, useState } from 'react';
import { createRoot } from 'react-dom/client';
import { useLiveChat } from 'workflow-stream-chat/react';
import { Chat } from './react-page.jsx';

const test = Object.assign(window, { calls: [], options: {}, chat: undefined, show: undefined });
const query = new URLSearchParams(location.search);

function Bare({ id }) {
  const record = name => value => void test.calls.push([name, value]);
  const chat = useLiveChat({
    id,
    onData: record('data'),
    onFinish: record('finish'),
    onError: error => record('error')(error.message),
    onToolCall({ toolCall }) {
      record('tool')(toolCall);
      chat.addToolOutput({ tool: toolCall.toolName, toolCallId: toolCall.toolCallId, output: 'Paris' });
    },
    ...JSON.parse(query.get('bare') || '{}'),
    ...test.options,
  });
  Object.assign(test, { chat });
  return chat.messages.map(({ id, role, parts }) => (
    <p key={id} className={role}>
      {parts.map(part => (part.type === 'text' ? part.text : ''))}
    </p>
  ));
}

function App() {
  const [id, show] = useState(query.get('id'));
  Object.assign(test, { show });
  return query.has('bare') ? <Bare id={id} /> : <Chat id={id} />;
}

createRoot(document.body.appendChild(document.createElement('main'))).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
