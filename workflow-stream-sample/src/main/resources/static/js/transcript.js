import { $, fromTemplate, setText, showList } from './dom.js';
import { showState } from './state.js';

const CUT_SHORT = ['CANCELLED', 'FAILED'];
const TOOL_STATES = { 'output-available': 'COMPLETED', 'output-error': 'FAILED' };

const isTool = part => part.type.startsWith('tool-');
const isShown = part => isTool(part) || 'text' in part;

function showText(element, part) {
  element.className = part.type;
  setText(element, part.text);
}

function showTool(element, part) {
  setText(element.querySelector('.name'), part.type.slice('tool-'.length));
  setText(element.querySelector('.input'), JSON.stringify(part.input) ?? '');
  setText(element.querySelector('.output'), part.errorText ?? JSON.stringify(part.output) ?? '…');
  showState(element.querySelector('.state'), TOOL_STATES[part.state]);
}

function showMessage(element, message) {
  const state = message.metadata?.state;
  element.dataset.role = message.role;
  showState(element.querySelector(':scope > .state'), CUT_SHORT.includes(state) ? state : undefined);
  showList(element.querySelector('.parts'), message.parts.filter(isShown), {
    key: (part, index) => `${index} ${part.type}`,
    create: part => fromTemplate(isTool(part) ? 'tool-part' : 'text-part'),
    update: (child, part) => (isTool(part) ? showTool : showText)(child, part),
  });
}

const view = $('transcript');
const distanceToEnd = () => view.scrollHeight - view.scrollTop - view.clientHeight;
/** Where the end last was. A view that is still there has not been scrolled up, even if it has become smaller. */
let lastEnd = 0;

/** Shows UI messages. The view keeps to the end, unless the reader has scrolled up. */
export function showTranscript(messages) {
  const distance = distanceToEnd();
  const atEnd = distance < 30 || view.scrollTop === lastEnd;
  const first = $('messages').firstElementChild;
  showList($('messages'), messages, {
    key: message => message.id,
    create: () => fromTemplate('message'),
    update: showMessage,
  });
  if (atEnd) scrollToEnd();
  // Earlier messages have come in above what is being read.
  else if (first?.previousElementSibling) view.scrollTop += distanceToEnd() - distance;
}

export function scrollToEnd() {
  view.scrollTop = view.scrollHeight;
  lastEnd = view.scrollTop;
}
