/** Turns files, sockets and processes into batches for a pipe. */
@NullMarked
package dev.workflowstream.internal.input;

import org.jspecify.annotations.NullMarked;
