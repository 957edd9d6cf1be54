package dev.workflowstream.chat.internal.live;

import dev.workflowstream.chat.ChatInfo;
import dev.workflowstream.chat.ChatMessage;
import dev.workflowstream.chat.internal.history.Snapshot;
import tools.jackson.databind.node.ObjectNode;

/** The page that watches a chat: whether it may, and how it is shown things. */
public interface Viewer {

    /** Throws unless it may read this chat now. It may block. */
    void admit(Snapshot snapshot);

    /** A message as the history gives it. Its parts are the array {@code parts}. */
    ObjectNode toJson(ChatMessage message, boolean queued);

    ObjectNode toJson(ChatInfo chat);
}
