/** From a feed to an HTTP response, whatever the wire format and the server. Not API. */
@NullMarked
package dev.workflowstream.internal.http;

import org.jspecify.annotations.NullMarked;
