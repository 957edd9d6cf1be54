/** Receiving hints through Spring Integration's subscriber. Not API. */
@NullMarked
package dev.workflowstream.internal.notifications;

import org.jspecify.annotations.NullMarked;
