import { runningAnswer } from './client.js';
import { setText } from './dom.js';

const ANSWERS = { OPEN: 'Running', COMPLETED: 'Completed', CANCELLED: 'Stopped', FAILED: 'Failed' };
const TOOLS = {
  'approval-requested': 'Needs approval',
  'output-available': 'Completed',
  'output-denied': 'Denied',
};
const REASONS = {
  TOO_LONG: 'The model reached its limit of tokens.',
  FILTERED: 'A content filter stopped the model.',
  RATE_LIMITED: 'The model’s provider is overloaded.',
  TOOL_LIMIT: 'The model made too many tool calls.',
  REFUSED: 'The model’s provider refused the request.',
  ERROR: 'The model failed at every attempt.',
  INTERRUPTED: 'The server went away during the answer.',
};

export function chatStatus({ messages, connection }) {
  if (connection === 'reconnecting') return 'Reconnecting';
  if (runningAnswer(messages)) return 'Running';
  if (messages.some(({ parts }) => parts.some(part => part.state === 'approval-requested'))) return 'Needs approval';
  return ANSWERS[messages.findLast(message => message.role === 'assistant')?.metadata.state];
}

/** Only an answer that was cut short says how it ended. */
export const answerStatus = ({ state }) => (['CANCELLED', 'FAILED'].includes(state) ? ANSWERS[state] : undefined);

export const failureReason = ({ failure }) => REASONS[failure] ?? failure ?? '';

export function toolStatus(part, { parts, metadata }) {
  if (part.approval?.approved === false) return 'Denied';
  if (part.state in TOOLS) return TOOLS[part.state];
  // A call that was cut off is given an error. One that failed by itself is followed by another step.
  const isInLastStep = parts.indexOf(part) > parts.findLastIndex(({ type }) => type === 'step-start');
  if (metadata.state === 'CANCELLED' && isInLastStep) return 'Stopped';
  if (part.state === 'output-error' || metadata.state === 'FAILED') return 'Failed';
  return part.state === 'approval-responded' ? 'Approved' : 'Running';
}

/** Shows a status as a badge, or hides the badge if there is none. */
export function showStatus(badge, status = '') {
  badge.dataset.state = status;
  setText(badge, status);
}
