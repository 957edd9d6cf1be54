/** Real streams for an app's tests: {@link dev.workflowstream.test.AutoConfigureStreams}, and assertions. */
@NullMarked
package dev.workflowstream.test;

import org.jspecify.annotations.NullMarked;
