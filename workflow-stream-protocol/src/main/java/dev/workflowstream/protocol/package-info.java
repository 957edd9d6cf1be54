/** The Durable Streams protocol, over the public API and the same delivery as every other response. */
@NullMarked
package dev.workflowstream.protocol;

import org.jspecify.annotations.NullMarked;
