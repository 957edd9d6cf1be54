/** From pages to cursors: catching up, and following live. Not API. */
@NullMarked
package dev.workflowstream.internal.reading;

import org.jspecify.annotations.NullMarked;
