const PATIENCE_MILLIS = 5000;

/** Dispatches "answered" whenever a request succeeds. */
export const server = new EventTarget();

export class RequestError extends Error {
  /** The status is undefined if there was no response. */
  constructor(message, status) {
    super(message);
    this.status = status;
    this.isOutage = [undefined, 502, 503, 504].includes(status);
  }
}

function notAnswering() {
  throw new RequestError('The server or its database is not answering.');
}

/** Resolves to a successful response. Rejects with the server's own explanation. */
async function request(url, options) {
  const response = await fetch(url, { signal: AbortSignal.timeout(PATIENCE_MILLIS), ...options }).catch(notAnswering);
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    throw new RequestError(problem.detail ?? `The server answered ${response.status}.`, response.status);
  }
  server.dispatchEvent(new Event('answered'));
  return response;
}

/** Resolves to the JSON body, or to null for 204. */
export async function get(url) {
  const response = await request(url);
  return response.status === 204 ? null : response.json().catch(notAnswering);
}

/** Resolves once the server has accepted the request, and drops the response's body. */
export async function post(url, { json, ...options } = {}) {
  const body = json && { headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(json) };
  const response = await request(url, { method: 'POST', ...body, ...options });
  await response.body?.cancel();
}
