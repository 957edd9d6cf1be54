package dev.workflowstream.chat;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import reactor.core.publisher.Flux;

class MvcChatTest extends ChatAcceptance {

    @Test
    void aRetryHasTheRequestsMdc() {
        script.add(Flux.error(new IOException()));
        script.add(Flux.defer(() -> Flux.just(new Part.Text("" + MDC.get("request")))));

        assertThat(page.ask("q", "Hi").text()).isEqualTo("logged");
    }
}
