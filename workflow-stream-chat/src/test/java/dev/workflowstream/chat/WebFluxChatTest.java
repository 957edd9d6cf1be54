package dev.workflowstream.chat;

import org.springframework.boot.WebApplicationType;

class WebFluxChatTest extends ChatAcceptance {

    @Override
    WebApplicationType type() {
        return WebApplicationType.REACTIVE;
    }
}
