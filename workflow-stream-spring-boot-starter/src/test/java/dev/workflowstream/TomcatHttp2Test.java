package dev.workflowstream;

import java.net.http.HttpClient.Version;
import org.junit.jupiter.api.Tag;

@Tag("extended")
class TomcatHttp2Test extends HttpAcceptance {

    TomcatHttp2Test() {
        super(WebServer.TOMCAT, Version.HTTP_2);
    }
}
