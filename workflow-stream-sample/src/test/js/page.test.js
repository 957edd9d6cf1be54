import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { after, afterEach, before, beforeEach, test } from 'node:test';
import { chromium } from 'playwright-core';
import { APP_URL, control, eventually } from './support.js';

let browser, context, page, faults;

before(async () => {
  browser = await chromium.launch({
    executablePath: execSync('command -v chromium', { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic'],
  });
});

after(() => browser.close());

beforeEach(async () => {
  await control('startUp');
  faults = [];
  context = await browser.newContext({ viewport: { width: 1120, height: 760 }, locale: 'en-US' });
  context.on('weberror', event => faults.push(event.error()));
  context.on('request', request => request.url().startsWith(APP_URL) || faults.push(request.url()));
  page = await context.newPage();
  await page.goto(APP_URL);
});

afterEach(async () => {
  await context.close();
  assert.deepEqual(faults, []);
});

const reads = (locator, text, millis) => eventually(async () => assert.equal(await locator.textContent(), text), millis);
const press = (tab, name) => tab.getByRole('button', { name }).click();
const recorded = (prompt, state) => reads(page.locator('#runs li', { hasText: prompt }).locator('.state'), state);

async function shows(tab, answer, state) {
  await reads(tab.locator('#state'), state);
  await reads(tab.locator('#answer'), answer);
}

/** Starts a run and returns once the agent has fallen silent in the middle of its answer. */
async function halfAnswered(prompt) {
  const answer = await control('answer', prompt);
  await page.getByLabel('Prompt').fill(prompt);
  await press(page, 'Start run');
  await shows(page, answer.half, 'Running');
  return answer;
}

/** Opens a bare EventSource, and returns a check of everything that it has dispatched. */
async function listen(run) {
  await page.evaluate(url => {
    const source = new EventSource(url);
    window.events = [];
    source.onmessage = event => events.push(JSON.parse(event.data));
    source.addEventListener('end', event => events.push(JSON.parse(event.data)));
    source.onerror = () => source.readyState === EventSource.CLOSED && events.push({ closed: true });
  }, `/runs/${run}/output`);
  return (...expected) => eventually(async () => assert.deepEqual(await page.evaluate('events'), expected));
}

test('an EventSource gets exactly the tokens, then the end, and stops by itself', async () => {
  const tokens = ['La', ' frase', '', 'a\n\nb\n'];
  for (const token of tokens) await control('append', 'run-tokens/output', token);
  await control('complete', 'run-tokens/output');

  const hasSeen = await listen('tokens');

  await hasSeen(...tokens, { state: 'COMPLETED' }, { closed: true });
});

test('a refresh in the middle of an answer continues it', async () => {
  const prompt = 'What happens if I refresh this page?';
  const { half, whole } = await halfAnswered(prompt);

  await page.reload();

  await shows(page, half, 'Running');
  await control('continue', prompt);
  await shows(page, whole, 'Completed');
  await recorded(prompt, 'Completed');
});

test('a second tab catches up and keeps pace', async () => {
  const prompt = 'Can two tabs follow one answer?';
  const { half, whole } = await halfAnswered(prompt);

  const link = page.getByRole('link', { name: 'Open a second tab' });
  const [second] = await Promise.all([context.waitForEvent('page'), link.click()]);

  await shows(second, half, 'Running');
  await control('continue', prompt);
  await shows(second, whole, 'Completed');
  await shows(page, whole, 'Completed');
});

test('stop cuts off the agent, and the run can be opened again from the list', async () => {
  const prompt = 'Write until I stop you';
  const { half } = await halfAnswered(prompt);

  await press(page, /^Stop$/);

  await shows(page, half, 'Stopped');
  await eventually(async () => assert.ok(await control('isCutOff', prompt)));
  await page.goto(APP_URL);
  await recorded(prompt, 'Stopped');
  await page.getByRole('link', { name: prompt }).click();
  await shows(page, half, 'Stopped');
});

test('markup in a prompt stays text', async () => {
  const prompt = '<img src=x onerror="throw 1"><b>bold</b> &amp; שלום 🙂';
  const { half } = await halfAnswered(prompt);

  assert.ok(half.includes(prompt));
  await reads(page.locator('#runs .prompt').first(), prompt);
  assert.equal(await page.locator('img, b').count(), 0);
});

test('a refused prompt shows the reason', async () => {
  await page.getByLabel('Prompt').fill('  ');
  await press(page, 'Start run');

  await reads(page.locator('#run-error'), 'A prompt has 1 to 2000 characters, and no NUL.');
});

test('across a restart an EventSource resumes, and the interrupted run shows as failed', async () => {
  const prompt = 'What if the server goes away?';
  const { half } = await halfAnswered(prompt);
  await control('append', 'run-restart/output', 'before');
  const hasSeen = await listen('restart');
  await hasSeen('before');

  await control('shutDown');
  await shows(page, half, 'Reconnecting');
  await control('append', 'run-restart/output', 'meanwhile');
  await control('startUp');
  await hasSeen('before', 'meanwhile');
  await control('append', 'run-restart/output', 'after');

  await hasSeen('before', 'meanwhile', 'after');
  await shows(page, half, 'Failed');
  await recorded(prompt, 'Failed');
});

test('the large stream is generated with progress, and read from 1,900 behind its tail', async () => {
  await press(page, 'Generate');
  await page.waitForFunction(() => document.querySelector('progress').value > 0, null, { timeout: 60_000 });
  await reads(page.locator('#stored'), '11,597 chunks, 350 MB, completed', 120_000);

  await press(page, 'Jump');

  await reads(page.locator('#received'), '1,900', 60_000);
  assert.match(await page.locator('#first-time').textContent(), /^[\d,]+ ms$/);
  await reads(page.locator('#first-index'), '9,697');
  await reads(page.locator('#received-size'), '57 MB');
  assert.match(await page.locator('#preview').textContent(), /^step 11596: /);
});

test('the page has a light and a dark form, and fits a phone', async () => {
  await halfAnswered('How do I look?');
  const backgrounds = new Set();
  for (const [name, colorScheme, width] of [['light', 'light', 1120], ['dark', 'dark', 1120], ['phone', 'light', 360]]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 760 });
    await page.screenshot({ path: `../../../target/screenshots/${name}.png`, fullPage: true });
    backgrounds.add(await page.evaluate(() => getComputedStyle(document.body).backgroundColor));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
  }
  assert.equal(backgrounds.size, 2);
});
