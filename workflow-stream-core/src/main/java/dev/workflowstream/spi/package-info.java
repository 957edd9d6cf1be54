/** What this project's other modules need of the core. Apps do not, and it may change in any release. */
@NullMarked
package dev.workflowstream.spi;

import org.jspecify.annotations.NullMarked;
