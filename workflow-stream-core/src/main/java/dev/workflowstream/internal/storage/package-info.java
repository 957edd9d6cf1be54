/** The schema, the segment format and every SQL statement. Not API. */
@NullMarked
package dev.workflowstream.internal.storage;

import org.jspecify.annotations.NullMarked;
