package dev.workflowstream.faults;

import dev.workflowstream.testing.App;
import dev.workflowstream.web.AiSdkStream;
import dev.workflowstream.web.SseStream;
import java.io.IOException;
import java.io.OutputStream;
import org.springframework.boot.WebApplicationType;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The Boot app under test, in the tests' JVM or in its own. */
@RestController
@Import({WriteRoutes.class, AnswerRoutes.class, FollowRoutes.class, RunRoutes.class, ScriptedChat.class})
class FaultApp {

    static final String READY = "Serving on port ";

    @GetMapping("/sse/{stream}")
    SseStream sse(@PathVariable String stream) {
        return SseStream.of(stream);
    }

    @GetMapping("/chat/{stream}")
    AiSdkStream chat(@PathVariable String stream) {
        return AiSdkStream.of(stream);
    }

    public static void main(String[] properties) throws IOException {
        serve(FaultApp.class, properties);
    }

    /** Ends the JVM when its input ends, so that it cannot outlive the test that started it. */
    static void serve(Class<?> app, String[] properties) throws IOException {
        System.out.println(
                READY + App.start(WebApplicationType.SERVLET, app, properties).port());
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }
}
