package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.workflowstream.testing.Apps;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;

class MissingProtocolTest {

    @AutoClose
    final Apps apps = new Apps();

    @Test
    void anAppThatEnablesTheProtocolWithoutItsModuleIsToldWhatToAdd() {
        assertThatThrownBy(() -> apps.start(WebApplicationType.SERVLET, "workflow.stream.durable-streams.enabled=true"))
                .rootCause()
                .isInstanceOf(StreamSetupException.class)
                .hasMessageContaining("Add the dependency dev.workflowstream:workflow-stream-protocol");
    }
}
