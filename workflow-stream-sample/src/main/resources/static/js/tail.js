import { $, setText } from './dom.js';

const BEHIND = 1900;

let source;

/** Reads the end of the large stream, and shows how that goes. */
export function showTail(onError) {
  closeTail();
  for (const figure of $('result').querySelectorAll('dd')) setText(figure, '…');
  $('result').hidden = false;
  const started = performance.now();
  let received = 0;
  let size = 0;

  source = new EventSource(`large/output?startIndex=-${BEHIND}`);
  source.addEventListener('start', ({ data }) => setText($('first-index'), JSON.parse(data).startIndex.toLocaleString()), {
    once: true,
  });
  source.onmessage = ({ data }) => {
    const text = JSON.parse(data);
    if (received++ === 0) {
      setText($('first-time'), `${Math.round(performance.now() - started).toLocaleString()} ms`);
      setText($('first-chunk'), text.slice(0, 200));
    }
    size += text.length;
    setText($('received'), received.toLocaleString());
    setText($('received-size'), `${Math.round(size / 1e6)} MB`);
    setText($('last-chunk'), text.slice(0, 200));
  };
  source.addEventListener('end', ({ data }) => {
    source.close();
    const { state } = JSON.parse(data);
    if (state !== 'COMPLETED') onError(new Error(`The stream did not complete: ${state.toLowerCase()}.`));
  });
  // The browser reconnects by itself, from the last chunk that it got, unless the server refused it.
  source.onerror = () => source.readyState === EventSource.CLOSED && onError(new Error('The stream is gone.'));
}

export function closeTail() {
  source?.close();
  $('result').hidden = true;
}
