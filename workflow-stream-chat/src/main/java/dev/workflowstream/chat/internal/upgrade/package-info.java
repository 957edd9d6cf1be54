/** Moves the chats of version 0.2.0 into rows. Nothing else knows their form. */
@NullMarked
package dev.workflowstream.chat.internal.upgrade;

import org.jspecify.annotations.NullMarked;
