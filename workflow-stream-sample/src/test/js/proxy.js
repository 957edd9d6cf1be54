import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import http from 'node:http';
import compression from 'compression';
import { APP_URL } from './support.js';

/**
 * Stands where a front-end server would: it has one page and the packages' scripts, passes the rest to the app, and
 * compresses what it may, as Next.js does. A test can have it fail.
 */
export async function startProxy(page) {
  const compress = compression();
  const proxy = {
    /** What the app has sent, over all connections. */
    seen: '',
    /** The statuses that the app's route has been answered with. */
    statuses: [],
    /** The next request gets a 502. */
    refuseNext: false,
    /** The next response passes nothing on after its first frame. */
    stallNext: false,
    cut: () => server.closeAllConnections(),
    close: () => server.close().closeAllConnections(),
  };

  async function serve(request, response) {
    if (request.url.startsWith('/runs/')) return pass(request, response);
    if (request.url === '/') return response.setHeader('Content-Type', 'text/html; charset=utf-8').end(page);
    if (!request.url.startsWith('/node_modules/')) return response.writeHead(404).end();
    const script = await readFile(`.${request.url.replace(/(\.js)?$/, '.js')}`);
    response.setHeader('Content-Type', 'text/javascript').end(script);
  }

  function pass(request, response) {
    const { refuseNext, stallNext } = proxy;
    proxy.refuseNext = proxy.stallNext = false;
    if (refuseNext) {
      proxy.statuses.push(502);
      return response.writeHead(502).end();
    }
    const upstream = http.get(APP_URL + request.url, { headers: request.headers, agent: false }, answer => {
      proxy.statuses.push(answer.statusCode);
      response.writeHead(answer.statusCode, answer.headers);
      answer.setEncoding('utf8').on('data', text => (proxy.seen += text));
      if (stallNext) answer.once('data', text => response.write(text.slice(0, text.indexOf('\n\n') + 2)));
      else answer.pipe(response);
    });
    upstream.on('error', () => response.destroy());
    response.on('close', () => upstream.destroy());
  }

  const server = http.createServer((request, response) => compress(request, response, () => serve(request, response)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(proxy, { url: `http://127.0.0.1:${server.address().port}` });
}
