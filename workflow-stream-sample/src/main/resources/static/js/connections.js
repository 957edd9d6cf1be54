// Over HTTP/1.1 a browser opens six connections to a host, for all of its tabs together. If answers held them all, a
// request to stop one would wait for it to end.
const LIVE_ANSWERS = 3;

/** Runs a task that holds a connection, unless other tabs hold too many. */
export async function ifConnectionIsFree(task) {
  // Only a page on localhost or HTTPS has locks.
  if (!navigator.locks) return;
  for (let slot = 0; slot < LIVE_ANSWERS; slot++) {
    const ran = await navigator.locks.request(`answer-${slot}`, { ifAvailable: true }, async lock => {
      if (lock) await task();
      return lock !== null;
    });
    if (ran) return;
  }
}
