package dev.workflowstream;

import java.net.http.HttpClient.Version;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class JettyHttp2Test extends HttpAcceptance {

    JettyHttp2Test() {
        super(WebServer.JETTY, Version.HTTP_2);
    }
}
