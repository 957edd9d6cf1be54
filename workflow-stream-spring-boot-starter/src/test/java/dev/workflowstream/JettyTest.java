package dev.workflowstream;

import org.springframework.boot.WebApplicationType;
import org.springframework.boot.jetty.servlet.JettyServletWebServerFactory;

class JettyTest extends HttpAcceptance {

    @Override
    Apps.App start(Apps apps, String... properties) {
        return start(apps, WebApplicationType.SERVLET, JettyServletWebServerFactory.class, properties);
    }
}
