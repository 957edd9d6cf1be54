package dev.workflowstream.protocol;

import org.junit.jupiter.api.Tag;
import org.springframework.boot.jetty.autoconfigure.servlet.JettyServletWebServerAutoConfiguration;

@Tag("extended")
class JettyProtocolTest extends ProtocolAcceptance {

    @Override
    Class<?> container() {
        return JettyServletWebServerAutoConfiguration.class;
    }
}
