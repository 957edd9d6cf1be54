package dev.workflowstream.chat;

import org.springframework.boot.WebApplicationType;

class MvcChatTest extends ChatAcceptance {

    @Override
    WebApplicationType type() {
        return WebApplicationType.SERVLET;
    }
}
