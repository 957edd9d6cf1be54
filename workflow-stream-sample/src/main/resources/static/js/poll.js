export const pause = millis => new Promise(resolve => setTimeout(resolve, millis));

/**
 * Runs a refresh again and again, one at a time, until the signal is aborted. The refresh may return how many
 * milliseconds to pause after it. The function that is returned skips the next pause.
 */
export function poll(refresh, { onError, signal }) {
  let wake;
  (async () => {
    while (!signal?.aborted) {
      const woken = new Promise(resolve => (wake = resolve));
      const millis = await refresh().catch(error => void (signal?.aborted || onError(error)));
      await Promise.race([woken, pause(millis ?? 1000)]);
    }
  })();
  return () => wake();
}
