/** What keeps a request within its bounds. */
@NullMarked
package dev.workflowstream.chat.internal.limits;

import org.jspecify.annotations.NullMarked;
