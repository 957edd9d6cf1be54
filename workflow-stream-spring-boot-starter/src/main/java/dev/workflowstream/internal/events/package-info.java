/** The stream-ended channel. Not API. */
@NullMarked
package dev.workflowstream.internal.events;

import org.jspecify.annotations.NullMarked;
