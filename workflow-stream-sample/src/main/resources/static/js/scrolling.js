// The transcript keeps to its end while it grows, until the reader moves up by any amount.
import { $ } from './dom.js';

const NEAR_END = 24;

const view = $('transcript');
const distanceToEnd = () => view.scrollHeight - view.scrollTop - view.clientHeight;
let isFollowing = true;
let lastTop = 0;

export function followEnd() {
  isFollowing = true;
  keepToEnd();
}

/** Makes a change that may put messages above an element, and leaves that element where it is on the screen. */
export function keepingInPlace(element, change) {
  const top = element?.offsetTop;
  change();
  if (!isFollowing && element?.isConnected && element.offsetTop !== top) scrollTo(view.scrollTop + element.offsetTop - top);
}

function scrollTo(top) {
  view.scrollTop = top;
  lastTop = view.scrollTop;
}

function keepToEnd() {
  if (isFollowing) scrollTo(view.scrollHeight);
}

/** The view also moves up when its text gets shorter, but then it stays at the end. */
function onScroll() {
  if (view.scrollTop < lastTop && distanceToEnd() > 1) isFollowing = false;
  else if (view.scrollTop > lastTop && distanceToEnd() < NEAR_END) isFollowing = true;
  lastTop = view.scrollTop;
}

/** A key or a wheel starts an animation, which the next word would cancel before it has moved. */
const letGo = () => (isFollowing &&= view.scrollTop === 0);

view.addEventListener('scroll', onScroll);
view.addEventListener('wheel', ({ deltaY }) => deltaY < 0 && letGo(), { passive: true });
view.addEventListener('keydown', ({ key }) => ['ArrowUp', 'PageUp', 'Home'].includes(key) && letGo());

const sizes = new ResizeObserver(() => {
  onScroll();
  keepToEnd();
});
sizes.observe(view);
sizes.observe($('content'));
