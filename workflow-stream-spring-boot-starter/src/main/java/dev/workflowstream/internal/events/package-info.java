/** Stream-ended events: their groups, their channels and the annotated methods. Not API. */
@NullMarked
package dev.workflowstream.internal.events;

import org.jspecify.annotations.NullMarked;
