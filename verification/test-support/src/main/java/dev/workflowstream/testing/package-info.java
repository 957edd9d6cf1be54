/** What the tests of the other modules share. Not published. */
@NullMarked
package dev.workflowstream.testing;

import org.jspecify.annotations.NullMarked;
