/** What every package needs to read errors. */
@NullMarked
package dev.workflowstream.chat.internal.errors;

import org.jspecify.annotations.NullMarked;
