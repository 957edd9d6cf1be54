import { setText } from './dom.js';

const LABELS = {
  OPEN: 'Running',
  COMPLETED: 'Completed',
  CANCELLED: 'Stopped',
  FAILED: 'Failed',
  RECONNECTING: 'Reconnecting',
};

/** Shows a state as a badge, or hides the badge if there is none. */
export function showState(badge, state) {
  badge.dataset.state = state ?? '';
  setText(badge, LABELS[state] ?? '');
}
