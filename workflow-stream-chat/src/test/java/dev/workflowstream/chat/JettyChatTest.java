package dev.workflowstream.chat;

import org.junit.jupiter.api.Tag;

@Tag("extended")
class JettyChatTest extends ChatAcceptance {

    @Override
    ChatNode.Server server() {
        return ChatNode.Server.JETTY;
    }
}
