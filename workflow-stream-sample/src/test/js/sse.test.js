import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { after, before, describe, test } from 'node:test';
import { EventSource } from 'eventsource';
import { launchBrowsers } from './browsers.js';
import { startProxy } from './proxy.js';
import { control, eventually } from './support.js';

const manual = readFileSync('../../../../docs/sse.md', 'utf8');
const example = heading => manual.split(`### ${heading}\n`)[1].match(/```\w+\n(.*?)```/s)[1];
const scripts = (...paths) => paths.map(path => `<script src="/node_modules/${path}"></script>`).join('');
const withOutput = code => `<pre id="output"></pre><p id="state"></p><script type="module">${code}</script>`;

const eventSource = withOutput(example('EventSource'));
const clients = [
  { name: 'EventSource in Chromium', page: eventSource },
  { name: 'EventSource in Firefox', page: eventSource, browser: 'firefox' },
  {
    name: 'event-source-polyfill',
    page:
      scripts('event-source-polyfill/src/eventsource.js') +
      withOutput(`const EventSource = EventSourcePolyfill; ${example('EventSource')}`),
  },
  {
    name: 'fetch-event-source',
    page: withOutput(
      `import { fetchEventSource } from '/node_modules/@microsoft/fetch-event-source/lib/esm/index.js';
      ${example('fetch-event-source')}`,
    ),
    outlasts502: true,
  },
  {
    name: 'htmx 2',
    page: scripts('htmx.org/dist/htmx.js', 'htmx-ext-sse/sse.js') + example('htmx 2'),
    outlasts502: true,
    closeEvent: 'htmx:sseClose',
  },
  {
    name: 'htmx 4',
    page: scripts('htmx4/dist/htmx.js', 'htmx4/dist/ext/hx-sse.js') + example('htmx 4'),
    outlasts502: true,
    closeEvent: 'htmx:sse:close',
  },
];

let browsers;

before(async () => {
  await control('startUp');
  browsers = await launchBrowsers();
});

after(() => Promise.all(Object.values(browsers).map(browser => browser.close())));

/** A new stream with some tokens, behind a proxy whose page reads it. */
async function newRun(t, page, tokens) {
  const id = randomUUID();
  const stream = `run-${id}/output`;
  const append = token => control('append', stream, token);
  for (const token of tokens) await append(token);
  const proxy = await startProxy(page.replace('/runs/42/', `/runs/${id}/`));
  t.after(proxy.close);
  return { proxy, append, complete: () => control('complete', stream), url: `${proxy.url}/runs/${id}/output` };
}

async function visit(t, browser, url) {
  // A window of its own, since some clients pause in a hidden tab.
  const context = await browsers[browser].createBrowserContext();
  t.after(() => context.close());
  const tab = await context.newPage();
  const faults = [];
  tab.on('pageerror', error => faults.push(error));
  await tab.goto(url);
  const reads = (id, text) =>
    eventually(async () => assert.equal(await tab.evaluate(id => document.getElementById(id).textContent, id), text));
  return { tab, faults, reads };
}

// At the same time, since each waits for a heartbeat.
describe("the manual's examples, behind a proxy that compresses", { concurrency: true }, () => {
  for (const { name, page, browser = 'chromium', outlasts502, closeEvent } of clients) {
    test(`${name} shows each token once, live, across a heartbeat and a cut`, async t => {
      const tokens = ['<b>"é"</b>', ' a\n\n', '😀', ' late'];
      const { proxy, append, complete } = await newRun(t, page, tokens.slice(0, 2));
      const { tab, faults, reads } = await visit(t, browser, proxy.url);
      const shows = count => reads('output', tokens.slice(0, count).join(''));
      await shows(2);
      await eventually(() => assert.match(proxy.seen, /\n:\n$/));
      await append(tokens[2]);
      await shows(3);
      assert.deepEqual(proxy.statuses, [200], 'no message made the client fail and reconnect');

      proxy.refuseNext = outlasts502;
      proxy.cut();
      await append(tokens[3]);
      await shows(4);

      if (closeEvent) await tab.evaluate(name => output.addEventListener(name, () => (window.ended = true)), closeEvent);
      await complete();
      await (closeEvent ? eventually(async () => assert.ok(await tab.evaluate('window.ended'))) : reads('state', 'COMPLETED'));
      await shows(4);
      assert.deepEqual(proxy.statuses, outlasts502 ? [200, 502, 200] : [200, 200]);
      assert.deepEqual(faults, []);
    });
  }

  for (const browser of ['chromium', 'firefox']) {
    test(`${browser} keeps a negative start when it reconnects before the first chunk`, async t => {
      const page = withOutput(
        `${example('EventSource').replace('/output', '/output?startIndex=-5')}
        source.addEventListener('start', () => (state.textContent = 'started'));`,
      );
      const { proxy, append, complete } = await newRun(t, page, [...'0123456']);
      proxy.stallNext = true;
      const { reads } = await visit(t, browser, proxy.url);
      await reads('state', 'started');

      for (const token of '789') await append(token);
      await complete();
      proxy.cut();

      await reads('state', 'COMPLETED');
      await reads('output', '23456789');
    });
  }

  test('the eventsource package resumes in Node', async t => {
    const { proxy, append, complete, url } = await newRun(t, '', ['a']);
    const tokens = [];
    const source = new EventSource(url);
    t.after(() => source.close());
    source.onmessage = event => tokens.push(JSON.parse(event.data));
    await eventually(() => assert.deepEqual(tokens, ['a']));

    proxy.cut();
    await append('b');
    await complete();

    await eventually(() => assert.equal(source.readyState, EventSource.CLOSED));
    assert.deepEqual(tokens, ['a', 'b']);
    assert.deepEqual(proxy.statuses, [200, 200, 204]);
  });
});
