package dev.workflowstream.faults;

import dev.workflowstream.web.AiSdkStream;
import dev.workflowstream.web.SseStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The Boot app under test, in the tests' JVM or in its own. */
@EnableAutoConfiguration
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

    static ConfigurableApplicationContext run(WebApplicationType type, List<String> properties) {
        return run(FaultApp.class, type, properties);
    }

    static ConfigurableApplicationContext run(Class<?> app, WebApplicationType type, List<String> properties) {
        return new SpringApplicationBuilder(app)
                .web(type)
                .properties("spring.main.banner-mode=off", "server.address=127.0.0.1", "server.port=0")
                .properties(properties.toArray(String[]::new))
                .run();
    }

    static int port(ConfigurableApplicationContext context) {
        return context.getEnvironment().getRequiredProperty("local.server.port", int.class);
    }

    public static void main(String[] properties) throws IOException {
        serve(run(WebApplicationType.SERVLET, List.of(properties)));
    }

    /** Ends the JVM when its input ends, so that it cannot outlive the test that started it. */
    static void serve(ConfigurableApplicationContext context) throws IOException {
        System.out.println(READY + port(context));
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }
}
