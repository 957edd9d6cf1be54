/** Turns a chat's changes and tokens into the events of a page that watches it. */
@NullMarked
package dev.workflowstream.chat.internal.live;

import org.jspecify.annotations.NullMarked;
