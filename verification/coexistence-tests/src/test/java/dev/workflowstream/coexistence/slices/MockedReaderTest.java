package dev.workflowstream.coexistence.slices;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.when;

import dev.workflowstream.StreamNotFoundException;
import dev.workflowstream.StreamPosition;
import dev.workflowstream.StreamReader;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

@WebMvcTest(RunController.class)
@ResourceLock(Resources.SYSTEM_OUT)
class MockedReaderTest {

    @Autowired
    MockMvcTester mvc;

    @MockitoBean
    StreamReader reader;

    @Test
    void anUnknownRunIsNotFound() {
        when(reader.info("42/output")).thenReturn(Optional.empty());

        assertThat(mvc.get().uri("/runs/42/state")).hasStatus(404);
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aStreamThatTheMockCannotServeFailsAtOnceAndSaysWhy(CapturedOutput log) {
        assertThat(mvc.get().uri("/runs/42/output")).hasStatus(500);
        assertThat(mvc.get().uri("/runs/42/all")).hasStatus(500);
        assertThat(log).contains("A mock cannot serve a stream");
    }

    @Test
    void theResponseAsksTheMockForTheRequestedPosition() {
        when(reader.feed(StreamPosition.start("42/output", -5)))
                .thenThrow(new StreamNotFoundException("42/output", "no such stream"));

        assertThat(mvc.get().uri("/runs/42/output?startIndex=-5"))
                .hasStatus(404)
                .bodyText()
                .contains("no such stream");
    }
}
