package dev.workflowstream.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.boot.tomcat.autoconfigure.servlet.TomcatServletWebServerAutoConfiguration;

class TomcatProtocolTest extends ProtocolAcceptance {

    @Override
    Class<?> container() {
        return TomcatServletWebServerAutoConfiguration.class;
    }

    /** Jetty refuses an encoded percent sign. */
    @Test
    void aNameIsDecodedOnlyOnce() {
        plain.send("PUT", name + "%252F", "");
        assertThat(plain.reader().info(name + "%2F")).isPresent();
    }
}
