/** How this project's other modules serve a stream in a wire format of their own. It may change in any release. */
@NullMarked
package dev.workflowstream.web.spi;

import org.jspecify.annotations.NullMarked;
