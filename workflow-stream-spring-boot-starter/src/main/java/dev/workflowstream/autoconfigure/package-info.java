/** The starter's auto-configuration and properties. */
@NullMarked
package dev.workflowstream.autoconfigure;

import org.jspecify.annotations.NullMarked;
