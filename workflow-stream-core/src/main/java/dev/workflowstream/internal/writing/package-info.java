/** From calls to commits: checking, ordering and grouping writes. Not API. */
@NullMarked
package dev.workflowstream.internal.writing;

import org.jspecify.annotations.NullMarked;
