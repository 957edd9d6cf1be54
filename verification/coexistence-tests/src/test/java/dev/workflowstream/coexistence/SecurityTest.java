package dev.workflowstream.coexistence;

import static dev.workflowstream.coexistence.Stack.*;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.Batch;
import dev.workflowstream.testing.SseClient;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Isolated;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.authentication.AnonymousAuthenticationFilter;
import org.springframework.web.filter.OncePerRequestFilter;

@Isolated("It checks that no error is logged")
class SecurityTest {

    @AutoClose
    final Site site = new Site();

    @Configuration(proxyBeanMethods = false)
    static class TokenSecurity {
        @Bean
        SecurityFilterChain tokens(HttpSecurity http) {
            OncePerRequestFilter filter = new OncePerRequestFilter() {
                @Override
                protected void doFilterInternal(
                        HttpServletRequest request, HttpServletResponse response, FilterChain chain)
                        throws ServletException, IOException {
                    if ("right".equals(request.getParameter("token"))) {
                        SecurityContextHolder.getContext()
                                .setAuthentication(new TestingAuthenticationToken("user", "", "USER"));
                    }
                    chain.doFilter(request, response);
                }
            };
            return http.sessionManagement(sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
                    .authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .addFilterBefore(filter, AnonymousAuthenticationFilter.class)
                    .build();
        }
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aStreamBehindAStatelessTokenFilterEndsCleanly(CapturedOutput output) throws Exception {
        SiteApp app = site.start(
                MVC,
                JSON,
                SECURITY,
                TokenSecurity.class,
                OutputController.class,
                "workflow.stream.deadlines.creation=50ms");
        app.writer().append("r/output", "a");

        try (SseClient client = SseClient.get(app.url("/runs/r/output?token=right"), null)) {
            app.writer().write("r/output", Batch.text("b").thenComplete());

            assertThat(client.rest())
                    .map(SseClient.Event::data)
                    .containsSubsequence("\"a\"", "\"b\"", "{\"state\":\"COMPLETED\"}");
            assertThat(client.header("X-Content-Type-Options")).isEqualTo("nosniff");
        }
        assertThat(app.get("/runs/r/output?token=wrong").statusCode()).isEqualTo(403);
        assertThat(app.get("/runs/unknown/output?token=right").statusCode()).isEqualTo(404);
        assertThat(output.getAll()).doesNotContain("ERROR", "Denied");
    }
}
