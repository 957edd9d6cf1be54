/** The routes, and the two dialects that they speak. */
@NullMarked
package dev.workflowstream.chat.internal.http;

import org.jspecify.annotations.NullMarked;
