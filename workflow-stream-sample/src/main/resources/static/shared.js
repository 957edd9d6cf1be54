export const $ = id => document.getElementById(id);

/** Resolves to the JSON body, or null for 204. Rejects with the server's own explanation. */
export async function call(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new Error('The server is not answering.');
  });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new Error(problem.detail ?? `The server answered ${response.status}.`);
  }
  return response.status === 204 ? null : response.json();
}

/** Calls onChunk with each text and its index, and onState with how the stream or the connection stands. */
export function follow(url, onChunk, onState) {
  const source = new EventSource(url);
  source.onopen = () => onState('OPEN');
  source.onmessage = event => onChunk(JSON.parse(event.data), Number(event.lastEventId.split(':')[1]));
  source.addEventListener('end', event => {
    source.close();
    onState(JSON.parse(event.data).state);
  });
  // The browser reconnects by itself, from the last chunk that it got, unless the server refused it.
  source.onerror = () => onState(source.readyState === EventSource.CLOSED ? 'UNAVAILABLE' : 'RECONNECTING');
  return source;
}

export const isEnd = state => state !== 'OPEN' && state !== 'RECONNECTING';

/** Runs a refresh now and then. One that fails is made up for by the next. */
export async function poll(refresh, millis) {
  await refresh().catch(() => {});
  setTimeout(poll, millis(), refresh, millis);
}
