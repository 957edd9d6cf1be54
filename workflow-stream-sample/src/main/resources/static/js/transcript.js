import { $, fromTemplate, setText, showList } from './dom.js';
import { keepingInPlace } from './scrolling.js';
import { answerStatus, failureReason, showStatus, toolStatus } from './status.js';

const KINDS = { text: showText, reasoning: showText, file: showFile, tool: showTool };

const kindOf = part => (part.type.startsWith('tool-') ? 'tool' : part.type);

/** The message that each element shows. The client gives a new object only for one that has changed. */
const shown = new WeakMap();

export function showTranscript(messages, hasEarlier, onDecide) {
  keepingInPlace($('messages').firstElementChild, () => {
    $('earlier').hidden = !hasEarlier;
    showList($('messages'), messages, {
      key: message => message.id,
      create: () => fromTemplate('message'),
      update(element, message) {
        if (shown.get(element) !== message) showMessage(element, message, onDecide);
        shown.set(element, message);
      },
    });
  });
}

function showMessage(element, message, onDecide) {
  // A question's metadata is whatever its page has sent.
  const metadata = message.role === 'assistant' ? message.metadata : {};
  element.dataset.role = message.role;
  element.ariaBusy = String(metadata.state === 'OPEN');
  showList(
    element.querySelector('.parts'),
    message.parts.filter(part => Object.hasOwn(KINDS, kindOf(part))),
    {
      key: (part, index) => `${index} ${part.type}`,
      create: part => fromTemplate('text' in part ? 'text-part' : `${kindOf(part)}-part`),
      update: (child, part) => KINDS[kindOf(part)](child, part, message, onDecide),
    },
  );
  showStatus(element.querySelector('.outcome .state'), answerStatus(metadata));
  setText(element.querySelector('.reason'), failureReason(metadata));
  setText(element.querySelector('.usage'), metadata.usage ? describeUsage(metadata.usage) : '');
}

function describeUsage({ inputTokens, outputTokens, incomplete }) {
  return `${incomplete ? 'At least ' : ''}${inputTokens.toLocaleString()} tokens in, ${outputTokens.toLocaleString()} out`;
}

function showText(element, part) {
  element.className = part.type;
  setText(element, part.text);
}

function showFile(link, { url, filename, mediaType }) {
  if (link.getAttribute('href') === url) return;
  link.href = url;
  setText(link.querySelector('span'), filename ?? mediaType);
  if (mediaType.startsWith('image/')) link.querySelector('img').src = url;
}

function showTool(element, part, message, onDecide) {
  const status = toolStatus(part, message);
  const output = status === 'Stopped' ? '' : (part.errorText ?? JSON.stringify(part.output) ?? '');
  setText(element.querySelector('.name'), part.type.slice('tool-'.length));
  setText(element.querySelector('.input'), JSON.stringify(part.input) ?? '');
  setText(element.querySelector('.output'), output);
  showStatus(element.querySelector('.state'), status);

  element.querySelector('.decision').hidden = part.state !== 'approval-requested' || message.metadata.state !== 'COMPLETED';
  const decide = approved => () => {
    $('transcript').focus();
    onDecide({ id: part.approval.id, approved });
  };
  element.querySelector('.approve').onclick = decide(true);
  element.querySelector('.deny').onclick = decide(false);
}
