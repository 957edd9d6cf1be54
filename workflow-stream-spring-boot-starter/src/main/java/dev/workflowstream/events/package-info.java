/** Subscribing to the ends of streams. */
@NullMarked
package dev.workflowstream.events;

import org.jspecify.annotations.NullMarked;
