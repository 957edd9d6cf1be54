import { execSync } from 'node:child_process';
import puppeteer from 'puppeteer-core';

const onPath = program => execSync(`command -v ${program}`, { encoding: 'utf8' }).trim();

export const launchChromium = () =>
  puppeteer.launch({
    executablePath: onPath('chromium'),
    args: ['--disable-gpu', '--disable-quic', '--lang=en-US', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
  });

/** Chromium prefers light pages, and Firefox dark ones. */
export async function launchBrowsers() {
  const [chromium, firefox] = await Promise.all([
    launchChromium(),
    puppeteer.launch({
      browser: 'firefox',
      executablePath: onPath('firefox-esr'),
      extraPrefsFirefox: { 'layout.css.prefers-color-scheme.content-override': 0 },
    }),
  ]);
  return { chromium, firefox };
}
