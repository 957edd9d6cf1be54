/** Background work that keeps storage small: compaction and purging. Not API. */
@NullMarked
package dev.workflowstream.internal.upkeep;

import org.jspecify.annotations.NullMarked;
