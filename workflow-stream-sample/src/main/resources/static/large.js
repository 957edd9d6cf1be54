import { $, call, follow, isEnd, poll } from './shared.js';

const BEHIND = 1900;

let generating = false;
let open = false;
let source;

async function showProgress() {
  const info = await call('large');
  const chunks = info ? info.lastIndex + 1 : 0;
  open = info?.state === 'OPEN';
  $('progress').value = chunks;
  $('jump').disabled = chunks === 0;
  $('stored').textContent = info
    ? `${chunks.toLocaleString()} chunks, ${Math.round(info.size / 1e6)} MB, ${info.state.toLowerCase()}`
    : 'Nothing stored yet';
}

$('generate').onclick = async () => {
  source?.close();
  $('result').hidden = true;
  $('large-error').textContent = '';
  generating = $('generate').disabled = true;
  await call('large', { method: 'POST' })
    .then(showProgress)
    .catch(error => ($('large-error').textContent = error.message));
  generating = $('generate').disabled = false;
};

$('jump').onclick = () => {
  source?.close();
  for (const figure of $('result').querySelectorAll('dd')) figure.textContent = '…';
  $('large-error').textContent = '';
  $('result').hidden = false;
  const started = performance.now();
  let received = 0;
  let size = 0;
  source = follow(
    `large/output?startIndex=-${BEHIND}`,
    (text, index) => {
      if (received++ === 0) {
        $('first-time').textContent = `${Math.round(performance.now() - started).toLocaleString()} ms`;
        $('first-index').textContent = index.toLocaleString();
      }
      $('received').textContent = received.toLocaleString();
      size += text.length;
      $('received-size').textContent = `${Math.round(size / 1e6)} MB`;
      $('preview').textContent = text.slice(0, 200);
    },
    state => {
      if (isEnd(state) && state !== 'COMPLETED') {
        $('large-error').textContent = `The stream did not complete: ${state.toLowerCase()}.`;
      }
    },
  );
};

poll(showProgress, () => (generating || open ? 150 : 1000));
