/** The rules for names, media types and JSON, and waiting for a future. Not API. */
@NullMarked
package dev.workflowstream.internal.support;

import org.jspecify.annotations.NullMarked;
