import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { APP_URL } from './support.js';

export const QUESTION = /^POST \/api\/chat$/;
export const EVENTS = /^GET .*\/events/;

/** An odd size cuts through events, and through characters. */
const SLOW_PIECE = 61;

/** The way from a browser to the app, which a test can make slow, silent or lossy. Each one is a user of its own. */
export class Network {
  user = randomUUID();
  /** What the browser has sent: { line, headers, body, time }, where the line is as "GET /path". */
  requests = [];
  /** Whether the events come in small pieces. */
  isSlow = false;

  #server = http.createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));
  #files;
  #rules = new Set();
  #open = new Set();

  /** The files, by path, are served in place of the app's. */
  static async start(files = {}) {
    const network = new Network();
    network.#files = files;
    await once(network.#server.listen(0, '127.0.0.1'), 'listening');
    network.url = `http://127.0.0.1:${network.#server.address().port}`;
    return network;
  }

  close() {
    this.#server.close().closeAllConnections();
  }

  sent(pattern) {
    return this.requests.filter(({ line }) => pattern.test(line));
  }

  // Each of these four lasts until its result is called.

  /** Requests do not reach the app, and get this status. */
  refuse(pattern, status = 502, headers = {}) {
    return this.#add({ pattern, status, headers });
  }

  /** Requests wait before they reach the app. They reach it later even if the browser has given up. */
  holdRequests(pattern) {
    return this.#add({ pattern, holds: 'request' });
  }

  /** The app's responses wait, also those that have begun. */
  holdResponses(pattern) {
    return this.#add({ pattern, holds: 'response' });
  }

  /** The app gets each request, and the connection breaks in place of its response. */
  loseResponses(pattern) {
    return this.#add({ pattern, loses: true });
  }

  /** The connections that are open pass nothing more, and do not close. */
  silence() {
    for (const exchange of this.#open) exchange.isSilent = true;
  }

  /** The responses that are open end without an error. */
  end() {
    for (const exchange of this.#open) exchange.end();
  }

  cut() {
    this.#server.closeAllConnections();
  }

  #add(rule) {
    let lift;
    rule.lifted = new Promise(resolve => (lift = resolve));
    this.#rules.add(rule);
    return () => (this.#rules.delete(rule), lift());
  }

  async #serve(request, response) {
    const file = this.#files[request.url.split('?')[0]];
    if (file) return response.setHeader('Content-Type', file.type).end(file.content);

    const { method, url, headers } = request;
    const exchange = { line: `${method} ${url}`, headers, body: await buffer(request), time: Date.now() };
    const rule = test => [...this.#rules].find(each => each.pattern.test(exchange.line) && test(each));
    this.requests.push(exchange);
    const refusal = rule(each => each.status);
    if (refusal) return response.writeHead(refusal.status, refusal.headers).end();
    await rule(each => each.holds === 'request')?.lifted;

    const upstream = http.request(APP_URL + url, { method, headers: { ...headers, 'X-User': this.user }, agent: false });
    const [answer] = await once(upstream.on('error', () => {}).end(exchange.body), 'response');
    exchange.status = answer.statusCode;
    if (rule(each => each.loses) || response.destroyed) return (upstream.destroy(), response.destroy());
    exchange.end = () => ((exchange.isSilent = true), response.end());
    this.#open.add(exchange);
    response.on('close', () => (upstream.destroy(), this.#open.delete(exchange)));

    const held = () => rule(each => each.holds === 'response')?.lifted;
    await held();
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    for await (const bytes of answer) {
      await held();
      if (exchange.isSilent) continue;
      if (this.isSlow && EVENTS.test(exchange.line)) await drip(bytes, response);
      else response.write(bytes);
    }
    if (!exchange.isSilent) response.end();
  }
}

async function drip(bytes, response) {
  for (let from = 0; from < bytes.length; from += SLOW_PIECE) {
    response.write(bytes.subarray(from, from + SLOW_PIECE));
    await pause(5);
  }
}

/** Asks as another device would, and resolves once the server has the question. */
export async function askElsewhere(chatId, text, user) {
  const message = { id: randomUUID(), role: 'user', parts: [{ type: 'text', text }] };
  const response = await fetch(`${APP_URL}/api/chat`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'X-User': user },
    body: JSON.stringify({ id: chatId, message }),
  });
  await response.body.cancel();
  if (!response.ok) throw new Error(`The question got ${response.status}`);
}
