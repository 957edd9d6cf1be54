package dev.workflowstream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.workflowstream.testing.App;
import dev.workflowstream.testing.Apps;
import dev.workflowstream.testing.SseClient;
import jakarta.servlet.Filter;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.WriteListener;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.web.servlet.FilterRegistrationBean;
import org.springframework.context.annotation.Bean;
import org.springframework.web.filter.ShallowEtagHeaderFilter;
import org.springframework.web.util.ContentCachingResponseWrapper;

/** Streams behind the filters that apps write for themselves. */
@ParameterizedClass
@EnumSource(names = {"TOMCAT", "JETTY"})
@ResourceLock(Resources.SYSTEM_OUT)
class ServletFiltersTest {

    private static Apps apps;
    private static App app;

    @Parameter
    WebServer server;

    private final String name = UUID.randomUUID().toString();

    /** Keeps the body, and knows nothing of non-blocking output. */
    static class Buffering extends HttpServletResponseWrapper {

        final ByteArrayOutputStream body = new ByteArrayOutputStream();

        Buffering(ServletResponse response) {
            super((HttpServletResponse) response);
        }

        @Override
        public ServletOutputStream getOutputStream() {
            return new ServletOutputStream() {
                @Override
                public void write(int b) {
                    body.write(b);
                }

                @Override
                public boolean isReady() {
                    return true;
                }

                @Override
                public void setWriteListener(WriteListener listener) {}
            };
        }
    }

    static class Stamping extends HttpServletResponseWrapper {

        Stamping(HttpServletResponse response) {
            super(response);
        }

        @Override
        public void setStatus(int status) {
            setHeader("X-Stamp", "" + status);
            super.setStatus(status);
        }
    }

    static class Filters {
        @Bean
        Filter chosen() {
            return (request, response, chain) -> {
                var http = new Stamping((HttpServletResponse) response);
                Buffering buffering = new Buffering(http);
                switch (String.valueOf(request.getParameter("filter"))) {
                    case "etag" -> new ShallowEtagHeaderFilter().doFilter(request, http, chain);
                    case "nested" ->
                        chain.doFilter(request, new Stamping(new ContentCachingResponseWrapper((HttpServletResponse)
                                response)));
                    case "compressing" -> {
                        http.setHeader("Content-Encoding", "gzip");
                        chain.doFilter(request, buffering);
                    }
                    case "copying" -> {
                        chain.doFilter(request, buffering);
                        http.setContentLength(buffering.body.size());
                        buffering.body.writeTo(http.getOutputStream());
                        http.flushBuffer();
                    }
                    default -> chain.doFilter(request, buffering);
                }
            };
        }

        @Bean
        FilterRegistrationBean<Filter> notAsync() {
            var registration =
                    new FilterRegistrationBean<Filter>((request, response, chain) -> chain.doFilter(request, response));
            registration.setAsyncSupported(false);
            registration.addUrlPatterns("/optional", "/chat");
            return registration;
        }
    }

    @BeforeParameterizedClassInvocation
    static void start(WebServer server) {
        apps = new Apps();
        app = server.start(apps, StreamRoutes.class, Filters.class);
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        apps.close();
    }

    @BeforeEach
    void write() {
        app.bean(StreamWriter.class).append(name, "a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/sse?filter=etag", "/sse?filter=nested", "/sse?filter=compressing", "/optional?filter=copying"})
    void theStreamIsLiveAndHasTheWrappersHeaders(String route) throws Exception {
        SseClient client = get(route);
        assertThat(client.status()).isEqualTo(200);
        assertThat(client.header("X-Stamp")).isEqualTo("200");
        assertThat(client.header("Content-Encoding")).isEmpty();
        assertThat(client.next().name()).isEqualTo("start");
        assertThat(client.next().data()).isEqualTo("\"a\"");

        app.bean(StreamWriter.class).complete(name);

        assertThat(client.rest()).extracting(SseClient.Event::name).containsExactly("end");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aFilterThatSendsItsEmptyBufferGetsAnErrorThatNamesItsWrapper(CapturedOutput log) throws Exception {
        SseClient client = get("/sse?filter=copying");

        assertThat(client.status()).isEqualTo(500);
        await().untilAsserted(() ->
                assertThat(log.getAll()).contains("wrapped the response in " + Buffering.class.getName()));
    }

    @Test
    void aShortStreamOnTheRequestsThreadIsSentBeforeTheFilterCanEmptyIt() throws Exception {
        app.bean(StreamWriter.class).complete(name);

        assertThat(get("/optional?filter=copying").rest())
                .extracting(SseClient.Event::name)
                .containsExactly("start", null, "end");
    }

    @Test
    void aResponseOnTheRequestsThreadIsCutWhenItCannotGoOn() throws Exception {
        SseClient client = get("/chat?filter=none");

        app.bean(StreamWriter.class).delete(name);

        assertThatThrownBy(client::rest).isInstanceOf(IOException.class);
    }

    private SseClient get(String route) throws Exception {
        return SseClient.get(app.url(route) + "&stream=" + name, null);
    }
}
