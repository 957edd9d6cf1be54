import { $, fromTemplate, setText, showList } from './dom.js';

/** A queued question is stored with its empty answer. The page shows it by the box, and not yet in the transcript. */
export function splitQueue(messages) {
  const waits = message => message?.role === 'assistant' && message.metadata.state === 'OPEN' && message.metadata.queued;
  const queued = messages.filter((message, index) => message.role === 'user' && waits(messages[index + 1]));
  return { queued, said: messages.filter(message => !waits(message) && !queued.includes(message)) };
}

export function showQueue(questions, onWithdraw) {
  showList($('queue'), questions, {
    key: question => question.id,
    create: () => fromTemplate('queued-question'),
    update(item, question) {
      setText(item.querySelector('.label'), question.parts.map(part => part.text ?? part.filename).join(' '));
      item.querySelector('.withdraw').onclick = () => onWithdraw(question);
    },
  });
}
