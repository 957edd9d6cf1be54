package dev.workflowstream.internal.http;

import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.eclipse.jetty.ee11.servlet.ServletApiResponse;
import org.springframework.web.util.WebUtils;

/** Ends a response on Jetty so that it does not look like success. */
final class JettyConnections {

    private JettyConnections() {}

    /** Does nothing if the response is not Jetty's. */
    static void drop(ServletResponse response) {
        ServletApiResponse jetty = WebUtils.getNativeResponse(response, ServletApiResponse.class);
        if (jetty != null) {
            jetty.getServletChannel().abort(new IOException("The response was cut short"));
        }
    }
}
