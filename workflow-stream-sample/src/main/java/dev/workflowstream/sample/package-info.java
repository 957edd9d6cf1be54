/** A chat with a simulated model, and streams to try with curl. */
@NullMarked
package dev.workflowstream.sample;

import org.jspecify.annotations.NullMarked;
