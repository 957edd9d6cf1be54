/** Puts the parts of a node together. Not API. */
@NullMarked
package dev.workflowstream.internal.node;

import org.jspecify.annotations.NullMarked;
