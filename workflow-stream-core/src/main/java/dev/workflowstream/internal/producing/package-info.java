/** Producers: the owners of open streams, their leases and their pipes. Not API. */
@NullMarked
package dev.workflowstream.internal.producing;

import org.jspecify.annotations.NullMarked;
