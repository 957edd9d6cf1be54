package dev.workflowstream;

import java.net.http.HttpClient.Version;

class JettyTest extends HttpAcceptance {

    JettyTest() {
        super(WebServer.JETTY, Version.HTTP_1_1);
    }
}
