import { $, setText } from './dom.js';
import { Notice } from './notice.js';
import { poll } from './poll.js';
import { get, post } from './server.js';
import { closeTail, showTail } from './tail.js';

const notice = new Notice($('large-error'));
let generating = false;

async function showProgress() {
  const info = await get('large');
  const chunks = info ? info.lastIndex + 1 : 0;
  const busy = generating || info?.state === 'OPEN';
  $('progress').value = chunks;
  $('generate').disabled = busy;
  $('jump').disabled = chunks === 0;
  setText($('stored'), info ? describe(info, chunks) : 'Nothing stored yet');
  return busy ? 150 : 1000;
}

function describe({ size, state }, chunks) {
  const megabytes = `${Math.round(size / 1e6)} MB`;
  return state === 'OPEN'
    ? `${chunks.toLocaleString()} of ${$('progress').max.toLocaleString()} chunks, ${megabytes}`
    : `${chunks.toLocaleString()} chunks, ${megabytes}, ${state.toLowerCase()}`;
}

const refresh = poll(showProgress, { onError: () => setText($('stored'), 'The progress could not be loaded') });

$('generate').onclick = async () => {
  closeTail();
  notice.clear();
  generating = $('generate').disabled = true;
  refresh();
  // No time limit: the response comes when the stream is complete. A conflict means that another tab is writing it.
  await post('large', { signal: null }).catch(error => error.status === 409 || notice.show(error));
  generating = false;
  refresh();
};

$('jump').onclick = () => {
  notice.clear();
  showTail(notice.show);
};
