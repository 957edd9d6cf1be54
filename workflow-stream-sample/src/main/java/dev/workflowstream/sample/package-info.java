/** A small app that streams simulated agent runs to curl, a page and the Vercel AI SDK. */
@NullMarked
package dev.workflowstream.sample;

import org.jspecify.annotations.NullMarked;
