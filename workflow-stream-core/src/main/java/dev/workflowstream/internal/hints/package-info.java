/** Hints: the notifications that tell other nodes to look again. They carry no data. Not API. */
@NullMarked
package dev.workflowstream.internal.hints;

import org.jspecify.annotations.NullMarked;
