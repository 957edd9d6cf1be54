/**
 * Durable, resumable streams: write with {@link dev.workflowstream.StreamWriter}, read with
 * {@link dev.workflowstream.StreamReader}.
 */
@NullMarked
package dev.workflowstream;

import org.jspecify.annotations.NullMarked;
