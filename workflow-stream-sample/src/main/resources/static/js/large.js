// The dialog of the large stream, which is a plain stream and no chat.
import { open } from './dialog.js';
import { $, setText } from './dom.js';
import { closeTail, showTail } from './tail.js';

const PROGRESS_MILLIS = 150;

let isGenerating = false;
let nextLook;

const showError = error => setText($('large-error'), error?.message ?? '');

/** Resolves to the JSON body, or to null for 204. Rejects with the server's own explanation. */
async function request(options) {
  const response = await fetch('large', options).catch(() => Promise.reject(new Error('The server is not answering.')));
  const body = await response.json().catch(() => null);
  // A conflict means that another tab is writing the stream.
  if (response.ok || response.status === 409) return body;
  throw new Error(body?.detail ?? `The server answered ${response.status}.`);
}

/** Following the stream would download all of it. So its size is asked for, while it is written and on the screen. */
async function watchProgress() {
  const isBusy = await request().then(showProgress, showError);
  clearTimeout(nextLook);
  if (isBusy && $('large').open) nextLook = setTimeout(watchProgress, PROGRESS_MILLIS);
}

function showProgress(info) {
  const chunks = info ? info.lastIndex + 1 : 0;
  const isBusy = isGenerating || info?.state === 'OPEN';
  $('progress').value = chunks;
  $('generate').disabled = isBusy;
  $('jump').disabled = chunks === 0;
  setText($('stored'), info ? describe(info, chunks) : 'Nothing stored yet');
  return isBusy;
}

function describe({ size, state }, chunks) {
  const megabytes = `${Math.round(size / 1e6)} MB`;
  return state === 'OPEN'
    ? `${chunks.toLocaleString()} of ${$('progress').max.toLocaleString()} chunks, ${megabytes}`
    : `${chunks.toLocaleString()} chunks, ${megabytes}, ${state.toLowerCase()}`;
}

$('open-large').onclick = () => {
  showError();
  open($('large'));
  watchProgress();
};
$('large').onclose = closeTail;

$('generate').onclick = async () => {
  closeTail();
  showError();
  isGenerating = $('generate').disabled = true;
  watchProgress();
  // The response comes when the stream is complete.
  await request({ method: 'POST' }).catch(showError);
  isGenerating = false;
  watchProgress();
};

$('jump').onclick = () => {
  showError();
  showTail(showError);
};
